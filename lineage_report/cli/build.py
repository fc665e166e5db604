"""The `build` and `export` commands, which write the report as an HTML page or as CSV files."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from lineage_report.cli.progress import showing_progress
from lineage_report.cli.shared import refuse_to_overwrite_history, takes_options
from lineage_report.cli.summary import print_note, print_summary
from lineage_report.errors import UsageError
from lineage_report.options import Options


@takes_options()
def build(
    options: Options,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The page to write. Default: table_lineage.html."
        ),
    ] = None,
    open_page: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
    compare: Annotated[
        Path | None,
        typer.Option(metavar="OLD", help="Show what changed since this report, which may be the output."),
    ] = None,
    empty: Annotated[
        bool, typer.Option("--empty", help="Write the viewer alone, which asks for the two CSV files.")
    ] = False,
) -> None:
    """Build the report: one self-contained HTML page.

    \b
    All the sources that you give combine into one graph:
      Code   a repository or a folder: SQL, dbt, Dataform, SQLMesh, Python,
             notebooks and shell scripts
      Files  job histories, saved query results, server logs, tables of statements,
             exports of Snowflake, BigQuery, Redshift and Databricks, dbt's
             target/, OpenLineage events, metadata.json and built reports
      URLs   snowflake:// bigquery:// clickzetta:// databricks:// sc:// spark://
             postgresql:// mysql:// mssql:// oracle:// sqlite:// duckdb://

    \b
    Examples:
      lineage-report build job_history.csv --days 7
      lineage-report build etl/ postgresql://reader@localhost/shop
      lineage-report build clickzetta://prod --days 7 --select 'prod.ads.*' -o ads.html
    """
    output = output or Path(options.output or "table_lineage.html")
    refuse_to_overwrite_history(output)
    if empty and compare:
        raise UsageError("--empty writes no data, so there is nothing to --compare. Leave one of them out.")
    if empty:
        _write_empty_viewer(output, options)
    else:
        with showing_progress():
            from lineage_report.analysis.snapshot import read_snapshot
            from lineage_report.lineage import Lineage

            # The first of a series of runs has no earlier output.
            first_run = compare is not None and not compare.exists() and compare.resolve() == output.resolve()
            # Read the old report first, so that a wrong file fails before the warehouse is queried.
            old = read_snapshot(compare) if compare and not first_run else None
            lineage = Lineage(options)
            if old:
                lineage.compare(old)
            lineage.write_html(output)
        print_summary(lineage, output)
        if first_run:
            print_note("There was no earlier report to compare with.")
    if open_page:
        import webbrowser

        webbrowser.open(output.resolve().as_uri())


def _write_empty_viewer(output: Path, options: Options) -> None:
    from lineage_report.report.atomic import write_text
    from lineage_report.report.html import render_page
    from lineage_report.sources.locate import locate_files

    files = [path for path, _ in locate_files(source for source in options.sources if "://" not in source)]
    write_text(output, render_page(None), filter(None, [*files, options.config]))
    typer.echo(f"Output  {output} (the viewer, with no data)", err=True)


@takes_options()
def export(
    options: Options,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write into.")],
    openlineage: Annotated[
        bool, typer.Option("--openlineage", help="Also write the graph as OpenLineage events.")
    ] = False,
) -> None:
    """Write the edges, costs and tables as CSV files.

    \b
    Example:
      lineage-report export job_history.csv --days 7 --out lineage/
    """
    with showing_progress():
        from lineage_report.lineage import Lineage

        lineage = Lineage(replace(options, output=str(out)))
        paths = lineage.export(out, openlineage=openlineage)
    print_summary(lineage, f"{out} ({', '.join(path.name for path in paths)})")
