"""The command line. Commands import the library when they run, so that `--help` is quick."""

import gc
import os
from typing import Annotated

import typer

from lineage_report import __version__
from lineage_report.cli.answers import costs, impact
from lineage_report.cli.build import build, export
from lineage_report.cli.diff import diff
from lineage_report.cli.errors import reporting_errors
from lineage_report.cli.health import health
from lineage_report.cli.init import init
from lineage_report.cli.metadata import metadata
from lineage_report.cli.parse import parse
from lineage_report.cli.publish import publish
from lineage_report.cli.query import query

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (build, export, impact, costs, health, diff, query, parse, metadata, publish, init):
    # Without `short_help`, the list of commands cuts each description off at the end of its first line.
    app.command(short_help=(command.__doc__ or "").partition("\n")[0])(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"lineage-report {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Turn job history, SQL and metadata into one page: where data comes from and goes, and its cost.

    \b
    Example:
      lineage-report build --sample --days 7 --open
    """


def main() -> None:
    # Collect garbage less often: a run builds large structures and frees few of them.
    gc.set_threshold(200_000)
    # Use one OpenBLAS thread. Nothing here multiplies matrices, and its idle threads would waste CPU time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with reporting_errors():
            app(prog_name="lineage-report")
    finally:
        # Skips the garbage collection at exit, which takes a tenth of a second.
        gc.freeze()
