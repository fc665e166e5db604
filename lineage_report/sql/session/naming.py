"""Works out the name that a table has in the results, from its name in the SQL and the session's defaults."""

import re
from functools import cached_property

from sqlglot import exp

from lineage_report.sql.catalog import NameIndex
from lineage_report.sql.external_tables import without_credentials
from lineage_report.sql.names import Names
from lineage_report.sql.result import Script
from lineage_report.sql.script.templates import is_only_variables
from lineage_report.sql.shards import shard_family

_FILE_FORMATS = frozenset({"avro", "binaryfile", "csv", "delta", "json", "orc", "parquet", "text"})
# The catalog that a session starts in. Its name is left out, so that `internal.ods.t` and `ods.t` are one.
_DEFAULT_CATALOGS = {"doris": "internal", "flink": "default_catalog", "starrocks": "default_catalog"}
_PIPELINE = re.compile(
    r"\b(?:CREATE\s+(?:OR\s+REFRESH|FLOW|(?:TEMPORARY\s+)?(?:LIVE|STREAMING))|APPLY\s+CHANGES)\s", re.I
)
# Matches a suffix that selects a part or a version of a table. BigQuery's `t$20270101` is one partition of
# `t`, and `t@1700000000` and Delta's `t@v3` are its past states.
_DECORATOR = re.compile(r"(?<=.)(?:\$(?:\d+|__\w+__)|@v?[\d-]+)$")


def storage_name(path: str) -> str:
    """Return a URL without its credentials and query string, or a stage without the path inside it."""
    if path.startswith("@"):
        return path.split("/")[0].replace('"', "").lower()
    # A folder is the same with and without a final slash.
    return re.sub(r"(?<=[^/:])/$", "", name) if (name := without_credentials(path)).count("/") > 1 else name


class Naming:
    """Completes table names with the current database and schema, which USE statements change."""

    def __init__(self, script: Script, names: Names) -> None:
        self._names = names
        self.database = (script.database or "").lower()
        self.schema = (script.schema or "").lower()
        self._file = script.source if script.is_file else ""
        self._listed, self._text = script.objects, script.text
        # True once USE has chosen a catalog. `database` then holds that catalog, even in a dialect whose
        # names otherwise have only two parts.
        self._has_catalog = False
        self._default_catalog = _DEFAULT_CATALOGS.get(type(names.dialect).__name__.lower())
        self._initial = self.database, self.schema
        self._is_bigquery = names.is_like("bigquery")
        self.storage: set[str] = set()
        self._default_schema = (
            "dbo" if names.is_like("tsql") else "default" if names.is_like("hive") else "public"
        )

    def written(self, table: exp.Table) -> str:
        """Return the table's name with only the parts that the SQL writes."""
        return ".".join(self._names.path(table))

    def full(self, table: exp.Table) -> str:
        """Return the table's name for the results. After `USE SCHEMA sales`, `orders` is `sales.orders`."""
        this = table.this
        if type(this) is exp.Literal or (type(this) is exp.Var and this.name.startswith("@")):
            return self._stored(this.name)
        path = self._names.path(table)
        if "@" in "".join(path) and self._names.is_like("hive") and table.find(exp.Parameter):
            # Hive and Spark have no table variables. There, `${db}` is text that the client substitutes.
            path = [
                part.sql("hive").lower() if isinstance(part, exp.Parameter) else self._names.of(part)
                for part in table.parts
            ]
        if "/" in path[-1] and (len(path) == 1 or path[0] in _FILE_FORMATS):
            return self._stored(table.name)
        if path[-1].startswith(("#", "@")):
            return path[-1]
        if len(path) > 1 and path[0] in ("volume", "kafka") and table.parts[0].name.isupper():
            self.storage.add(name := ".".join([path[0].upper(), *path[1:]]))
            return name
        if self._default_catalog and (short := self._in_default_catalog(path)):
            return short
        if path[0] == "live" and len(path) == 2 and self._is_pipeline:
            del path[0]
        if self._is_bigquery or ("@" in path[-1] and self._names.is_like("spark")):
            path[-1] = _DECORATOR.sub("", path[-1])
        if len(path) == 3 and not path[1]:
            # Snowflake's `db..t` is in PUBLIC, whatever the session's schema is.
            path[1] = "public" if self._names.is_like("snowflake") else self.schema or "dbo"
        if self._listed:
            matches = [name for name in self._objects.matches(".".join(path)) if name not in self.storage]
            matches = [name for name in matches if not name.startswith(("volume.", "kafka."))]
            if len(matches) == 1 and matches[0].count(".") >= len(path):
                return matches[0]
        if self._is_bigquery:
            path[-1] = shard_family(path[-1])
        path[-1] = self._within_file(path[-1])
        return self._completed(path)

    def _within_file(self, name: str) -> str:
        """Add the file to a name that is only a variable: `${table}` in `etl/a.sql` is `${table}~etl-a_sql`.

        Each file is run with its own value, so a shared name would join unrelated scripts.
        """
        if not (self._file and is_only_variables(name)):
            return name
        return name + "~" + re.sub(r"[^\w-]", "_", self._file.replace("/", "-")).lower()

    def _in_default_catalog(self, path: list[str]) -> str | None:
        """Return a name that spells out the default catalog or Flink's default database, without them."""
        if len(path) == 3 and path[0] == self._default_catalog:
            path = path[1:]
        elif len(path) != 2 or path[0] != "default_database" or self._has_catalog:
            return None
        database, schema = self._initial
        return ".".join(
            filter(None, (database, schema if path[0] == "default_database" else path[0], path[1]))
        )

    def _completed(self, path: list[str]) -> str:
        if len(path) == 1 and self.schema:
            path.insert(0, self.schema)
        if self.database and len(path) == 1 and self._names.is_like("tsql"):
            path.insert(0, "dbo")
        if self.database and len(path) == (1 if self._has_two_levels else 2):
            path.insert(0, self.database)
        return ".".join(path)

    def is_dynamic(self, table: exp.Table) -> bool:
        """Return whether the table's name is only known at run time, as in `:name` or `IDENTIFIER(variable)`.

        As the target of a Spark INSERT, `IDENTIFIER(variable)` parses as a table with a column list.
        """
        this = table.this
        if type(this) in (exp.DynamicIdentifier, exp.Placeholder):
            return True
        has_brackets = type(this) is exp.Anonymous or type(table.parent) is exp.Schema
        return has_brackets and self._names.is_like("spark") and self.written(table) == "identifier"

    def spellings(self, name: str) -> tuple[str, ...]:
        """Return the equivalent ways to write a name, such as `orders` and `public.orders`.

        A name outside the engine's default schema is returned alone.
        """
        schema, _, last = name.rpartition(".")
        return (last, f"{self._default_schema}.{last}") if schema in ("", self._default_schema) else (name,)

    def new_name(self, old: exp.Table, new: exp.Table) -> exp.Table:
        """Return a renamed table's new name. In most engines, an unqualified name stays in the old schema."""
        if (
            new.args.get("db")
            or not old.args.get("db")
            or self._names.is_like("mysql", "snowflake", "clickhouse")
        ):
            return new
        return exp.Table(this=new.this, db=old.args["db"], catalog=old.args.get("catalog"))

    def use(self, tree: exp.Expr) -> None:
        kind = tree.text("kind").upper()
        if kind == "PATH":
            # With several schemas on the path, a table could be in any of them, so its name is not completed.
            self.schema = self.written(tree.expressions[0]) if len(tree.expressions) == 1 else ""
        if kind not in ("", "DATABASE", "SCHEMA", "CATALOG") or not isinstance(tree.this, exp.Table):
            return
        path = self._names.path(tree.this)
        if path[0] == self._default_catalog and (kind == "CATALOG" or len(path) > 1):
            (self.database, self.schema), self._has_catalog = self._initial, False
            self.schema = path[1] if path[1:] not in ([], ["default_database"]) else self.schema
        elif path == ["default_database"] and self._default_catalog and not self._has_catalog:
            self.schema = self._initial[1]
        elif len(path) > 1:
            self.database, self.schema = path[-2:]
        elif kind == "CATALOG" or (kind != "SCHEMA" and self._names.is_like("tsql", "snowflake")):
            self.database, self._has_catalog = path[0], True
            if self._names.is_like("snowflake", "spark"):
                # These engines move to the default schema of the new database.
                self.schema = self._default_schema
            elif not self._names.is_like("tsql", "bigquery"):
                self.schema = ""
        else:
            self.schema = path[0]

    @cached_property
    def _is_pipeline(self) -> bool:
        """Whether the script is a Databricks pipeline, in which `LIVE.t` means the pipeline's table `t`."""
        return self._names.is_like("spark") and bool(_PIPELINE.search(self._text))

    @cached_property
    def _objects(self) -> NameIndex:
        return NameIndex(map(str.lower, self._listed))

    @property
    def _has_two_levels(self) -> bool:
        if self.schema or self._has_catalog:
            return False
        return self._names.is_like("mysql", "clickhouse", "hive", "sqlite", "teradata")

    def _stored(self, path: str) -> str:
        name = self._within_file(storage_name(path))
        # A named stage is in a schema, as a table is. `@~` and `@%t` belong to a user and to a table.
        if name.startswith("@") and not name.startswith(("@~", "@%")):
            name = "@" + self._completed(name[1:].split("."))
        self.storage.add(name)
        return name
