"""Formats result rows as an aligned table, JSON, CSV or a Mermaid diagram."""

import csv
import io
import json
import re
from collections.abc import Sequence

from lineage_report.spreadsheet import guard

Rows = Sequence[Sequence[object]]

# The headings of the columns whose names are not plain words. CSV and JSON keep the names.
_HEADINGS = {
    "table_name": "table",
    "column_name": "column",
    "dml_cru": "DML cost",
    "query_cru": "query cost",
    "query_job_cnt": "queries a day",
    "saving": "savings if stopped",
    "own_money": "own amount",
    "allocated_money": "allocated amount",
}


def as_table(columns: Sequence[str], rows: Rows) -> str:
    """Format rows as an aligned text table. A column whose values are all None is left out."""
    from rich.cells import cell_len

    padded = []
    for index, name in enumerate(columns):
        values = [row[index] for row in rows]
        if rows and all(value is None for value in values):
            continue
        cells = [_HEADINGS.get(name, name.replace("_", " ")), *map(_readable, values)]
        width = max(map(cell_len, cells))
        numeric = any(type(value) in (int, float) for value in values)
        gaps = (" " * (width - cell_len(cell)) for cell in cells)
        padded.append([gap + cell if numeric else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def _as_json(columns: Sequence[str], rows: Rows) -> str:
    rounded = ([round(value, 6) if isinstance(value, float) else value for value in row] for row in rows)
    return json.dumps([dict(zip(columns, row, strict=True)) for row in rounded], indent=2)


def as_data(form: str, columns: Sequence[str], rows: Rows) -> str:
    """Format rows for a program to read. `form` is "json" or "csv"."""
    return _as_json(columns, rows) if form == "json" else _as_csv(columns, rows)


def _as_csv(columns: Sequence[str], rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *([*map(_stored, row)] for row in rows)])
    return text.getvalue().removesuffix("\n")


def as_mermaid(
    names: Sequence[str], edges: Sequence[tuple[str, str]], uses: Sequence[tuple[str, str]] = ()
) -> str:
    """Return a Mermaid flowchart of the nodes `names` and their `edges`.

    Each of `uses` is (name, label of a statement that depends on it), and is drawn as a dotted arrow.
    """
    names = list(dict.fromkeys([*names, *(label for _, label in uses)]))
    ids = {name: f"t{index}" for index, name in enumerate(names)}
    return "\n".join(
        [
            "flowchart LR",
            *(f'  {ids[name]}["{mermaid_label(name)}"]' for name in names),
            *(f"  {ids[upstream]} --> {ids[table]}" for upstream, table in edges),
            *(f"  {ids[name]} -.-> {ids[label]}" for name, label in uses),
        ]
    )


def mermaid_label(text: str) -> str:
    # Mermaid reads markup inside a quoted label, so anything but plain text goes in as a character code.
    return re.sub(r"[^\w .\-]", lambda found: f"#{ord(found[0])};", text)


def location(source: str, line: int | None) -> str:
    return f"{source}:{line}" if line else source


def printable(text: str) -> str:
    """Escape the unprintable characters in the text, so that it cannot send commands to a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def readable_number(value: float) -> str:
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:,.2f}"


def readable_pair(first: float, second: float) -> tuple[str, str]:
    """Format two different numbers, with more decimals if they would otherwise look the same."""
    texts = readable_number(first), readable_number(second)
    longer = ((f"{first:,.{decimals}f}", f"{second:,.{decimals}f}") for decimals in range(3, 7))
    return next((pair for pair in (texts, *longer) if pair[0] != pair[1]), texts)


def _readable(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else ""
        case float():
            return readable_number(value)
    return printable(str(value))


def _stored(value: object) -> object:
    match value:
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.6f}"
        case str():
            return guard(value)
        case list():
            return json.dumps(value, ensure_ascii=False)
    return value
