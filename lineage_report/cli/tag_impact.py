"""Prints the result of `impact --tag`."""

from typing import TYPE_CHECKING, Any

import typer

from lineage_report.cli.summary import print_note, print_summary
from lineage_report.report import formats
from lineage_report.wording import column_label

if TYPE_CHECKING:
    from lineage_report.lineage import Lineage

Record = dict[str, Any]

_EXPORT_KINDS = ("path", "kafka", "volume")


def print_tag_impact(lineage: "Lineage", tag: str, form: str) -> list[str]:
    """Return the tables that the tag has reached, or may have."""
    answer = lineage.questions.tag_impact(tag)
    rows = answer.fetchall()
    records = [dict(zip(answer.columns, row, strict=True)) for row in rows]
    print_summary(lineage)
    if form in ("json", "csv"):
        typer.echo(formats.as_data(form, answer.columns, rows))
    else:
        typer.echo(_as_mermaid(records) if form == "mermaid" else _as_tables(records))
    if similar := lineage.questions.similar_tags(tag):
        print_note(f"Tags with a similar name are not listed: {', '.join(similar)}.")
    if lineage.about["selected"]:
        print_note("Tables that are left out are not listed, and the tag may reach them.")
    return [each["table_name"] for each in records if each["reach"] in ("tagged", "inherited", "possible")]


def _name(record: Record, table: str = "table_name", column: str = "column_name") -> str | None:
    return None if record[table] is None else column_label(record[table], record[column])


def _upstream(record: Record) -> str | None:
    return _name(record, "upstream", "upstream_column")


def _location(record: Record) -> str | None:
    return formats.location(record["source"], record["line"]) if record["source"] else None


def _as_tables(records: list[Record]) -> str:
    def having(*reaches: str) -> list[Record]:
        return [record for record in records if record["reach"] in reaches]

    def described(chosen: list[Record]) -> list[tuple[object, ...]]:
        return [(_name(each), each["kind"], each["tag"], _upstream(each), each["reason"]) for each in chosen]

    inherited = having("inherited")
    columns = ("name", "kind", "tag", "from", "reason")
    gaps = [(_location(each), _name(each) or "any table", each["reason"]) for each in having("gap")]
    sections = (
        ("Tagged", columns, described(having("tagged"))),
        ("Reached", columns, described([each for each in inherited if each["kind"] not in _EXPORT_KINDS])),
        (
            "Reached in paths, topics and volumes",
            columns,
            described([each for each in inherited if each["kind"] in _EXPORT_KINDS]),
        ),
        ("Masked", columns, described(having("masked"))),
        ("May have reached", columns, described(having("possible"))),
        ("Gaps behind which it may have gone further", ("location", "may read", "reason"), gaps),
    )
    blocks = [
        f"{title} ({len(rows):,})\n{formats.as_table(names, rows)}" for title, names, rows in sections if rows
    ]
    return "\n\n".join(blocks) or "The tag reaches none of the selected tables."


def _as_mermaid(records: list[Record]) -> str:
    """Draw what is certain with solid arrows, and what is possible with dotted ones."""
    names: list[str] = []
    solid: list[tuple[str, str]] = []
    dotted: list[tuple[str, str]] = []
    for record in records:
        name, upstream = _name(record), _upstream(record)
        if record["reach"] == "gap":
            name, upstream = f"gap - {_location(record) or record['reason']}", name
        elif record["reach"] == "masked":
            name = f"{name} - masked"
        names += [each for each in (upstream, name) if each]
        if upstream and name:
            (solid if record["reach"] == "inherited" else dotted).append((upstream, name))
    return formats.as_mermaid(names, list(dict.fromkeys(solid)), list(dict.fromkeys(dotted)))
