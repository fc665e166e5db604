"""Turns what the SQL engine found into the store's facts."""

import re
from collections.abc import Callable
from functools import cache, partial

from lineage_report.options import STORAGE_PREFIXES, Options
from lineage_report.resolve.declarations import declaration_rows
from lineage_report.resolve.step_facts import StepWriter
from lineage_report.resolve.use_facts import add_statement_uses
from lineage_report.sql.bare_values import value_names
from lineage_report.sql.column_steps import StatementSteps, StatementText
from lineage_report.sql.redact import shown_sql
from lineage_report.sql.result import SqlLineage, Statement
from lineage_report.sql.small_numbers import PLACEHOLDER
from lineage_report.store import Facts, PendingScript, Row, Store
from lineage_report.store.repeated_text import shortened_texts
from lineage_report.store.rows import (
    ColumnEdgeRow,
    ColumnRow,
    EdgeRow,
    GapRow,
    ObjectRow,
    StatementEdgeRow,
    StatementRow,
    StatementTableRow,
)

# The table that each name in the SQL stands for. It is None if the naming rules drop that name.
Names = dict[str, str | None]
Rename = Callable[[str], str | None]


_UNKNOWN_CALL = re.compile(r"The template calls ([\w.]+),")


def renamer(names: Names, script: PendingScript) -> Rename:
    job = script.job
    return partial(_as_listed, names, {*job.inputs, *job.outputs}, script) if job else names.get


def _is_other_input(script: PendingScript, spelled: str) -> bool:
    """Return whether a name in a job's SQL that is not in its lists is certain to be a table."""
    if not (script.job and script.job.other_inputs) or "${" in spelled:
        return False
    after_dot = rf"\.[\"`\[]?{re.escape(spelled.rpartition('.')[2])}(?!\w)"
    return script.job.other_inputs == "any" or bool(re.search(after_dot, script.text, re.IGNORECASE))


def _without_consequences(
    gaps: list[tuple[int, str]], earlier: set[tuple[int, str]]
) -> list[tuple[int, str]]:
    """Drop the gaps about the result of a call that is itself a gap."""
    calls = {name for _, reason in (*gaps, *earlier) for name in _UNKNOWN_CALL.findall(reason)}
    results = [f"${{{name}{end}".lower() for name in calls for end in ".}"]
    return [gap for gap in gaps if not any(result in gap[1].lower() for result in results)]


def _as_listed(names: Names, listed: set[str], script: PendingScript, spelled: str) -> str | None:
    """Return the name that a job's recorded inputs and outputs (`listed`) give to a table in its SQL.

    Returns None if several match, or if none does and the job can have no other input of this name.
    """
    name = names.get(spelled)
    if name is None or name in listed:
        return name
    # A topic or a volume is matched by its prefix alone, as the job's lists name it after its table.
    prefix = next((prefix for prefix in STORAGE_PREFIXES if name.startswith(prefix)), None)
    if prefix:
        matches = [each for each in listed if each.startswith(prefix)]
    else:
        tail = f".{name.lower()}"
        tables = (each for each in listed if not each.startswith(STORAGE_PREFIXES))
        matches = [each for each in tables if f".{each}".endswith(tail) or tail.endswith(f".{each}")]
    if not matches and _is_other_input(script, spelled):
        return script.job.full_names.get(name, name) if script.job else name
    return matches[0] if len(matches) == 1 else None


def _values_spelled_as_names(statement: Statement) -> frozenset[str]:
    """Return the words in a statement that look like names but may be private values, so must be hidden.

    The names of columns in its column edges are not included, as the report shows those anyway.
    """
    values = value_names(statement.text, statement.dialect)
    columns = (name for edge in statement.column_edges for name in (edge.column, edge.upstream_column))
    return values and values - {name.strip("'").lower() for name in columns}


class FactWriter:
    """Collects the facts of analyzed statements in `facts`, with all their text redacted."""

    def __init__(self, lineage: SqlLineage, options: Options) -> None:
        self.facts = Facts()
        self._lineage = lineage
        self._keeps_literals = options.keep_literals
        self._shown = cache(shown_sql)
        self._model_gaps: dict[tuple[str, ...], set[tuple[int, str]]] = {}
        self._declared: dict[str, int] = {}
        self._with_columns: set[tuple[int, str, str]] = set()

    def add(self, statement: Statement, script: PendingScript, rename: Rename) -> None:
        facts, source, system_of = self.facts, script.source, script.system_of
        number = len(facts.statements)
        rename = cache(rename) if script.job else rename
        dialect, values = statement.dialect, _values_spelled_as_names(statement)
        if script.has_placeholders:
            values |= {PLACEHOLDER}
        text = self._shown(statement.text, dialect, self._keeps_literals, values)
        self.add_outline(statement, script, rename, text)
        written = {name for name in map(rename, statement.writes) if name}
        read = {name for name in map(rename, statement.reads) if name}
        gaps = [(gap.line, gap.reason) for gap in statement.gaps]
        if script.job:
            written = written or set(script.job.outputs)
            if script.job.other_inputs:
                evidence = "view" if statement.defines_view else "script"
                others = sorted(read - written - set(script.job.inputs))
                facts.edges += [
                    EdgeRow(source, table, other, evidence) for table in written for other in others
                ]
            unlisted = sum(rename(name) is None for name in statement.reads | statement.writes)
            # If part of the SQL is unknown, the gap that says so also accounts for these names.
            if unlisted and script.job.other_inputs != "qualified":
                reason = f"Its SQL names {unlisted} table(s) not among its recorded inputs and outputs"
                gaps.append((statement.line, reason))
        elif not script.observed:
            self._declared.update(dict.fromkeys(written, source))
            facts.edges += [EdgeRow(source, name) for name in read | written]
        facts.statement_tables += [
            StatementTableRow(number, name, name in written, system_of(name)) for name in read | written
        ]
        new_gaps = list(dict.fromkeys(gaps))
        if script.job and script.lines:
            # The renderings of one model repeat the gaps that are outside its conditions.
            seen = self._model_gaps.setdefault(script.job.outputs, set())
            new_gaps = [gap for gap in _without_consequences(new_gaps, seen) if gap not in seen]
            seen.update(new_gaps)
        facts.gaps += [GapRow(number, line, reason) for line, reason in new_gaps]
        add_statement_uses(facts, number, statement, script, rename, values, has_gaps=bool(gaps))

        for upstream, table in {
            (rename(upstream), rename(table)) for upstream, table in statement.table_edges
        }:
            if upstream and table and upstream != table:
                facts.statement_edges.append(
                    StatementEdgeRow(number, table, upstream, system_of(table), system_of(upstream))
                )
                if not (script.job or script.observed):
                    facts.edges.append(
                        EdgeRow(source, table, upstream, "view" if statement.defines_view else "script")
                    )
        self._add_column_lineage(number, statement, script, rename, values)

    def _add_column_lineage(
        self, number: int, statement: Statement, script: PendingScript, rename: Rename, values: frozenset[str]
    ) -> None:
        """Add a statement's column edges, with one row for each branch, and the steps behind them."""
        if statement.steps:
            steps = statement.steps()
        elif statement.column_edges:
            own = StatementText(script.location, statement.line, statement.text, statement.dialect, None)
            steps = StatementSteps(own)
        else:
            return
        writer = StepWriter(steps, number, script, self._shown, values, self._keeps_literals)
        writer.add(self.facts, rename, statement.writes)
        rows: dict[ColumnEdgeRow, None] = {}
        for edge in statement.column_edges:
            upstream, table = rename(edge.upstream), rename(edge.table)
            if not (upstream and table) or (upstream, edge.upstream_column) == (table, edge.column):
                continue
            ends = number, table, edge.column, upstream, edge.upstream_column, edge.kind
            rest = edge.inferred, script.system_of(table), script.system_of(upstream)
            hops = steps.hops.get(edge.ends, ()) if edge.kind == "direct" else ()
            if not hops:
                rows[ColumnEdgeRow(*ends, writer.redacted(edge.expression, edge.column), *rest)] = None
            for hop in hops:
                text = writer.redacted(hop.expression if len(hops) > 1 else edge.expression, edge.column)
                rows[ColumnEdgeRow(*ends, text, *rest, hop.transform, hop.step, *writer.lines(hop.lines))] = (
                    None
                )
        short = shortened_texts(row.expression for row in rows)
        self.facts.column_edges += [
            row._replace(expression=short[row.expression]) if row.expression in short else row for row in rows
        ]

    def add_outline(
        self, statement: Statement, script: PendingScript, rename: Rename, text: str | None = None
    ) -> None:
        """Add the facts that depend on more than the statement's text: location, cost and columns."""
        number, source = len(self.facts.statements), script.source
        where = (script.location, statement.line, statement.routine)
        why_no_text = "not redactable" if text is None else None
        self.facts.statements.append(
            StatementRow(number, source, *where, text, script.cost, script.link, script.user, why_no_text)
        )
        for spelled in statement.writes if script.job or script.observed else ():
            # The SQL engine knows nothing of the tables of other systems.
            if (name := rename(spelled)) and not script.system_of(name):
                self._add_columns(source, spelled, name)

    def add_definitions(self, default_source: int, rename: Rename) -> None:
        """Add the tables and views that scripts define. Those that jobs write come from the job history."""
        self.facts.declarations += declaration_rows(
            self._lineage, default_source, rename, self._keeps_literals
        )
        by_jobs = self._lineage.writes - self._declared.keys()
        for spelled in self._lineage.columns:
            name = rename(spelled)
            if name and (spelled not in by_jobs or name in self._declared):
                source = self._declared.get(name, default_source)
                self.facts.objects.append(
                    ObjectRow(source, name, "view" if spelled in self._lineage.views else None)
                )
                self._add_columns(source, spelled, name)

    def _add_columns(self, source: int, spelled: str, name: str) -> None:
        if (source, spelled, name) not in self._with_columns:
            self._with_columns.add((source, spelled, name))
            self._list_columns(source, name, self._lineage.columns.get(spelled, []))

    def _list_columns(self, source: int, name: str, columns: list[str]) -> None:
        self.facts.table_columns += [
            ColumnRow(source, name, column, ordinal) for ordinal, column in enumerate(columns)
        ]


class BulkWriter(FactWriter):
    """A `FactWriter` that inserts each table's columns as one list, several times faster than row by row."""

    def __init__(self, lineage: SqlLineage, options: Options) -> None:
        super().__init__(lineage, options)
        self._lists: list[Row] = []

    def add_to(self, store: Store) -> None:
        """Move the facts so far to the store."""
        store.add_facts(self.facts)
        store.stage("column_lists", ["source integer", "table_name varchar", "names varchar[]"], self._lists)
        store.db.execute("""
            insert into table_columns (source, table_name, column_name, ordinal)
            select source, table_name, unnest(names), unnest(range(len(names))) from column_lists;
            drop table column_lists
        """)
        self.facts, self._lists = Facts(), []

    def _list_columns(self, source: int, name: str, columns: list[str]) -> None:
        self._lists.append((source, name, columns))
