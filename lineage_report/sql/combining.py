"""Combines the outcomes of the analyzed scripts into one `SqlLineage`."""

from collections.abc import Iterator, Mapping, Sequence

from lineage_report.sql.catalog import Catalog
from lineage_report.sql.details import find_details
from lineage_report.sql.result import ColumnEdge, Script, SqlLineage, Statement, distinct
from lineage_report.sql.session.recorder import Outcome


def combine_outcomes(
    dialect: str, scripts: Sequence[Script], outcomes: list[Outcome], catalog: Catalog
) -> SqlLineage:
    if any(outcome.calls or outcome.resolved_gaps for outcome in outcomes):
        _remove_repeats_from_calls(outcomes)
    written: dict[str, dict[str, None]] = {}
    views: set[str] = set()
    statements: list[Statement] = []
    changes, dialects, is_fully_parsed = [], [], True
    for script, outcome in zip(scripts, outcomes, strict=True):
        for name, shown in outcome.columns.items():
            written.setdefault(name, {}).update(shown)
        for name, definition in outcome.updates.definitions.items():
            if definition.is_view:
                views.add(name)
        statements += [one for one in outcome.statements if one.reads or one.writes or one.gaps or one.uses]
        if outcome.changes:
            changes.append(outcome.changes)
        may_differ = script.other_dialects and outcome.statements
        dialects.append(outcome.statements[0].dialect if may_differ else script.dialect or "")
        is_fully_parsed &= outcome.is_fully_parsed
    details = find_details(changes, statements)
    columns = _Columns(written, catalog)
    return SqlLineage(dialect, statements, columns, views, details, dialects, is_fully_parsed)


class _Columns(Mapping[str, list[str]]):
    """Maps each written table to its columns, which are computed only when they are looked up."""

    def __init__(self, written: dict[str, dict[str, None]], catalog: Catalog) -> None:
        self._written, self._catalog = written, catalog

    def __getitem__(self, name: str) -> list[str]:
        shown, entry = self._written[name], self._catalog.table(name)
        known = entry.layout.columns if entry.layout else ()
        spelled = [column.lower() if entry.is_given and column not in shown else column for column in known]
        return spelled or list(shown)

    def __iter__(self) -> Iterator[str]:
        return iter(self._written)

    def __len__(self) -> int:
        return len(self._written)


def _identity(edge: ColumnEdge) -> tuple[str, ...]:
    """Return a key for comparing edges. Indirect edges from the same kind of clause count as equal."""
    text = edge.expression if edge.kind == "direct" else edge.expression.partition(" ")[0]
    return edge.upstream, edge.upstream_column, edge.table, edge.column, edge.kind, text


def _remove_repeats_from_calls(outcomes: list[Outcome]) -> None:
    """Remove from each call statement the edges that are already recorded in the called routine.

    Also remove a routine's gaps about temporary tables that a caller turned out to create.
    """
    calls = {
        id(one): one for outcome in outcomes for one in map(outcome.statements.__getitem__, outcome.calls)
    }
    resolved_gaps = {gap for outcome in outcomes for gap in outcome.resolved_gaps}
    in_routines = [one for outcome in outcomes for one in outcome.statements if one.routine]
    for one in in_routines:
        one.gaps = [gap for gap in one.gaps if (one.routine, gap.reason) not in resolved_gaps]
    own = [one for one in in_routines if id(one) not in calls]
    column_edges = {_identity(edge) for one in own for edge in one.column_edges}
    table_edges = {edge for one in own for edge in one.table_edges}
    writes = {name for one in own for name in one.writes}
    for call in calls.values():
        call.column_edges = [
            edge for edge in distinct(call.column_edges) if _identity(edge) not in column_edges
        ]
        call.table_edges -= table_edges - {(edge.upstream, edge.table) for edge in call.column_edges}
        call.writes -= writes - {table for _, table in call.table_edges}
