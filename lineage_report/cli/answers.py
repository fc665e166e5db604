"""`impact` and `costs`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lineage_report.cli.progress import showing_progress
from lineage_report.cli.shared import takes_options
from lineage_report.cli.summary import print_summary
from lineage_report.options import Options

if TYPE_CHECKING:
    import duckdb

    from lineage_report.lineage import Lineage

Format = Annotated[
    Literal["table", "json", "csv", "mermaid"], typer.Option("--format", help="How to print it.")
]

TOP_IN_A_TABLE = 20


@takes_options()
def impact(
    options: Options,
    table: Annotated[
        str, typer.Argument(metavar="TABLE[.COLUMN]", help="Its full name, or enough of its end.")
    ],
    upstream: Annotated[bool, typer.Option("--upstream", help="List what feeds it instead.")] = False,
    depth: Annotated[int | None, typer.Option(metavar="N", help="Go at most this many edges away.")] = None,
    form: Format = "table",
) -> None:
    """List everything downstream of a table or a column: what breaks if it changes.

    \b
    Examples:
      lineage-report impact core.sales --sample --days 7
      lineage-report impact dbo.orders.total etl/ --dialect tsql
    """
    lineage = _read(options)
    answer = lineage.questions.impact(table, upstream=upstream, depth=depth)
    _print(lineage, answer, form, lineage.questions.find(table))


@takes_options()
def costs(
    options: Options,
    by: Annotated[
        Literal["cost", "cumulative", "saving"], typer.Option(help="The figure to rank by.")
    ] = "cost",
    unread: Annotated[
        bool, typer.Option("--unread", help="Only tables with no reads in the window.")
    ] = False,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"How many. Default: {TOP_IN_A_TABLE}, or all in JSON and CSV."),
    ] = None,
    form: Format = "table",
) -> None:
    """Rank tables by their cost per day.

    \b
    Example:
      lineage-report costs --sample --days 7 --unread --by saving
    """
    if top is None and form in ("table", "mermaid"):
        top = TOP_IN_A_TABLE
    lineage = _read(options)
    _print(lineage, lineage.questions.costs(by=by, unread=unread, top=top), form)


def _read(options: Options) -> "Lineage":
    with showing_progress():
        from lineage_report.lineage import Lineage

        return Lineage(options)


def _print(
    lineage: "Lineage",
    answer: "duckdb.DuckDBPyRelation",
    form: str,
    origin: tuple[str, str | None] | None = None,
) -> None:
    from lineage_report.report import formats

    rows = answer.fetchall()
    print_summary(lineage)
    if form == "mermaid":
        listed = [(row[0], row[1] if "column_name" in answer.columns else None) for row in rows]
        typer.echo(formats.as_mermaid(*lineage.questions.diagram([origin, *listed] if origin else listed)))
    else:
        write = {"table": formats.as_table, "json": formats.as_json, "csv": formats.as_csv}[form]
        typer.echo(write(answer.columns, rows))
