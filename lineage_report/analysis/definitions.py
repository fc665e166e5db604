"""What one side of a comparison defines and what it uses, with the file and line of each use."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from lineage_report.options import STORAGE_PREFIXES
from lineage_report.page_format import BuiltReport, rows_of
from lineage_report.store import Store
from lineage_report.store.records import PackageVersion

# A table's `name_key` and a column's name in lower case. An empty column stands for the table's rows.
ColumnKey = tuple[str, str]

_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,5}$")
# Matches the name of a server log, or of a table of statements that ran.
_LOG_NAME = re.compile(r"(?i)\.(log|[ct]sv|jsonl|ndjson|parquet|xlsx?|gz|zst)$")


def name_key(name: str) -> str:
    """Return the key by which a table's name is matched between two reports.

    Letter case is ignored, but the topic `KAFKA.a.b` does not match the table `kafka.a.b`.
    """
    return f":{name.lower()}" if name.startswith(STORAGE_PREFIXES) else name.lower()


def name_finder(tables: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of whether a text may name one of these tables, whose names are in lower case."""
    last_parts = {name.rpartition(".")[2] for name in tables}
    return lambda text: not last_parts.isdisjoint(re.findall(r"[\w$#]+", text.lower()))


def is_code_file(location: str | None) -> bool:
    """Return whether a statement's location is a file of code, and not a job or a log."""
    return bool(location and _FILE_NAME.search(location) and not _LOG_NAME.search(location))


def file_name(location: str | None) -> str:
    """Return a file's name without its folder, which differs between two checkouts of a repository."""
    return (location or "").rpartition("/")[2]


class Reference(NamedTuple):
    """One statement's use of a table or a column."""

    # Empty for a gap that may use any table.
    table: str
    # Empty for the table's rows, and `*` if it may be any column.
    column: str
    # 'read', 'write', 'exposure' or 'gap'.
    kind: str
    # The table that the statement fills from it, if any.
    reader: str | None
    source: str | None
    line: int | None
    text: str | None


@dataclass
class Definitions:
    """Tables are given by `name_key`, and columns in lower case."""

    # The tables that its code or its catalog defines. A table that is only seen in jobs is not among them,
    # because a job that did not run removes nothing.
    tables: set[str] = field(default_factory=set)
    # The columns of each of those tables, where they are known.
    columns: dict[str, set[str]] = field(default_factory=dict)
    types: dict[ColumnKey, str] = field(default_factory=dict)
    references: list[Reference] = field(default_factory=list)
    views: set[str] = field(default_factory=set)
    # How dbt builds each table, as lines such as `materialized: table`. A report does not have them.
    settings: dict[str, list[str]] = field(default_factory=dict)
    # The packages of each dbt project. Only a project's own files have them.
    packages: dict[str, list[PackageVersion]] = field(default_factory=dict)
    # Queries a day.
    reads: dict[str, float] = field(default_factory=dict)
    # A report lists a table's own columns together with those that its readers merely name.
    is_report: bool = False
    has_literals: bool = False


def definitions_in_store(store: Store) -> Definitions:
    dbt = {"dbt": [at for at, source in enumerate(store.sources) if source.kind == "dbt"]}
    tables = store.db.execute(
        """
        select table_name from resolved.edges where evidence in ('script', 'view') and upstream is not null
        union select table_name from resolved.objects
        where list_contains($dbt, source)
           or source not in (select source from resolved.edges where evidence in ('run', 'failed'))
    """,
        dbt,
    ).fetchall()
    columns = store.db.execute(
        """
        with with_gaps as (
            from resolved.statement_tables semi join resolved.gaps using (statement) where written
        ), selected as (
            -- A dbt model has the columns that its SQL selects. Its catalog.json may be older than that SQL.
            select table_name, column_name from resolved.column_digests
            semi join (from resolved.objects where list_contains($dbt, source)) using (table_name)
            semi join (from resolved.statements where list_contains($dbt, source)) using (statement)
            anti join with_gaps using (table_name)
            where column_name <> ''
        ), listed as (
            from selected
            union all select table_name, column_name from resolved.table_columns
            anti join selected using (table_name)
            where ordinal is not null and kind is distinct from 'partial'
        )
        select table_name, list(distinct lower(column_name)) from (
            from listed
            -- An INSERT with no column list is all that defines the columns of such a table.
            union all select table_name, column_name from resolved.column_edges
            anti join listed using (table_name)
            anti join with_gaps using (table_name)
            semi join (from resolved.column_edges where inferred) using (table_name)
            where column_name <> ''
        ) group by all
    """,
        dbt,
    ).fetchall()
    types = store.db.execute("""
        select table_name, lower_name, data_type from all_columns join all_tables using (node)
        where data_type is not null
    """).fetchall()
    views = store.db.execute("select table_name from all_tables where kind = 'view'").fetchall()
    settings = store.db.execute(
        "select table_name, max(settings) from resolved.objects where settings is not null group by all"
    ).fetchall()
    reads = store.db.execute("select table_name, read_cnt from all_tables where read_cnt is not null")
    return Definitions(
        tables={name_key(table) for (table,) in tables},
        columns={name_key(table): set(names) for table, names in columns},
        types={(name_key(table), column): data_type for table, column, data_type in types},
        reads={name_key(table): count for table, count in reads.fetchall()},
        references=_references_in_store(store),
        views={name_key(table) for (table,) in views},
        settings={name_key(table): text.split("\n") for table, text in settings},
        packages=store.dbt_packages,
    )


def _references_in_store(store: Store) -> list[Reference]:
    statements = {
        number: rest
        for number, *rest in store.db.execute(
            "select statement, location, line, text from output_statements"
        ).fetchall()
    }
    rows = store.db.execute("""
        select statement, upstream, lower(upstream_column), 'read', table_name, line
        from resolved.column_edges
        union select statement, table_name, lower(column_name), 'write', table_name, line
        from resolved.column_edges where column_name <> ''
        union select statement, table_name, lower(column_name), 'write', table_name, line
        from resolved.column_digests where column_name <> ''
        union select statement, upstream, '', 'read', table_name, null from resolved.statement_edges
        union select statement, coalesce(table_name, ''), lower(column_name), kind, null, null from shown_uses
        order by all
    """).fetchall()
    references = []
    for statement, table, column, kind, reader, line in rows:
        source, first_line, text = statements.get(statement, (None, None, None))
        references.append(
            Reference(
                name_key(table), column, kind, reader and name_key(reader), source, line or first_line, text
            )
        )
    return references


def definitions_in_report(report: BuiltReport) -> Definitions:
    keys = [(name_key(table), column.lower()) for table, column in report.columns()]
    references = _references_in_report(report, keys)
    types = {
        key: data_type
        for key, data_type in zip(keys, report.each("columns", "types", len(keys)), strict=True)
        if data_type
    }
    tables = {each.reader for each in references if each.reader and is_code_file(each.source)}
    if not any(report.each("figures", "dml_job_cnt")):
        tables |= {each.reader for each in references if each.reader and _FILE_NAME.search(each.source or "")}
        tables |= {table for table, _ in types}
    computed = [(name_key(each.table), each.column.lower()) for each in report.digests()]
    columns: dict[str, set[str]] = defaultdict(set)
    for table, column in (*types, *computed, *(keys[fed] for _, fed, _ in report.column_edges())):
        if column:
            columns[table].add(column)
    reads = zip(report.names, report.each("activity", "read_cnt"), strict=True)
    graph = report.part("graph")
    kinds = zip(report.names, graph["kinds"], strict=True)
    return Definitions(
        tables,
        dict(columns),
        types,
        references,
        reads={name_key(table): float(count) for table, count in reads if count is not None},
        views={name_key(table) for table, kind in kinds if graph["kind_names"][kind] == "view"},
        is_report=True,
        has_literals=bool(report.about.get("literals")),
    )


def _references_in_report(report: BuiltReport, columns: list[ColumnKey]) -> list[Reference]:
    names, edges = [name_key(name) for name in report.names], report.edges()
    sql, uses = report.part("sql"), report.part("uses")
    numbers = iter(sql.get("statements", ()))
    references = []
    statements: dict[tuple[str, str], list[tuple[str | None, int | None, str | None]]] = {}
    for (a, b), count in zip(edges, report.each("sql", "statement_counts", len(edges)), strict=True):
        found = [(sql["sources"][n], sql["lines"][n], sql["texts"][n]) for n in islice(numbers, count or 0)]
        statements[names[a], names[b]] = found
        references += [Reference(names[a], "", "read", names[b], *each) for each in found or [(None,) * 3]]
    for (table, column), reader in sorted({(columns[a], columns[b][0]) for a, b, _ in report.column_edges()}):
        # A report ties statements to table edges only, so the best guide is which of them names the column.
        found = statements.get((table, reader)) or [(None, None, None)]
        statement = next((each for each in found if column in (each[2] or "").lower()), found[0])
        references.append(Reference(table, column, "read", reader, *statement))
    for number, index, column, kind in rows_of(uses, "statements", "tables", "columns", "kinds"):
        table = "" if index is None else names[index]
        source, line = uses["sources"][number], uses["lines"][number]
        references.append(Reference(table, column.lower(), kind, None, source, line, None))
    return references
