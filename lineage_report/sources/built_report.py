"""Reads a report that was built earlier as a source. The naming rules are not applied to it again."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import duckdb

from lineage_report.measures import ACTIVITY_FIGURES, COST_FIGURES, LAST_TIMES, MEASURES, exported_name
from lineage_report.options import Options
from lineage_report.page_format import BuiltReport, group_indexes
from lineage_report.resolve.use_facts import add_report_uses
from lineage_report.sources.report_health import health_rows
from lineage_report.sources.report_steps import add_report_steps, redact_facts
from lineage_report.sources.report_tags import report_tags
from lineage_report.sources.unpriced import unpriced_counts
from lineage_report.store import Facts, JobCounts, Row, Source, Store
from lineage_report.store.records import SourceReport
from lineage_report.store.rows import (
    DeclarationRow,
    EdgeRow,
    GapRow,
    MentionedColumnRow,
    ObjectRow,
    OwnerRow,
    StatementEdgeRow,
    StatementRow,
    StatementTableRow,
)
from lineage_report.window import Window, from_iso

# Splits the user from a location such as `jobs.csv, job 17 by ann` or `query.log, by ann`. Reports with no
# separate `users` list store the two together.
_LOCATION_AND_USER = re.compile(r"(.*?(?:, job .*?|(?=, by ))),? by (.*)", re.DOTALL)


def read(store: Store, paths: list[Path], options: Options) -> None:
    for path in paths:
        report = BuiltReport(path)
        with report.checked():
            try:
                _add_report(store, report, options)
            except (duckdb.ConversionException, duckdb.InvalidInputException) as error:
                raise ValueError from error


def _add_report(store: Store, report: BuiltReport, options: Options) -> None:
    figures = _figures(report)
    source = _describe(report, any(value is not None for row in figures for value in row[1:]))
    days = (source.window and source.window.days) or 1
    store.db.execute("delete from report_figures")
    store.insert("report_figures", figures)
    number = store.add(source, costs=_costs(report.about, days) if source.has_costs else None)
    facts = Facts()
    edges = [(report.names[table], report.names[upstream]) for upstream, table in report.edges()]
    _add_graph(facts, report, number, edges, saw_jobs=source.window is not None)
    _add_statements(facts, report, number, edges)
    _add_gaps(facts, report, number, days)
    add_report_uses(facts, report, number)
    _add_columns(facts, report, number, edges)
    _add_display_names(facts, report, number)
    facts.tags += report_tags(report, number)
    facts.owners += [
        OwnerRow(number, table, owner, "report", is_person)
        for table, (owner, is_person) in report.table_owners().items()
    ]
    if not facts.owners:
        store.sources_without_owners.append(number)
    facts.table_health += health_rows(report, number)
    if report.about.get("literals") and not options.keep_literals:
        redact_facts(facts)
    store.add_facts(facts)
    store.reports.append(
        SourceReport(report.about, report.part("daily"), report.part("rankings"), _splits(report))
    )

    notes = list(report.about["notes"])
    window = source.window or Window()
    if options.days not in (None, round(days)) or options.until not in (None, window.end):
        notes.append("A report carries its own window, which --days and --until do not change.")
    store.notes += [note for note in notes if note not in store.notes]


def _splits(report: BuiltReport) -> tuple[list[int], list[int], list[list[int]]] | None:
    """Return how the report's tables split their cost, or None if it has no allocated cost."""
    splits = report.part("allocation").get("splits")
    if not splits:
        return None
    ways, keepers, cycles = splits["ways"], splits["keepers"], splits["cycles"]
    tables = range(len(report.names))
    fits = len(ways) == len(keepers) == len(tables) and min(ways) > 0 and min(keepers) >= 0
    if not fits or not all(cycle and all(table in tables for table in cycle) for cycle in cycles):
        raise ValueError("the splits do not fit the tables")
    return ways, keepers, cycles


def _add_display_names(facts: Facts, report: BuiltReport, source: int) -> None:
    tables = zip(report.names, report.each("graph", "display_names"), strict=True)
    facts.declarations += [DeclarationRow(source, name, "", shown) for name, shown in tables if shown]
    if display_names := report.part("columns").get("display_names"):
        columns = zip(report.columns(), display_names, strict=True)
        facts.declarations += [DeclarationRow(source, *column, shown) for column, shown in columns if shown]


def _locations_and_users(report: BuiltReport, part: str) -> list[tuple[str, str | None]]:
    locations = report.part(part).get("sources", [])
    if "users" in report.part(part) or not report.about.get("users"):
        return list(zip(locations, report.each(part, "users", len(locations)), strict=True))
    return [
        (found[1], found[2]) if (found := _LOCATION_AND_USER.fullmatch(location)) else (location, None)
        for location in locations
    ]


def _describe(report: BuiltReport, has_figures: bool) -> Source:
    about = report.about
    window = Window.from_json(about["window"])
    has_costs = bool(has_figures or about["unit"] or about["jobs"])
    saw_jobs = (
        has_costs
        or window != Window()
        or report.part("graph").get("declared")
        or report.part("graph").get("failing")
        or any(source["kind"] == "table relations" for source in about["sources"])
    )
    oldest, newest = (from_iso((about["history"] or {}).get(end)) for end in ("oldest", "newest"))
    return Source(
        "report",
        report.path.name,
        scope=about["scope"],
        window=window if saw_jobs else None,
        has_costs=has_costs,
        unit=about["unit"],
        knows_unattributed=about["cost"]["unattributed"] is not None,
        jobs=about["jobs"] and JobCounts(**{key: int(count) for key, count in about["jobs"].items()}),
        extent=(oldest, newest) if oldest and newest else None,
        not_selected=(about["cost"]["not_selected"] or 0) * (window.days or 1),
    )


def _figures(report: BuiltReport) -> list[Row]:
    """Return a built report's figures for each table, as rows for the store's table `report_figures`."""
    columns = [
        report.names,
        *(report.each("figures", exported_name(name)) for name in COST_FIGURES),
        *(report.each("activity", name) for name in ACTIVITY_FIGURES),
        *map(report.last_times, LAST_TIMES),
        *(report.each("figures", name) for name in ("cumulative_cost", "saving", "unread", "allocated_cost")),
    ]
    return list(zip(*columns, strict=True))


def _costs(about: dict[str, Any], days: float) -> str:
    totals = ", ".join(f"{name} * {float(days)!r} as {name}" for name in MEASURES)
    # The extra row, which has no table, holds the unattributed cost. It also shows which kinds of cost are
    # known, even if the report has no tables.
    query = "null" if about["cost"]["query"] is None else "0"
    unattributed = float((about["cost"]["unattributed"] or 0) * days)
    return f"""
        select table_name, {totals}, {", ".join(LAST_TIMES)}, {unpriced_counts(days)} from report_figures
        union all by name
        select 0 as dml_cost, '{unattributed!r}'::double as dml_share, {query}::double as query_share
        where {about["unit"] is not None}
    """


def _add_graph(
    facts: Facts, report: BuiltReport, source: int, edges: list[tuple[str, str]], *, saw_jobs: bool
) -> None:
    graph = report.part("graph")
    kinds = {name: graph["kind_names"][kind] for name, kind in zip(report.names, graph["kinds"], strict=True)}
    stated = dict.fromkeys(graph.get("declared") or (), "script")
    stated |= dict.fromkeys(graph.get("failing") or (), "failed")
    for index, (table, upstream) in enumerate(edges):
        declared = "view" if kinds[table] == "view" else "script"
        evidence = stated.get(index, "run") if saw_jobs else declared
        facts.edges.append(EdgeRow(source, table, upstream, evidence))
    details = (report.each("details", key) for key in ("descriptions", "links"))
    facts.objects += [
        ObjectRow(source, name, None if kinds[name] == "table" else kinds[name], *rest)
        for name, *rest in zip(report.names, *details, strict=True)
    ]
    facts.objects += [
        ObjectRow(source, report.names[table], model_name=model)
        for table, model in graph.get("model_names") or ()
    ]
    if folders := graph.get("folders"):
        facts.objects += [
            ObjectRow(source, name, folder=folders["names"][folder])
            for name, folder in zip(report.names, folders["tables"], strict=True)
            if folder >= 0
        ]


def _add_statements(facts: Facts, report: BuiltReport, source: int, edges: list[tuple[str, str]]) -> None:
    part = report.part("sql")
    if not part:
        return
    arrays = (
        report.each("sql", key, len(part["sources"]))
        for key in ("lines", "routines", "texts", "links", "withheld")
    )
    rows = zip(_locations_and_users(report, "sql"), *arrays, strict=True)
    for number, ((location, user), line, routine, text, link, why_no_text) in enumerate(rows):
        if text is None and not why_no_text:
            why_no_text = "not in report"
        facts.statements.append(
            StatementRow(number, source, location, line, routine, text, None, link, user, why_no_text)
        )
    made = part["statements"]
    for number, edge in zip(made, group_indexes(part["statement_counts"], len(made)), strict=True):
        table, upstream = edges[edge]
        facts.statement_edges.append(StatementEdgeRow(number, table, upstream))
        facts.statement_tables += [
            StatementTableRow(number, table, True),
            StatementTableRow(number, upstream, False),
        ]


def _add_gaps(facts: Facts, report: BuiltReport, source: int, days: float) -> None:
    count = len(report.part("gaps").get("sources", []))
    keys = ("lines", "reasons", "texts", "tables", "costs")
    for (location, user), line, reason, text, tables, cost in zip(
        _locations_and_users(report, "gaps"), *(report.each("gaps", key, count) for key in keys), strict=True
    ):
        number = len(facts.statements)
        facts.statements.append(
            StatementRow(number, source, location, line, text=text, cost=cost and cost * days, user_name=user)
        )
        facts.statement_tables += [StatementTableRow(number, report.names[table], True) for table in tables]
        facts.gaps.append(GapRow(number, line, reason))


def _add_columns(facts: Facts, report: BuiltReport, source: int, edges: list[tuple[str, str]]) -> None:
    part, columns = report.part("columns"), report.columns()
    without_statement = add_report_steps(facts, report, source)
    if not part:
        return
    inferred = set(part["inferred"])
    details = (report.each("columns", key, len(columns)) for key in ("types", "descriptions"))
    facts.mentioned_columns += [
        MentionedColumnRow(source, table, column, index, index in inferred, data_type, description)
        for index, ((table, column), data_type, description) in enumerate(zip(columns, *details, strict=True))
    ]
    # An older report does not say which statement made a column edge. So each table gets one statement with
    # no location. Through it, a selection of tables can hide the expressions that may name a hidden table.
    numbers: dict[str, int] = {}
    texts: dict[str, set[str]] = defaultdict(set)
    for edge in without_statement:
        number = numbers.setdefault(edge.table_name, len(facts.statements) + len(numbers))
        texts[edge.table_name].add(edge.expression or "")
        facts.column_edges.append(edge._replace(statement=number))
    for table, number in numbers.items():
        facts.statements.append(StatementRow(number, source, text=" ".join(texts[table])))
        facts.statement_tables.append(StatementTableRow(number, table, True))
    facts.statement_tables += [
        StatementTableRow(numbers[fed], upstream, False) for fed, upstream in edges if fed in numbers
    ]
