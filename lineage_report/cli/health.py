"""The `health` command, which lists the tables that are failing, late or stale."""

from dataclasses import replace
from typing import Annotated, Literal

import typer

from lineage_report.cli.progress import showing_progress
from lineage_report.cli.shared import takes_options
from lineage_report.cli.summary import print_summary
from lineage_report.errors import LineageError
from lineage_report.options import Options

_NAMES_SHOWN = 5
_CANNOT_TELL = (
    "The sources cannot tell the health of any table. That needs jobs with their start times, such as a job "
    "history, or dbt's run_results.json."
)


@takes_options()
def health(
    options: Options,
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit with 1 if any table is failing, late or stale.")
    ] = False,
    form: Annotated[
        Literal["table", "json", "csv"], typer.Option("--format", help="How to print it.")
    ] = "table",
) -> None:
    """List the tables that are failing, late or stale, root causes first.

    \b
    Examples:
      lineage-report health --sample
      lineage-report health job_history.csv --exit-code
    """
    with showing_progress():
        from lineage_report.lineage import Lineage
        from lineage_report.report import formats

        lineage = Lineage(replace(options, asks_for_health=True))
    answer = lineage.unhealthy()
    rows, counts = answer.fetchall(), lineage.about["health"]
    undecided = lineage.undecided()
    print_summary(lineage)
    if exit_code and not counts:
        # A check that can see nothing must not pass.
        raise LineageError(_CANNOT_TELL)
    if form != "table":
        typer.echo(formats.as_data(form, answer.columns, rows))
    elif rows:
        typer.echo(formats.as_table(answer.columns, rows))
    elif counts:
        typer.echo(f"No table is {'known to be ' if undecided else ''}failing, late or stale.")
    if undecided:
        names = ", ".join(undecided[:_NAMES_SHOWN]) + (", ..." if len(undecided) > _NAMES_SHOWN else "")
        typer.echo(
            f"Tables with an unknown status: {len(undecided):,} ({names}). Each skipped a run at a time that "
            "may be a weekend or a holiday, or that the sources do not cover.",
            err=True,
        )
    elif not counts:
        typer.echo(_CANNOT_TELL, err=True)
    if exit_code and rows:
        raise typer.Exit(1)
