"""The `impact` and `costs` commands, which print their results in the terminal."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from lineage_report.cli.progress import showing_progress
from lineage_report.cli.shared import takes_options
from lineage_report.cli.summary import print_note, print_summary
from lineage_report.errors import UsageError
from lineage_report.options import Options
from lineage_report.report import formats
from lineage_report.wording import column_label

if TYPE_CHECKING:
    import duckdb

    from lineage_report.lineage import Lineage

Format = Annotated[
    Literal["table", "json", "csv", "mermaid"], typer.Option("--format", help="How to print it.")
]

Record = dict[str, Any]
# The table, and the column if any, whose impact is listed.
Origin = tuple[str, str | None]

TOP_IN_A_TABLE = 20


@takes_options()
def impact(
    options: Options,
    table: Annotated[
        str | None,
        typer.Argument(
            metavar="TABLE[.COLUMN]", help="Its full name, or the last parts of it. Not with --tag."
        ),
    ] = None,
    tag: Annotated[
        str | None,
        typer.Option("--tag", metavar="TAG", help="List everywhere that this tag has reached, or may have."),
    ] = None,
    upstream: Annotated[
        bool, typer.Option("--upstream", help="List its sources instead, and how a column is computed.")
    ] = False,
    depth: Annotated[int | None, typer.Option(metavar="N", help="Go at most this many edges away.")] = None,
    form: Format = "table",
) -> None:
    """List everything downstream of a table or a column: what breaks if it changes.

    \b
    Examples:
      lineage-report impact core.sales --sample --days 7
      lineage-report impact dbo.orders.total etl/ --dialect tsql
      lineage-report impact --tag pii --sample --days 7
    """
    if tag is not None:
        if upstream or depth is not None:
            raise UsageError("--tag lists all that is downstream of a tag. Leave out --upstream and --depth.")
        from lineage_report.cli.tag_impact import print_tag_impact

        lineage = _read(options)
        _print_teams(lineage.questions.teams_of(print_tag_impact(lineage, tag, form)), form)
        return
    if table is None:
        raise UsageError("Name a TABLE or a TABLE.COLUMN, or give --tag TAG.")
    lineage = _read(options)
    answer = lineage.questions.impact(table, upstream=upstream, depth=depth)
    records = _print(lineage, answer, form, lineage.questions.find(table))
    _print_teams(lineage.questions.teams(records), form)


@takes_options()
def costs(
    options: Options,
    by: Annotated[
        Literal["cost", "cumulative", "saving", "allocated"], typer.Option(help="The figure to rank by.")
    ] = "cost",
    group_by: Annotated[
        Literal["owner", "schema"] | None,
        typer.Option(help="Add up own and allocated cost for each owner or schema."),
    ] = None,
    unread: Annotated[
        bool, typer.Option("--unread", help="Only tables with no reads in the window.")
    ] = False,
    unowned: Annotated[bool, typer.Option("--unowned", help="Only tables with no owner.")] = False,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"How many. Default: {TOP_IN_A_TABLE}, or all in JSON and CSV."),
    ] = None,
    form: Format = "table",
) -> None:
    """Rank tables by their cost per day.

    \b
    Examples:
      lineage-report costs --sample --days 7 --unread --by saving
      lineage-report costs --sample --days 7 --group-by owner
    """
    if group_by and unowned:
        raise UsageError("--unowned lists tables. Leave out --group-by.")
    if group_by:
        _print_groups(options, group_by, by, unread, top, form)
        return
    lineage = _read(options)
    answer = lineage.questions.costs(by=by, unread=unread, top=top, unowned=unowned)
    count = len(answer)
    is_cut = top is None and form in ("table", "mermaid") and count > TOP_IN_A_TABLE
    if is_cut:
        answer = answer.limit(TOP_IN_A_TABLE)
    _print(lineage, answer, form)
    if is_cut:
        print_note(f"These are the top {TOP_IN_A_TABLE} of {count:,} tables. --top N shows more.")
    if unread or by == "saving":
        _warn_of_readers(lineage, answer)


def _print_groups(options: Options, group_by: str, by: str, unread: bool, top: int | None, form: str) -> None:
    from lineage_report.report.group_formats import flows_mermaid, groups_table

    if unread and form == "mermaid":
        raise UsageError(
            "The diagram of --group-by shows all cost. Leave out --unread, or use another format."
        )
    lineage = _read(options)
    about, questions = lineage.about, lineage.questions
    if form == "mermaid":
        names, flows = questions.cost_flows(
            about, group_by, by=by, top=TOP_IN_A_TABLE if top is None else top
        )
        print_summary(lineage)
        typer.echo(flows_mermaid(names, flows, about["unit"]))
        return
    answer = questions.grouped_costs(about, group_by, by=by, unread=unread, top=top)
    if form == "table":
        print_summary(lineage)
        typer.echo(groups_table(answer.columns, answer.fetchall()))
    else:
        _print(lineage, answer, form)
    if unread:
        _warn_of_readers(lineage, questions.costs(by="cost", unread=True, top=None))


def _read(options: Options) -> "Lineage":
    with showing_progress():
        from lineage_report.lineage import Lineage

        return Lineage(options)


def _print(
    lineage: "Lineage", answer: "duckdb.DuckDBPyRelation", form: str, origin: Origin | None = None
) -> list[Record]:
    """Print the summary and the answer, and return the answer's rows."""
    rows = answer.fetchall()
    records = [dict(zip(answer.columns, row, strict=True)) for row in rows]
    print_summary(lineage)
    if form in ("json", "csv"):
        typer.echo(formats.as_data(form, answer.columns, rows))
    elif form == "mermaid":
        listed = [(each["table_name"], each.get("column_name")) for each in records if not each.get("use")]
        names, edges = lineage.questions.diagram([origin, *listed] if origin else listed)
        uses = [(name, f"{use} - {at}") for name, use, at, *_ in _uses(records)]
        typer.echo(formats.as_mermaid(names, edges, uses))
    else:
        _print_tables(answer.columns, records, origin)
    return records


def _print_tables(columns: list[str], records: list[Record], origin: Origin | None) -> None:
    from lineage_report.analysis.questions import USE_COLUMNS
    from lineage_report.report.explanation_text import explanation_text

    reached, uses = [record for record in records if not record.get("use")], _uses(records)
    columns = [name for name in columns if name not in (*USE_COLUMNS, "hops")]
    if reached:
        # A row with an empty column name is about which rows the table has.
        shown = (record | {"column_name": record.get("column_name") or "(rows)"} for record in reached)
        typer.echo(formats.as_table(columns, [[record[name] for name in columns] for record in shown]))
    elif not uses:
        typer.echo("Nothing was found in these sources.")
    if origin and (hops := [hop for record in reached for hop in record.get("hops", ())]):
        typer.echo(explanation_text(column_label(*origin), hops), nl=False)
    if uses:
        table = formats.as_table(("name", "use", "location", "used by", "reason"), uses)
        typer.echo(("\n" if reached else "") + f"Uses and gaps ({len(uses):,})\n{table}")


def _uses(records: list[Record]) -> list[tuple[str, str, str, str | None, str | None]]:
    return [
        (
            column_label(record["table_name"], record.get("column_name")),
            record["use"],
            formats.location(record["source"], record["line"]),
            record["routine"],
            record["reason"],
        )
        for record in records
        if record.get("use")
    ]


def _print_teams(teams: list[dict[str, Any]], form: str) -> None:
    from lineage_report.report.teams import teams_as_table

    if teams and form == "mermaid":
        # Mermaid would run `%%{...}%%` as a directive, even inside a comment.
        typer.echo(
            "\n".join(f"  %% {line.replace('%', '#37;')}" for line in teams_as_table(teams).split("\n"))
        )
    elif teams:
        # Programs read JSON and CSV as one list of rows, so there the owner is only the last column.
        typer.echo(f"\n{teams_as_table(teams)}", err=form != "table")


def _warn_of_readers(lineage: "Lineage", answer: "duckdb.DuckDBPyRelation") -> None:
    """Print a note for each statement that may read a table that the result shows as unread."""
    unread = [name for (name,) in answer.filter("unread").select("table_name").fetchall()]
    for table, source, line in lineage.questions.possible_readers(unread) if unread else ():
        print_note(f"{formats.location(source, line)} may read {table or 'any table, as it has a gap'}")
