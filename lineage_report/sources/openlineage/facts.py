"""Turns what OpenLineage runs did into facts: their edges, statements and the details of their datasets."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from hashlib import blake2b

from lineage_report.jobs.feed import RecordedLineage, Runs
from lineage_report.jobs.steps import check_edge_count
from lineage_report.options import Naming
from lineage_report.path_labels import without_home
from lineage_report.resolve.naming import table_names
from lineage_report.sources.openlineage.datasets import Influence
from lineage_report.sources.openlineage.names import Table, topics_by_cluster
from lineage_report.sources.openlineage.runs import MergedEvents, Work
from lineage_report.sources.openlineage.schemas import Schemas
from lineage_report.sql.redact import shown_sql
from lineage_report.store import Facts, ListedJob, PendingScript, Store
from lineage_report.store.rows import (
    ColumnEdgeRow,
    ColumnRow,
    EdgeRow,
    ObjectRow,
    StatementEdgeRow,
    StatementRow,
    StatementTableRow,
)

_QUERY = re.compile(r"\s*(select|with)\b", re.IGNORECASE)
_WRITES = re.compile(r"\b(insert|update|delete|merge|into)\b|;\s*\S", re.IGNORECASE)
_KINDS = ("view", "dashboard")


def _tables(work: Work) -> set[Table]:
    named = {*work.inputs, *work.outputs, *work.stated.targets, *(each.upstream for each in work.influences)}
    return named.union(*work.stated.edges, *work.renames)


def named_tables(
    store: Store, events: MergedEvents, works: Iterable[Work], naming: Naming
) -> dict[Table, Table]:
    """Map each dataset of these works to the table that it stands for, after symlinks and naming rules."""
    linked = {table: events.symlinks.get(table, table) for work in works for table in _tables(work)}
    linked |= topics_by_cluster(table for table in linked if table.is_topic)
    named = table_names(store, (table.name for table in linked.values()), naming)
    # Paths keep their names. The naming rules would treat one as a short table name, and qualify it.
    return {
        listed: table if "/" in table.name else Table(table.system, name)
        for listed, table in linked.items()
        if (name := named[table.name])
    }


class LineageWriter:
    """Turns merged OpenLineage events into `RecordedLineage` records.

    `works` maps each distinct `Work` (the tables, columns and SQL of a run) to the runs that did it, grouped
    by their evidence: "run", "script" or "failed".
    """

    def __init__(
        self,
        store: Store,
        events: MergedEvents,
        works: dict[Work, dict[str, list[Runs]]],
        naming: Naming,
        *,
        keep_literals: bool,
    ) -> None:
        self._events, self._works = events, works
        self._shown = cache(partial(shown_sql, keep_literals=keep_literals))
        self._schemas = Schemas(events, works)
        self.tables = named_tables(store, events, works, naming)

    def pieces(self, label: str) -> list[RecordedLineage]:
        found = [piece for work in self._works for piece in self._work_pieces(work, label)]
        # The datasets' records are made last, as the runs' SQL may show that a list of columns is partial.
        return found + self._dataset_pieces()

    def _work_pieces(self, work: Work, label: str) -> list[RecordedLineage]:
        """Return a `Work`'s records: one with its edges for each kind of evidence, one with its statement."""
        in_order = sorted(
            filter(self.tables.__contains__, _tables(work)), key=lambda each: (each not in work.outputs, each)
        )
        tables = {listed: self.tables[listed] for listed in in_order}
        home = next(filter(None, (tables[table].system for table in in_order if not table.is_topic)), "")
        pairs = ((tables[table], tables[up]) for table, up in _edges(work) if {table, up} <= tables.keys())
        edges = sorted({(table, up) for table, up in pairs if table != up})
        pieces = []
        for evidence, runs in self._works[work].items() if tables else ():
            rows = [EdgeRow(0, table.name, up.name, evidence, table.system, up.system) for table, up in edges]
            rows += [EdgeRow(0, table.name, system=table.system) for table in tables.values()]
            pieces.append(RecordedLineage(_digest(rows), Facts(edges=rows), runs, home or None))
        if tables and (work.job or edges):
            # A dataset event has no job.
            location = without_home(work.job) or label
            facts, script = self._statement(work, location, home, tables, edges)
            content = (location, edges, script and self._shown(script.text, script.dialect), facts)
            pieces.append(RecordedLineage(_digest(content), facts, self._runs_of(work), home or None, script))
        return pieces

    def _runs_of(self, work: Work) -> list[Runs]:
        return [each for runs in self._works[work].values() for each in runs]

    def _statement(
        self,
        work: Work,
        location: str,
        home: str,
        tables: dict[Table, Table],
        edges: list[tuple[Table, Table]],
    ) -> tuple[Facts, PendingScript | None]:
        """Return the facts about a `Work`'s statement, and the script to analyze, if one is needed.

        If the events give SQL but no column lineage, the facts are empty and the SQL is returned as a script.
        Otherwise the facts hold the lineage that the events state, and the script is None.
        """
        facts = Facts()
        dialect = work.dialect_in(home)
        written = work.outputs | work.stated.targets
        outputs = [tables[table] for table in tables if table in written]
        read = work.inputs.union(upstream for _, upstream in work.stated.edges | work.renames)
        if work.sql and not work.influences:
            # SQL does not name systems. If two have a table of the same name, the job's own system wins.
            named = {table.name: table for table in sorted(tables.values(), key=lambda t: t.system == home)}
            job = ListedJob(
                tuple(tables[table].name for table in tables if table in read),
                tuple(table.name for table in outputs),
                systems={name: table.system for name, table in named.items() if table.system != home},
            )
            text = work.sql if job.systems.keys() & job.outputs else _as_statement(work.sql, job.outputs)
            own = {table.name: listed for listed, table in tables.items() if table.system == home}
            self._schemas.add_sql(text, dialect, own)
            return facts, PendingScript(0, text, location, dialect=dialect, job=job)
        sql = self._shown(work.sql, dialect) or None
        why_no_text = "not redactable" if work.sql and not sql else None
        facts.statements.append(StatementRow(0, 0, location, 1, text=sql, why_no_text=why_no_text))
        is_written = dict.fromkeys(tables.values(), False) | dict.fromkeys(outputs, True)
        facts.statement_tables += [
            StatementTableRow(0, table.name, is_written[table], table.system) for table in sorted(is_written)
        ]
        facts.statement_edges += [
            StatementEdgeRow(0, table.name, up.name, table.system, up.system) for table, up in edges
        ]
        renamed = {
            Influence(new, column, old, column, "direct", "")
            for new, old in work.renames
            for column in self._schemas.column_names(new, old)
        }
        for table, column, upstream, upstream_column, kind, expression in sorted(work.influences | renamed):
            if (fed := tables.get(table)) and (up := tables.get(upstream)):
                ends, shown = (fed.name, column, up.name, upstream_column), self._shown(expression, dialect)
                facts.column_edges.append(ColumnEdgeRow(0, *ends, kind, shown, False, fed.system, up.system))
        return facts, None

    def _dataset_pieces(self) -> list[RecordedLineage]:
        """Return each dataset's columns, description and kind, dated by the days on which a run names it."""
        runs: dict[Table, set[Runs]] = defaultdict(set)
        for work in self._works:
            last_runs = {each.day: each for each in self._runs_of(work)}.values()
            for listed in _tables(work):
                runs[listed].update(last_runs)
        pieces = {}
        for listed, (system, name) in self.tables.items():
            columns, is_partial = self._schemas.columns(listed)
            description, kind = (
                self._events.detail(listed, "description"),
                self._events.detail(listed, "kind"),
            )
            if not (columns or description or kind):
                continue
            # A Kafka topic is not stored under one system's source, so each of its rows names its cluster.
            home, cluster = (None, system or None) if listed.is_topic else (system or None, None)
            column_kind = "partial" if is_partial else None
            facts = Facts(
                objects=[ObjectRow(0, name, kind if kind in _KINDS else None, description, system=cluster)],
                table_columns=[
                    ColumnRow(
                        0, name, column, ordinal, data_type or None, about or None, column_kind, cluster
                    )
                    for ordinal, (column, data_type, about) in enumerate(columns)
                ],
            )
            # Keyed by the final name, so a table that events name both by path and by name gets one record.
            key = _digest((system, name))
            pieces[key] = RecordedLineage(key, facts, list(runs[listed]), home)
        return list(pieces.values())


def _digest(content: object) -> str:
    return blake2b(repr(content).encode(errors="surrogatepass"), digest_size=16).hexdigest()


def _edges(work: Work) -> set[tuple[Table, Table]]:
    """Return a `Work`'s edges as (table, upstream) pairs.

    Each input feeds each output, unless a facet says which inputs an output has.
    """
    edges = {(each.table, each.upstream) for each in work.influences}
    explained = {table for table, _ in edges} if len(work.outputs) > 1 else set()
    explained |= work.stated.targets
    explained |= {new for new, old in work.renames if old in work.inputs or old in work.outputs}
    unexplained = work.outputs - explained
    check_edge_count(len(unexplained) * len(work.inputs), f"the events of {work.job}")
    return (
        edges
        | work.stated.edges
        | work.renames
        | {(table, upstream) for table in unexplained for upstream in work.inputs}
    )


def _as_statement(sql: str, outputs: tuple[str, ...]) -> str:
    """Make a lone SELECT a CREATE TABLE, since some producers give only the query that fills the output."""
    if len(outputs) == 1 and re.fullmatch(r"[\w.]+", outputs[0]) and _QUERY.match(sql):
        return sql if _WRITES.search(sql) else f"CREATE TABLE {outputs[0]} AS {sql}"
    return sql
