"""DataX job files: JSON with a reader and a writer, which are matched column by column."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlglot import exp

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.options import Options
from lineage_report.sources.pipelines.copies import (
    Change,
    Copy,
    Pipeline,
    add_pipelines,
    line_of,
    with_variables,
)
from lineage_report.sql.external_tables import ExternalTable, jdbc_table, kafka_topic, stored_at, table_in
from lineage_report.sql.query.embedded import one_query
from lineage_report.sql.script import read_script
from lineage_report.sql.steps import Sql
from lineage_report.store import Store

Json = dict[str, Any]

_DIALECTS = {"postgresql": "postgres", "sqlserver": "tsql", "oracle": "oracle", "clickhouse": "clickhouse"}
_DIALECTS |= {"kingbasees": "postgres", "gaussdb": "postgres", "hdfs": "spark", "hive": "spark"}
# Matches a string, which is kept, or what DataX accepts beyond JSON: a comment, a variable or a final comma.
_LENIENT = re.compile(
    r'("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?\*/|(\$\{[^{}\n]*\}|\$\w+)|,(?=(?:\s|//[^\n]*+|/\*(?>.*?\*/))*+[\]}])',
    re.S,
)
_SHARDS = re.compile(r"\[\d+-\d+\]")


def read(store: Store, paths: list[Path], options: Options) -> None:
    add_pipelines(store, "DataX jobs", [_job(path, options) for path in paths])


def _job(path: Path, options: Options) -> Pipeline:
    job = Pipeline(path)
    try:
        text = read_text(path, options.encoding)
        job.line = line_of('"reader"', text)
        strict = _LENIENT.sub(lambda m: m[1] or (f'"{m[2]}"' if m[2] else "\n" * m[0].count("\n")), text)
        document = json.loads(with_variables(strict, path, options), strict=False)
        for content in _listed(document["job"]["content"]):
            for writer in _listed(content["writer"]):
                _add_copies(job, content["reader"], writer)
                _add_changes(job, writer)
            if content.get("transformer"):
                job.gaps.append(
                    "The DataX job has a transformer, whose changes to values and rows are not read"
                )
    except json.JSONDecodeError as error:
        job.line = error.lineno
        job.gaps.append("The DataX job is not valid JSON")
    except (LineageError, LookupError, TypeError, AttributeError, ValueError, RecursionError):
        job.gaps.append("The DataX job has no reader and writer that can be read")
    return job


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _engine(plugin: Json) -> str:
    return re.sub(r"(?:\d+x)?(?:sql(?<=xsql))?(?:jdbc)?(?:reader|writer)$", "", plugin["name"].lower())


def _add_copies(job: Pipeline, reader: Json, writer: Json) -> None:
    # The stream plugins make up rows, or print them.
    if "stream" in (_engine(reader), _engine(writer)):
        return
    targets = _tables(writer)
    if not targets:
        job.gaps.append("The table that the DataX writer fills is not known")
    written = _column_names(writer["parameter"])
    dialect = _DIALECTS.get(_engine(reader), "mysql")
    for target in targets:
        for query, sources in _queries(job, reader, dialect, len(written)):
            job.copies.append(Copy(query, sources, target, dialect, written))


def _column_names(parameter: Json) -> list[str]:
    listed = [one.get("name") if isinstance(one, dict) else one for one in _listed(parameter.get("column"))]
    names = [name.strip(' `"[]') for one in listed if isinstance(one, str) for name in one.split(",")]
    return names if all(listed) and "*" not in names else []


def _connections(parameter: Json) -> Iterator[tuple[Json, str]]:
    """Yield each connection's settings and its URL. Further URLs are only tried if the first one fails."""
    for connection in _listed(parameter.get("connection")) or [{}]:
        settings = parameter | connection
        yield settings, next(iter(_listed(settings.get("jdbcUrl"))), "")


def _table(engine: str, settings: Json, url: str, name: str) -> ExternalTable:
    name = _SHARDS.sub("*", name).replace(":", ".") if engine == "hbase" else _SHARDS.sub("*", name)
    keys = ("selectedDatabase", "database", "dbName", "project", "keyspace")
    database = next((settings[key] for key in keys if settings.get(key)), "")
    if url and not database:
        return jdbc_table(url, name)
    return table_in(engine, "" if "." in name else database, name)


def _tables(plugin: Json) -> list[ExternalTable]:
    engine, tables = _engine(plugin), []
    for settings, url in _connections(plugin["parameter"]):
        names = settings.get("table") or settings.get("collectionName") or settings.get("index")
        tables += [_table(engine, settings, url, name) for name in _listed(names)]
        tables += map(kafka_topic, _listed(settings.get("topic")))
        paths = _listed(settings.get("path"))
        if settings.get("bucket"):
            paths = [f"{engine}://{settings['bucket']}/{name}" for name in _listed(settings.get("object"))]
        tables += [] if names else map(stored_at, paths)
    return list(dict.fromkeys(table for table in tables if table.name))


def _tables_in(
    tree: exp.Expr, engine: str, settings: Json, url: str
) -> list[tuple[exp.Table, ExternalTable]]:
    nodes = [one for one in tree.find_all(exp.Table) if type(one.this) is exp.Identifier]
    # An UPDATE or a DELETE may name its target by an alias.
    aliases = {one.alias.lower() for one in nodes if one.alias.lower() != one.name.lower()}
    local = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    named = [(one, ".".join(part.name for part in one.parts)) for one in nodes]
    return [
        (one, _table(engine, settings, url, name))
        for one, name in named
        if name.lower() not in local and not (one.parent is tree and name.lower() in aliases)
    ]


def _add_changes(job: Pipeline, writer: Json) -> None:
    """Add the writer's `preSql` and `postSql`, in which `@table` stands for each table that it fills."""
    engine = _engine(writer)
    dialect = _DIALECTS.get(engine, "mysql")
    for settings, url in _connections(writer.get("parameter") or {}):
        for key in ("preSql", "postSql"):
            tables = _listed(settings.get("table")) or ["@table"]
            texts = dict.fromkeys(
                sql.replace("@table", one) for sql in _listed(settings.get(key)) for one in tables
            )
            for step in (step for text in texts for step in read_script(text, dialect)):
                tree = step.tree if isinstance(step, Sql) else None
                # Emptying a table moves no data.
                if isinstance(tree, exp.TruncateTable | exp.Drop | exp.Set):
                    continue
                if isinstance(tree, exp.Insert | exp.Update | exp.Delete | exp.Merge | exp.Create):
                    job.changes.append(Change(tree, _tables_in(tree, engine, settings, url), dialect))
                else:
                    job.gaps.append(f"A statement in the {key} of the DataX writer cannot be followed")


def _queries(
    job: Pipeline, reader: Json, dialect: str, width: int
) -> Iterator[tuple[exp.Query, list[tuple[exp.Table, ExternalTable]]]]:
    """Yield each query that the reader runs, with its tables. `querySql` overrides `table` and `column`."""
    parameter = reader["parameter"]
    given = [(one, url, sql) for one, url in _connections(parameter) for sql in _listed(one.get("querySql"))]
    for settings, url, sql in given:
        if (query := one_query(sql, dialect)) is None:
            job.gaps.append("The querySql of the DataX reader cannot be parsed")
            continue
        yield query, _tables_in(query, _engine(reader), settings, url)
    tables = [] if given else _tables(reader)
    if not given and not tables:
        job.gaps.append("The table that the DataX reader reads is not known")
    for table in tables:
        if (query := one_query(_select(parameter, table, width), dialect)) is None:
            job.gaps.append("The columns or the condition of the DataX reader cannot be parsed")
            query = exp.select(*[exp.Null() for _ in range(width or 1)]).from_("source")
        node = query.args["from_"].this
        node.set("this", exp.to_identifier(table.name.rpartition(".")[2]) if not table.is_storage else None)
        yield query, [(node, table)]


def _select(parameter: Json, table: ExternalTable, width: int) -> str:
    columns = _listed(parameter.get("column")) or ["*"]
    is_file = "path" in parameter or "bucket" in parameter
    if is_file and columns == ["*"] and width:
        columns = [{"index": index} for index in range(width)]
    values, positions = [], 0
    for one in columns:
        if not isinstance(one, dict):
            values.append(str(one))
        elif "index" in one and not table.is_storage and int(one["index"]) < 10_000:
            values.append(f"_c{int(one['index'])}")
            positions = max(positions, int(one["index"]) + 1)
        else:
            # A constant, or a field of a file, has no column behind it.
            values.append(f"`{one['name']}`" if one.get("name") and "value" not in one else "NULL")
    alias = f" AS source({', '.join(f'_c{index}' for index in range(positions))})" if positions else ""
    where = f" WHERE {parameter['where']}" if str(parameter.get("where") or "").strip() else ""
    return f"SELECT {', '.join(values)} FROM source{alias}{where}"
