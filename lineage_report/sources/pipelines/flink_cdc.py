"""Flink CDC pipelines: YAML that copies the tables of a source to a sink, through transforms and routes."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb
import yaml
from sqlglot import exp

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.formats.yaml_text import parse_yaml
from lineage_report.options import Options
from lineage_report.sources.pipelines.copies import Copy, Pipeline, add_pipelines, line_of, with_variables
from lineage_report.sql.analyze import analyze_sql
from lineage_report.sql.external_tables import is_plain_name, kafka_topic, names_in_pattern, table_in
from lineage_report.sql.query.embedded import one_query
from lineage_report.store import PendingScript, Store

_METADATA = frozenset({"__namespace_name__", "__schema_name__", "__table_name__", "__data_event_type__"})
_CREATE_TABLE = re.compile(r"create\s+table\s", re.I)


def read(store: Store, paths: list[Path], options: Options) -> None:
    # A pattern is matched against the tables that the SQL files define, so those must be read first.
    store.last_readers.append(lambda: _read_pipelines(store, paths, options))


def _read_pipelines(store: Store, paths: list[Path], options: Options) -> None:
    defined = _DefinedTables(store.scripts)
    add_pipelines(store, "Flink CDC pipelines", [_pipeline(store, one, defined, options) for one in paths])


class _DefinedTables:
    """The tables that the SQL files create. A file is analyzed once, if a pipeline may need it."""

    def __init__(self, scripts: list[PendingScript]) -> None:
        self._unread = [(one.text.lower(), one) for one in scripts if _CREATE_TABLE.search(one.text)]
        self._databases: set[str] = set()
        self.columns: dict[str, list[str]] = {}

    def read_files_that_name(self, database: str) -> None:
        if database in self._databases:
            return
        self._databases.add(database)
        for text, one in self._unread:
            if database in text:
                self.columns |= analyze_sql(one.text, one.dialect, None, one.database, one.schema).columns
        self._unread = [(text, one) for text, one in self._unread if database not in text]


def _pipeline(store: Store, path: Path, defined: _DefinedTables, options: Options) -> Pipeline:
    pipeline = Pipeline(path)
    try:
        text = with_variables(read_text(path, options.encoding), path, options)
        pipeline.line = line_of(r"(?m)^source\s*:", text)
        document = parse_yaml(text, values_as_text=True)
        tables = _source_tables(store, pipeline, document, defined)
        routes, transforms = (
            _rules_by_table(store, document.get(key), tables) for key in ("route", "transform")
        )
        for table, columns in tables.items():
            _add_copies(pipeline, document, table, columns, routes[table], transforms[table])
    except yaml.YAMLError as error:
        pipeline.line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
        pipeline.gaps.append("The Flink CDC pipeline is not valid YAML")
    except (LineageError, LookupError, TypeError, AttributeError, RecursionError, duckdb.Error):
        pipeline.gaps.append("The Flink CDC pipeline has no source tables and sink that can be read")
    return pipeline


def _patterns(listed: str) -> list[list[str]]:
    r"""Split a list such as `app.\.*, crm.users` into the parts of each name. `\.` is any character."""
    names = [name.strip() for name in re.split(r",(?![^{]*\})", listed) if name.strip()]
    return [[part.replace(r"\.", ".") for part in re.split(r"(?<!\\)\.(?![*+])", name)] for name in names]


def _matching(store: Store, listed: str, tables: Iterable[str]) -> set[str]:
    # DuckDB's regular expressions take linear time, whatever the pattern.
    patterns = [
        r"\.".join(f"(?:{re.escape(part) if is_plain_name(part) else part})" for part in parts)
        for parts in _patterns(listed)
    ]
    rows = store.db.execute(
        """
        select name from unnest(from_json(?, '["varchar"]')) as tables(name)
        where regexp_full_match(name, ?, 'i')
        """,
        [json.dumps(list(tables)), "|".join(patterns)],
    ).fetchall()
    return {name for (name,) in rows}


def _rules_by_table(store: Store, rules: Any, tables: Iterable[str]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {table: [] for table in tables}
    for rule in rules or ():
        for table in _matching(store, rule["source-table"], found):
            found[table].append(rule)
    return found


def _source_tables(
    store: Store, pipeline: Pipeline, document: Any, defined: _DefinedTables
) -> dict[str, list[str]]:
    """Return the captured tables that the pipeline or the repository names, with their known columns."""
    source = document["source"]
    patterns = _patterns(source["tables"])
    rules = [*(document.get("route") or ()), *(document.get("transform") or ())]
    known: dict[str, list[str]] = {}
    for parts in (*patterns, *(parts for rule in rules for parts in _patterns(rule["source-table"]))):
        database, _, _ = ".".join(parts).rpartition(".")
        names = names_in_pattern(parts[-1]) if all(map(is_plain_name, parts[:-1])) else []
        known |= {f"{database}.{name}".lower(): [] for name in names if is_plain_name(name)}
    for parts in patterns:
        defined.read_files_that_name(names_in_pattern(parts[0])[0].partition("*")[0].lower())
    known |= defined.columns
    if not all(is_plain_name(part) for parts in patterns for part in parts):
        pipeline.gaps.append(
            "The pipeline chooses its tables by a pattern, which tables not named here may fit"
        )
    captured = _matching(store, source["tables"], known)
    if excluded := source.get("tables.exclude"):
        captured -= _matching(store, excluded, captured)
    return {table: known[table] for table in sorted(captured)}


def _add_copies(
    pipeline: Pipeline,
    document: Any,
    table: str,
    columns: list[str],
    routes: list[Any],
    transforms: list[Any],
) -> None:
    source, sink = document["source"], document["sink"]
    if (document.get("pipeline") or {}).get("route-mode", "").upper() == "FIRST_MATCH":
        routes = routes[:1]
    names = [
        route["sink-table"].replace(symbol, table.rpartition(".")[2])
        if (symbol := route.get("replace-symbol"))
        else route["sink-table"]
        for route in routes
    ]
    # The `values` sink only prints its rows.
    for name in [] if sink["type"] == "values" else names or [table]:
        if re.search(r"\$\d", name):
            pipeline.gaps.append("A route that names its sink table by a group of its pattern is not read")
            continue
        is_kafka = "kafka" in sink["type"]
        target = kafka_topic(sink.get("topic") or name) if is_kafka else table_in(sink["type"], name)
        for rule in transforms or [{}]:
            where = f" WHERE {rule['filter']}" if rule.get("filter") else ""
            projection = (rule.get("projection") or "*").replace("\\*", "*")
            if (query := one_query(f"SELECT {projection} FROM source{where}", "flink")) is None:
                pipeline.gaps.append("A transform of the pipeline cannot be parsed")
                query = exp.select("NULL").from_("source")
            _resolve_names(query, columns)
            node = query.args["from_"].this
            node.set("this", None)
            pipeline.copies.append(Copy(query, [(node, table_in(source["type"], table))], target, "spark"))
            # A later rule gets only the rows that this one's filter leaves.
            if not where:
                break


def _resolve_names(query: exp.Query, columns: list[str]) -> None:
    """Expand `*` if the columns are known, and take out the names that Flink CDC itself supplies."""
    for column in list(query.find_all(exp.Column)):
        if column.name.lower() in _METADATA:
            column.replace(exp.alias_(exp.Null(), column.name) if column.parent is query else exp.Null())
    listed = [exp.column(name, quoted=True) for name in columns if name not in query.named_selects]
    selected = [one for node in query.expressions for one in (listed if columns and node.is_star else [node])]
    query.set("expressions", selected)
