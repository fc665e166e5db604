"""Writes how a column is computed as text for the terminal."""

from collections import defaultdict
from collections.abc import Iterator

from lineage_report.analysis.explanation import Hop, Step
from lineage_report.report.formats import location, printable

_WHY_WITHHELD = {
    "not selected": "its SQL may name a table that is left out",
    "not redactable": "its SQL cannot be redacted safely",
    "not in source": "the source has no SQL for it",
    "not in history": "the history file did not keep its SQL",
    "not in report": "the older report did not keep its SQL",
}


def explanation_text(origin: str, hops: list[Hop]) -> str:
    """Describe the hops through which the value of the column `origin` flows, if there are any."""
    feeding: dict[str, list[Hop]] = defaultdict(list)
    for hop in hops:
        if hop["kind"] == "direct":
            feeding[f"{hop['table_name']}.{hop['column_name']}"].append(hop)
    lines: list[str] = []
    columns, seen = [origin], {origin}
    # The list grows while it is read, so nearer columns come first.
    for column in columns:
        if feeding[column]:
            lines += ["", column, *_ways(feeding[column])]
        for upstream in map(_upstream, feeding[column]):
            if upstream not in seen:
                seen.add(upstream)
                columns.append(upstream)
    return "".join(f"{printable(line)}\n" for line in ["", "How it is computed", *lines]) if lines else ""


def _ways(hops: list[Hop]) -> Iterator[str]:
    """Describe each statement or branch that fills one column, once however many columns it reads."""
    ways: dict[tuple[str, int, str, str], list[Hop]] = defaultdict(list)
    for hop in hops:
        ways[hop["source"] or "", hop["line"] or 0, hop["transform"] or "", hop["expression"] or ""].append(
            hop
        )
    for (source, line, transform, expression), alike in sorted(ways.items()):
        first = alike[0]
        where = ", in ".join(filter(None, [location(source, line), first["routine"]]))
        upstreams = ", ".join(dict.fromkeys(map(_upstream, alike)))
        yield f"  {transform or 'filled'} from {upstreams}"
        if where:
            yield f"    at {where}"
        # A step that several hops share goes where it comes last, which is after all of its inputs.
        backwards = (_step(step, source) for hop in reversed(alike) for step in reversed(hop["steps"]))
        steps = list(dict.fromkeys(backwards))
        yield from (f"    {number}. {step}" for number, step in enumerate(reversed(steps), 1))
        if expression and not steps:
            yield f"    = {_one_line(expression)}"
        elif first["expression"] is None and not steps:
            yield f"    The expression is not shown: {_WHY_WITHHELD.get(first['withheld'], 'it is unknown')}."


def _step(step: Step, hop_source: str) -> str:
    place = " ".join(filter(None, ["CTE" if step["kind"] == "cte" else step["kind"], step["name"]]))
    expression = (
        "(cannot be redacted safely)" if step["expression"] is None else _one_line(step["expression"])
    )
    value = " = ".join(filter(None, [step["column_name"], expression]))
    if step["source"] != hop_source:
        return f"{place}: {value}  ({location(step['source'], step['line'])})"
    return f"{place}: {value}" + (f"  (line {step['line']})" if step["line"] else "")


def _upstream(hop: Hop) -> str:
    return f"{hop['upstream']}.{hop['upstream_column']}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
