"""The tables of one project: what each `ref` and `source` means, and the columns that are known."""

from collections.abc import Callable, Iterator, Mapping

from lineage_report.reuse import once
from lineage_report.sources.dbt.artifacts import Node, is_ephemeral
from lineage_report.sources.dbt.context import AddGap, Environment
from lineage_report.sources.dbt.queries import CTE_PREFIX
from lineage_report.sources.dbt.relations import Relation
from lineage_report.sql.analyze import analyze_sql
from lineage_report.templating import Unknown


class ProjectTables:
    def __init__(self, environment: Environment, projects: Mapping[str, "ProjectTables"]) -> None:
        """`projects` has the repository's projects by name, for a `ref` from one to another."""
        self._environment, self._projects = environment, projects
        self.nodes: dict[str, Node] = {}
        self.disabled: set[str] = set()
        self.known_columns: dict[str, list[str] | None] = {}
        self._models: dict[tuple[str, str | None], dict[str, str]] = {}
        self._sources: dict[tuple[str, str], str] = {}

    def add(self, key: str, node: Node, *, is_latest: bool = True) -> None:
        self.nodes[key] = node
        if node["resource_type"] == "source":
            self._sources.setdefault((key.split(".")[2], node["name"]), key)
        elif node["resource_type"] in ("model", "seed", "snapshot"):
            versions = [str(node["version"])] if node.get("version") else []
            for version in (*versions, *([None] if is_latest else [])):
                self._models.setdefault((node["name"], version), {})[node["package_name"]] = key

    def has_model(self, name: str) -> bool:
        return (name, None) in self._models

    def relation(self, key: str) -> Relation:
        node, dialect = self.nodes[key], self._environment.dialect
        name = node.get("identifier") or node.get("alias") or node["name"]
        if is_ephemeral(node):
            return Relation(None, None, CTE_PREFIX + name, dialect, key, is_cte=True)
        return Relation(node.get("database"), node["schema"], name, dialect, key)

    def ref(self, package: str | None, name: str, version: object, user: str, gap: AddGap) -> Relation | None:
        wanted, root = (name, None if version is None else str(version)), self._environment.root
        found = self._models.get(wanted, {})
        for owner in [package] if package else [user, root.name, *found]:
            if owner in found:
                return self.relation(found[owner])
        other = self._projects.get(package or "")
        if other and (key := other._models.get(wanted, {}).get(package or "")):
            table = other.relation(key)
            return self._outside(key, table.database, table.schema, table.identifier)
        if name in self.disabled:
            gap(f"It refers to the model {name}, which is disabled")
            return None
        installed = [each.name for each in root.installed]
        fetched = [entry for entry in root.declared_packages if "local" not in entry]
        if package in installed or not (package or len(fetched) >= len(installed)):
            gap(f"It refers to the model {name}, which the project does not have")
            return None
        gap(f"It refers to the model {name}, whose package or project is not in the repository")
        return self._outside(f"model.{package}.{name}", None, str(Unknown(package or "package")), name)

    def source(self, source: str, table: str, gap: AddGap) -> Relation:
        if key := self._sources.get((source, table)):
            return self.relation(key)
        gap(f"It refers to the source {source}.{table}, which is disabled or not declared")
        return self._outside(f"source..{source}.{table}", None, str(Unknown(source)), table)

    def _outside(self, key: str, database: str | None, schema: str, name: str) -> Relation:
        """Add a table that the project reads but does not define."""
        node = {"resource_type": "source", "database": database, "schema": schema, "name": name}
        self.nodes.setdefault(key, node)
        return self.relation(key)

    def upstream_first(self, key: str, follow: Callable[[str], bool]) -> Iterator[str]:
        """Yield a node's ancestors, parents first, going only through those that `follow` accepts."""
        seen, stack = {key}, [(key, iter(self.parents(key)))]
        while stack:
            parent = next((each for each in stack[-1][1] if each not in seen and follow(each)), None)
            if parent:
                seen.add(parent)
                stack.append((parent, iter(self.parents(parent))))
            elif (done := stack.pop()[0]) != key:
                yield done

    def parents(self, key: str) -> list[str]:
        return [
            each for each in self.nodes[key].get("depends_on", {}).get("nodes") or () if each in self.nodes
        ]

    def columns(self, key: str) -> list[str] | None:
        """Return all of a table's columns, or None if some are not known. A model's come from its SQL."""
        if key not in self.known_columns and "queries" in self.nodes[key]:
            for each in (*self.upstream_first(key, lambda parent: parent not in self.known_columns), key):
                self.known_columns[each] = self._selected_columns(each)
        return self.known_columns.get(key)

    def _selected_columns(self, key: str) -> list[str] | None:
        node = self.nodes[key]
        queries = node.get("queries")
        # A gap that leaves a single query with no unknown part hides none of its columns.
        if not queries or (node.get("gaps") and (len(queries) > 1 or "${" in queries[0].text)):
            return None
        tables = {
            ".".join(filter(None, (table.database, table.schema, table.identifier))).lower(): columns
            for table in map(self.relation, self.parents(key))
            if (columns := self.known_columns.get(table.key or ""))
        }
        sql = f"create table dbt_model as {queries[0].text}"
        dialect = self._environment.dialect
        columns = once("dbt columns", (sql, dialect, repr(tables)), lambda: _columns_of(sql, dialect, tables))
        return list(columns) or None


def _columns_of(sql: str, dialect: str | None, tables: Mapping[str, list[str]]) -> list[str]:
    lineage = analyze_sql(sql, dialect, tables)
    is_open = lineage.gaps or any(edge.column == "*" for edge in lineage.column_edges)
    return [] if is_open else lineage.columns.get("dbt_model", [])
