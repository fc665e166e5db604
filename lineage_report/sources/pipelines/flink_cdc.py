"""Flink CDC pipelines: YAML that copies the tables of a source to a sink, through transforms and routes."""

import re
from pathlib import Path
from typing import Any

import duckdb
import yaml
from sqlglot import exp

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.options import Options
from lineage_report.sources.pipelines.copies import Copy, Pipeline, add_pipelines, line_of, with_variables
from lineage_report.sql.analyze import analyze_sql
from lineage_report.sql.external_tables import is_plain_name, kafka_topic, names_in_pattern, table_in
from lineage_report.sql.query.embedded import one_query
from lineage_report.store import Store

_METADATA = frozenset({"__namespace_name__", "__schema_name__", "__table_name__", "__data_event_type__"})
_CREATE_TABLE = re.compile(r"create\s+table\s", re.I)


def read(store: Store, paths: list[Path], options: Options) -> None:
    # A pattern is matched against the tables that the SQL files define, so those must be read first.
    store.last_readers.append(
        lambda: add_pipelines(store, "Flink CDC pipelines", [_pipeline(store, one, options) for one in paths])
    )


def _pipeline(store: Store, path: Path, options: Options) -> Pipeline:
    pipeline = Pipeline(path)
    try:
        text = with_variables(read_text(path, options.encoding), path, options)
        pipeline.line = line_of(r"(?m)^source\s*:", text)
        # The base loader gives only text, lists and mappings.
        document = yaml.load(text, yaml.BaseLoader)
        for table, columns in _source_tables(store, pipeline, document).items():
            _add_copies(store, pipeline, document, table, columns)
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


def _matches(store: Store, listed: str, table: str) -> bool:
    # DuckDB's regular expressions take linear time, whatever the pattern.
    patterns = [
        r"\.".join(f"(?:{re.escape(part) if is_plain_name(part) else part})" for part in parts)
        for parts in _patterns(listed)
    ]
    return bool(
        store.db.execute(
            "select 1 where regexp_full_match(?, ?, 'i')", [table, "|".join(patterns)]
        ).fetchall()
    )


def _source_tables(store: Store, pipeline: Pipeline, document: Any) -> dict[str, list[str]]:
    """Return the captured tables that the pipeline or the repository names, with their known columns."""
    source = document["source"]
    patterns = _patterns(source["tables"])
    rules = [*(document.get("route") or ()), *(document.get("transform") or ())]
    known: dict[str, list[str]] = {}
    for parts in (*patterns, *(parts for rule in rules for parts in _patterns(rule["source-table"]))):
        database, _, _ = ".".join(parts).rpartition(".")
        names = names_in_pattern(parts[-1]) if all(map(is_plain_name, parts[:-1])) else []
        known |= {f"{database}.{name}".lower(): [] for name in names if is_plain_name(name)}
    databases = [names_in_pattern(parts[0])[0].partition("*")[0].lower() for parts in patterns]
    for script in store.scripts:
        if _CREATE_TABLE.search(script.text) and any(name in script.text.lower() for name in databases):
            known |= analyze_sql(script.text, script.dialect, None, script.database, script.schema).columns
    if not all(is_plain_name(part) for parts in patterns for part in parts):
        pipeline.gaps.append(
            "The pipeline chooses its tables by a pattern, which tables not named here may fit"
        )
    excluded = source.get("tables.exclude")
    return {
        table: columns
        for table, columns in known.items()
        if _matches(store, source["tables"], table) and not (excluded and _matches(store, excluded, table))
    }


def _add_copies(store: Store, pipeline: Pipeline, document: Any, table: str, columns: list[str]) -> None:
    source, sink = document["source"], document["sink"]
    routes, transforms = (
        [rule for rule in document.get(key) or () if _matches(store, rule["source-table"], table)]
        for key in ("route", "transform")
    )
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
