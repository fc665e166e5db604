"""The `diff` command, which compares two reports or sources."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lineage_report.cli.progress import showing_progress
from lineage_report.cli.shared import takes_options
from lineage_report.errors import UsageError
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
    "keep_literals",
    "database",
    "schema",
    "config",
)
def diff(
    options: Options,
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="OLD NEW | --base REV [SOURCE]...",
            help="Two built reports or other sources. With --base, the sources in the working tree.",
        ),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REV", help="Compare the sources with this git revision of them.")
    ] = None,
    with_sources: Annotated[
        list[str] | None,
        typer.Option(
            "--with",
            metavar="SOURCE",
            help="Add what production knows, such as last night's report: readers and cost. Repeatable.",
        ),
    ] = None,
    breaking: Annotated[bool, typer.Option("--breaking", help="Show only the breakages.")] = False,
    form: Annotated[
        Literal["table", "json", "markdown"], typer.Option("--format", help="How to print it.")
    ] = "table",
    exit_code: Annotated[
        bool,
        typer.Option("--exit-code", help="Exit with 1 if a change is shown. Cost moves alone give 0."),
    ] = False,
) -> None:
    """List what a change adds, removes and modifies, what it breaks, and what lies downstream.

    \b
    Examples:
      lineage-report diff yesterday.html today.html
      lineage-report diff --base origin/main . --breaking --exit-code
      lineage-report diff --base origin/main . --with lineage.html --format markdown
    """
    sources = sources or []
    if base is None and len(sources) != 2:
        raise UsageError(
            "Give two sources, OLD and NEW, or compare with a git revision: --base REV [SOURCE]..."
        )
    options = replace(options, checks_dbt_catalog=True)
    with showing_progress():
        from lineage_report.analysis.changes import select_and_compare
        from lineage_report.report import change_formats

        if base is None:
            old, new = _read(sources[:1], options), _read(sources[1:], options)
        else:
            from lineage_report.revisions import read_both

            old, new = read_both(base, replace(options, sources=tuple(sources) or options.sources))
        production = _read(with_sources, options) if with_sources else None
        changes = select_and_compare(old, new, options, production)
    if breaking:
        changes = changes.only_breakages()
    formats = {
        "table": change_formats.changes_as_table,
        "json": change_formats.changes_as_json,
        "markdown": change_formats.changes_as_markdown,
    }
    typer.echo(formats[form](changes))
    if exit_code and changes.may_differ:
        raise typer.Exit(1)


def _read(sources: Sequence[str], options: Options) -> "Snapshot":
    from lineage_report.analysis.snapshot import read_snapshot
    from lineage_report.lineage import Lineage
    from lineage_report.sources.kinds import REPORT, has_suffix

    path = home_expanded(sources[0])
    if len(sources) == 1 and has_suffix(path, REPORT.suffixes) and path.is_file():
        return read_snapshot(path)
    return Lineage(options.for_one_side(sources)).snapshot()
