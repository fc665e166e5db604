"""Formats the changes between two reports as a text table, JSON or Markdown."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

from lineage_report.analysis.changes import Changes
from lineage_report.report import teams
from lineage_report.report.formats import as_table, location, printable, readable_number
from lineage_report.wording import column_label, counted

Json = Mapping[str, Any]

# GitHub's limit for a comment is 65,536 characters. The rest is left for the headings and notes.
_TABLE_BYTES = 58_000
_MARKDOWN_ROWS = 50
_LONGEST_NAME = 300
_CONTEXT_CHARACTERS = 60
_COST_MOVES_SHOWN = 10
_NAMES_SHOWN = 3
_COLUMNS_SHOWN = 8
_HIDDEN_LITERAL_NOTE = "Literals are hidden, as in a report. Add `--keep-literals` to see them."


class _Section(NamedTuple):
    title: str
    columns: tuple[str, ...]
    # A cell is a name or a label, a number, or a list of the nearest names downstream.
    rows: list[tuple[Any, ...]]


class _Words(str):
    """A cell that is a sentence of ours, and not a name or SQL."""


def headline(summary: Json) -> str:
    """Summarize the counts of `about.changes` in one line, such as "2 tables added, 1 edge removed"."""
    counts = [
        f"{counted(count, noun)} {how}"
        for noun in ("table", "column", "edge", "column edge")
        for how in ("added", "removed", "modified")
        if (count := summary.get(f"{noun.replace(' ', '_')}s_{how}"))
    ]
    if gaps := summary["gaps_changed"]:
        counts.append(f"{counted(gaps, 'statement')} changed that could not be fully read")
    if reached := summary.get("tags_reached"):
        counts.append(f"{counted(reached, 'tag')} newly inherited by a table")
    if summary["breakages"]:
        counts.insert(0, counted(summary["breakages"], "breakage"))
    line = ", ".join(counts) or "No table, edge or column edge changed"
    if unknown := summary["tables_not_compared"]:
        line += f" ({counted(unknown, 'table')} not fully compared)"
    return line


def _verdict(changes: Changes) -> str:
    if changes.is_breaking:
        return f"Breaking change: {counted(len(changes.lists['breakages']), 'breakage')}"
    if unchecked := changes.lists["unchecked"]:
        return f"No breakage found, but {counted(len(unchecked), 'place')} could not be checked"
    if changes.breaking_only or changes.may_differ or changes.notes:
        return "No breakage found"
    return "No lineage changes"


def changes_as_json(changes: Changes) -> str:
    document = {"summary": changes.summary, **changes.lists, "notes": changes.notes}
    document["teams"] = document.pop("teams")
    return json.dumps(document, indent=2)


def changes_as_table(changes: Changes) -> str:
    first = _verdict(changes) if changes.breaking_only else headline(changes.summary)
    blocks = [f"{first}.", *map(printable, _notes(changes))]
    for title, columns, rows in _sections(changes):
        cells = [[", ".join(cell) if isinstance(cell, list) else cell for cell in row] for row in rows]
        blocks.append(f"{printable(title)}\n{as_table(columns, cells)}")
    return "\n\n".join(blocks)


def changes_as_markdown(changes: Changes) -> str:
    blocks = [f"## {_verdict(changes)}"]
    if not changes.breaking_only:
        blocks.append(f"{headline(changes.summary)}.")
    blocks += [
        _HIDDEN_LITERAL_NOTE if note is _HIDDEN_LITERAL_NOTE else _prose(note) for note in _notes(changes)
    ]
    sections = list(_sections(changes))
    left = _TABLE_BYTES
    for position, (title, columns, rows) in enumerate(sections):
        filled = [index for index in range(len(columns)) if any(row[index] is not None for row in rows)]
        lines = [f"| {' | '.join(columns[index] for index in filled)} |", "|---" * len(filled) + "|"]
        # The first sections matter most, so each may take half of the room that is left.
        kept_for_later = 0 if position == len(sections) - 1 else left // 2
        for row in rows[:_MARKDOWN_ROWS]:
            line = f"| {' | '.join(_cell(row[index]) for index in filled)} |"
            if left - len(line.encode()) < kept_for_later:
                break
            left -= len(line.encode())
            lines.append(line)
        blocks += [f"### {_prose(title)}", "\n".join(lines)]
        if more := len(rows) - (len(lines) - 2):
            blocks.append(f"And {more:,} more, which `--format json` lists.")
    return "\n\n".join(blocks)


def _notes(changes: Changes) -> list[str]:
    modified = (*changes.lists["columns_modified"], *changes.lists["tables_modified"])
    is_hidden = any(item["hidden_literal"] for item in modified)
    return [*changes.notes, *([_HIDDEN_LITERAL_NOTE] if is_hidden else [])]


def _sections(changes: Changes) -> Iterator[_Section]:
    """Yield the sections that have rows: breakages, modifications, what is downstream, and then the rest."""
    lists = changes.lists
    places = ("location", "removed", "used by", "problem")
    modified = ("location", "step", "before", "after", "downstream", "nearest")
    for title, columns, rows in (
        ("Breakages", places, [*map(_place, lists["breakages"])]),
        ("Could not be checked", places, [*map(_place, lists["unchecked"])]),
        (
            "Tags that reach a new table",
            ("tag", "table", "columns", "from"),
            [*map(_tag, lists["tags_reached"])],
        ),
        (
            "Columns modified",
            ("column", *modified),
            [*map(_modified, _widest_first(lists["columns_modified"]))],
        ),
        (
            "Tables with modified filters, joins, grouping or settings",
            ("table", *modified),
            [*map(_modified, _widest_first(lists["tables_modified"]))],
        ),
        (
            "Downstream",
            ("table", "columns", "reads a day", "cost a day", "where"),
            [_downstream(item, changes.unit) for item in lists["downstream"]],
        ),
        (
            "Columns removed",
            ("column", "downstream", "nearest"),
            [(_label(item), *_reach(item)) for item in _widest_first(lists["columns_removed"])],
        ),
        ("Columns added", ("column",), [(_label(item),) for item in lists["columns_added"]]),
    ):
        if rows:
            yield _Section(f"{title} ({len(rows):,})", columns, rows)
    yield from _graph_sections(lists)
    if lists["teams"]:
        yield _Section(teams.TITLE, teams.COLUMNS, teams.team_rows(lists["teams"]))


def _label(item: Json) -> str:
    return column_label(item["table"], item["column"])


def _widest_first(items: list[Json]) -> list[Json]:
    return sorted(items, key=lambda item: -item["downstream_count"])


def _reach(item: Json) -> tuple[int, list[str]]:
    return item["downstream_count"], item["downstream"][:_NAMES_SHOWN]


def _location(item: Json) -> str | None:
    return location(item["source"], item["line"]) if item["source"] else None


def _place(item: Json) -> tuple[Any, ...]:
    reason = f"{item['reason']}, outside the repository" if item["outside"] else item["reason"]
    return _location(item), item["table"] and _label(item), item["reader"], _Words(reason)


def _modified(item: Json) -> tuple[Any, ...]:
    before, after = (
        _Words("not shown") if text is None else text or _Words("none")
        for text in _near_difference(item["before"], item["after"])
    )
    if item["hidden_literal"]:
        after = _Words("only a hidden literal differs")
    elif item["before"] and item["before"] == item["after"]:
        after = _Words("the same text, but what it reads differs")
    step = _Words(item["what"]) if item["what"] in ("type", "settings") else item["step"]
    return _label(item), _location(item), step, before, after, *_reach(item)


def _near_difference(before: str | None, after: str | None) -> tuple[str | None, str | None]:
    """Drop the start that two long texts share, so that their difference is not cut off with their ends."""
    if not (before and after) or before == after or max(len(before), len(after)) <= _LONGEST_NAME:
        return before, after
    shared = sum(takewhile(bool, map(eq, before, after)))
    start = before.rfind(" ", 0, max(0, shared - _CONTEXT_CHARACTERS)) + 1
    return (f"…{before[start:]}", f"…{after[start:]}") if start else (before, after)


def _tag(item: Json) -> tuple[Any, ...]:
    sources = _first_few(item["from"]) or _Words("a table that is left out")
    return item["tag"], item["table"], _first_few(item["columns"]), sources


def _first_few(names: list[str]) -> list[str]:
    more = len(names) - _COLUMNS_SHOWN
    return [*names[:_COLUMNS_SHOWN], _Words(f"and {more:,} more")] if more > 0 else names


def _downstream(item: Json, unit: str | None) -> tuple[Any, ...]:
    columns = _first_few(item["columns"])
    cost = None if item["cost"] is None else _Words(f"{readable_number(item['cost'])} {unit or ''}".strip())
    where = _Words("outside the repository") if item["outside"] else None
    return item["table"], columns or _Words("all"), item["reads"], cost, where


def _graph_sections(lists: Json) -> Iterator[_Section]:
    """Yield the sections on the graph: changed SQL with gaps, removals, additions, and then costs.

    Within a section of removals, those with the most downstream of them come first.
    """
    if gaps := lists["gaps_changed"]:
        yield _Section(
            f"Changed SQL that could not be fully read ({len(gaps):,})",
            ("location", "change", "reason"),
            [(location(gap["source"], gap["line"]), gap["change"], gap["reason"]) for gap in gaps],
        )
    ends = {
        "tables": ("table",),
        "edges": ("upstream", "table"),
        "column_edges": ("upstream", "column", "kind"),
    }
    for how in ("removed", "added"):
        for what, columns in ends.items():
            items = lists[f"{what}_{how}"]
            if how == "removed":
                columns = (*columns, "downstream", "nearest")
                rows = [(*_names(item), *_reach(item)) for item in _widest_first(items)]
            else:
                rows = [_names(item) for item in items]
            if rows:
                yield _Section(f"{what.replace('_', ' ').capitalize()} {how} ({len(rows):,})", columns, rows)
    totals = [
        (label, float(move["before"]), float(move["after"]), float(move["after"] - move["before"]))
        for label in ("total", "unattributed")
        if (move := lists[f"{label}_move"])
    ]
    if totals:
        yield _Section(f"Cost ({lists['old']['unit']} a day)", ("cost", "before", "after", "change"), totals)
    if moves := lists["cost_moves"]:
        yield _Section(
            f"Largest cost moves ({lists['old']['unit']} a day)",
            ("table", "before", "after", "change"),
            [
                (move["table"], float(move["before"]), float(move["after"]), move["after"] - move["before"])
                for move in moves[:_COST_MOVES_SHOWN]
            ],
        )


def _names(item: str | Json) -> tuple[str, ...]:
    if isinstance(item, str):
        return (item,)
    if "kind" not in item:
        return tuple(item[key] for key in ("upstream", "table") if key in item)
    upstream = column_label(item["upstream"], item["upstream_column"])
    return upstream, column_label(item["table"], item["column"]), item["kind"]


def _cell(value: str | float | list[str] | None) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, _Words):
        return _prose(value)
    if isinstance(value, str):
        return _code(value)
    return readable_number(value) if isinstance(value, float) else f"{value:,}"


def _shortened(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…"


def _code(name: str) -> str:
    """Format a name as Markdown inline code, so that it cannot become markup, a link or an @mention.

    A pipe is escaped, because it would end the table cell even inside code.
    """
    # Parsers disagree on a backslash before an escaped pipe, so a space separates the two.
    text = _shortened(name).replace("\\|", "\\ |").replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _prose(text: str) -> str:
    """Make a title or a note safe for Markdown, by formatting it as code if it has special characters.

    Such text may include a unit's name, which comes from the user's data.
    """
    text = _shortened(text)
    return text if re.fullmatch(r"(?:[^\W_]|[ (),]|[.:](?: |$)|(?<=\d)\.(?=\d))*", text) else _code(text)
