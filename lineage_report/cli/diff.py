"""The `diff` command, which compares two reports or sources."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lineage_report.cli.progress import showing_progress
from lineage_report.cli.shared import takes_options
from lineage_report.options import Options, home_expanded

if TYPE_CHECKING:
    from lineage_report.analysis.snapshot import Snapshot


@takes_options(
    "days",
    "until",
    "timezone",
    "encoding",
    "select",
    "exclude",
    "dialect",
    "vars",
    "database",
    "schema",
    "config",
)
def diff(
    options: Options,
    old: Annotated[str, typer.Argument(metavar="OLD", help="A built report, or any other source.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The report or source to compare with it.")],
    form: Annotated[
        Literal["table", "json", "markdown"], typer.Option("--format", help="How to print it.")
    ] = "table",
    exit_code: Annotated[
        bool,
        typer.Option(
            "--exit-code", help="Exit with 1 if a table, an edge, a column edge or SQL with a gap differs."
        ),
    ] = False,
) -> None:
    """List what came, what went, what lay downstream of it, and the largest cost moves.

    \b
    Examples:
      lineage-report diff yesterday.html today.html
      lineage-report diff main/etl/ etl/ --format markdown --exit-code
    """
    with showing_progress():
        from lineage_report.analysis.changes import select_and_compare
        from lineage_report.report import change_formats

        changes = select_and_compare(_read(old, options), _read(new, options), options)
    formats = {
        "table": change_formats.changes_as_table,
        "json": change_formats.changes_as_json,
        "markdown": change_formats.changes_as_markdown,
    }
    typer.echo(formats[form](changes))
    if exit_code and changes.may_differ:
        raise typer.Exit(1)


def _read(source: str, options: Options) -> "Snapshot":
    from lineage_report.analysis.snapshot import read_snapshot
    from lineage_report.lineage import Lineage
    from lineage_report.sources.kinds import REPORT, has_suffix

    path = home_expanded(source)
    if has_suffix(path, REPORT.suffixes) and path.is_file():
        return read_snapshot(path)
    # A configured history file would add the same days to both sides.
    alone = replace(options, sources=(source,), sample=False, history=None, select=(), exclude=())
    return Lineage(alone).snapshot()
