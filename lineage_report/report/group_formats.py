"""Formats the result of `costs --group-by` for people: as a table with a total, or as a diagram."""

from collections.abc import Mapping, Sequence
from typing import Any

from lineage_report.report.formats import Rows, as_table, mermaid_label, readable_number

_ADDED = ("tables", "own_cost", "allocated_cost", "own_money", "allocated_money")


def groups_table(columns: Sequence[str], rows: Rows) -> str:
    records: list[dict[str, Any]] = [dict(zip(columns, row, strict=True)) for row in rows]
    total = records[-1] | {columns[0]: "Total"}
    for name in total.keys() & _ADDED:
        known = [record[name] for record in records if record[name] is not None]
        total[name] = sum(known) if known else None
    if any(record["kind"] == "rest" for record in records):
        # That row adds the cost of tables that it does not count.
        total["tables"] = None
    records.append(total)
    for record in records:
        del record["kind"]
        record["tables_of_unknown_cost"] = record["tables_of_unknown_cost"] or None
    return as_table(list(total), [list(record.values()) for record in records])


def flows_mermaid(names: Sequence[str], flows: Mapping[tuple[int, int], float], unit: str | None) -> str:
    """Return a flowchart from the groups that build to the groups that consume, with each flow's cost."""
    lines = ["flowchart LR"]
    for side, title in enumerate(("Builds", "Consumes")):
        rows = sorted({pair[side] for pair in flows})
        nodes = (f'    {title[0].lower()}{row}["{mermaid_label(names[row])}"]' for row in rows)
        lines += [f"  subgraph {title}", *nodes, "  end"]
    for (builder, consumer), cost in flows.items():
        label = mermaid_label(f"{readable_number(cost)} {unit or 'cost'} a day")
        lines.append(f'  b{builder} -->|"{label}"| c{consumer}')
    return "\n".join(lines)
