"""The few lines that a command prints about what it read."""

from typing import TYPE_CHECKING, Any

import typer

from lineage_report.report.formats import printable, readable_number
from lineage_report.wording import counted

if TYPE_CHECKING:
    from lineage_report.lineage import Lineage


def print_summary(lineage: "Lineage", output: object = None) -> None:
    from lineage_report.report.findings import health_summary

    about = lineage.about
    lines = [
        ("Window", _window(lineage)),
        ("Scope", about["scope"] + (" (sample data)" if about["sample"] else "")),
        ("Jobs", _jobs(about)),
        ("Graph", f"{counted(lineage.table_count, 'table')}, {counted(lineage.edge_count, 'edge')}"),
        ("SQL", _sql(about["sql"])),
        ("Warning", (about["sql"] or {}).get("warning")),
        ("Cost", _cost(about)),
        ("Health", health_summary(about["health"])),
        ("Changes", _changes(lineage)),
        *(("Found", _finding(finding)) for finding in about.get("findings", [])),
        *(("Note", note) for note in (*about["notes"], *lineage.warnings)),
        *(("Note", note) for note in (lineage.changes.notes if lineage.changes else ())),
        ("Output", output),
    ]
    typer.echo("\n".join(_line(label, text) for label, text in lines if text), err=True)


def print_note(note: str) -> None:
    typer.echo(_line("Note", note), err=True)


def _line(label: str, text: object) -> str:
    return f"{label:<7} {printable(str(text))}"


def _window(lineage: "Lineage") -> str:
    window = lineage.window
    if window.days is None:
        return f"{window} (the sources have no dates)"
    # Someone who gives a month's export may not expect a report of its last day.
    if lineage.has_default_window:
        return f"{window}. One day is the default: use --days to cover more."
    return str(window)


def _finding(finding: dict[str, Any]) -> str:
    name = ".".join(filter(None, (finding["table"], finding["column"])))
    sentence = f"{name} {finding['detail']}".strip()
    # For the other kinds, the lines "Health" and "Changes" already have the counts.
    totals = f" ({finding['summary']})" if finding["kind"] in ("rises", "unread", "overbuilt") else ""
    return f"{finding['title']}{totals}: {sentence}."


def _sql(counts: dict[str, int] | None) -> str | None:
    nouns = {"statements": "statement", "column_edges": "column edge", "gaps": "gap"}
    return ", ".join(counted(counts[key], noun) for key, noun in nouns.items()) if counts else None


def _changes(lineage: "Lineage") -> str | None:
    if lineage.changes is None:
        return None
    about, changes = lineage.about, lineage.changes.summary
    from lineage_report.report.change_formats import headline

    before = changes["cost_before"]
    cost = "" if before is None else f"; the cost was {readable_number(before)} {about['unit']} a day"
    if move := lineage.changes.lists["unattributed_move"]:
        then, now = (readable_number(move[key]) for key in ("before", "after"))
        cost += f"; unattributed cost went from {then} to {now}" if then != now else ""
    return f"{headline(changes)} since {changes['since']}{cost}"


def _jobs(about: dict[str, Any]) -> str | None:
    jobs, history = about["jobs"], about["history"]
    if jobs is None:
        return None
    if jobs["total"]:
        unpriced = f", {jobs['unpriced']:,} with no cost" if jobs.get("unpriced") else ""
        return f"{jobs['total']:,} ({jobs['failed']:,} failed or cancelled{unpriced})"
    if history:
        return f"No jobs in the window. The history covers {history['oldest']} to {history['newest']}."
    return "No jobs in the window. The history is empty."


def _cost(about: dict[str, Any]) -> str:
    cost, unit, price = about["cost"], about["unit"], about["price"]
    if unit is None:
        return "not in the sources"
    labels = {
        "dml": "DML",
        "query": "queries",
        "unattributed": "unattributed",
        "not_selected": "not selected",
    }
    if cost["total"] is None:
        amount, detail = cost["dml"], "DML only"
    else:
        amount = cost["total"]
        detail = ", ".join(
            f"{label} {readable_number(cost[key])}" for key, label in labels.items() if cost[key]
        )
    money = f", about {readable_number(amount * price['amount'])} {price['currency']}" if price else ""
    bound = "at least " if ("dml" if cost["total"] is None else "total") in about["partial_costs"] else ""
    return f"{bound}{readable_number(amount)} {unit} a day{money}" + (f" ({detail})" if detail else "")
