"""The `query` command, which prints a warehouse query for the user to run by hand."""

from datetime import timedelta
from typing import Annotated, Literal

import typer

from lineage_report.cli.shared import takes_options
from lineage_report.errors import UsageError
from lineage_report.options import Options
from lineage_report.window import last_hour, now

_SAVE = {
    "clickzetta": "To run it and save the whole result:\n  cz-cli sql -f {name}.sql --no-limit --no-truncate "
    "--set cz.sql.timezone=UTC --format csv > {name}.csv",
    "databricks": "Run it in the SQL editor, and download all rows as {name}.csv.",
    "snowflake": "Run it in a worksheet, and download the result as CSV. That one file is the whole source.",
    "bigquery": "To run it and save the whole result, which is the whole source:\n  bq --quiet --format=csv "
    "query --use_legacy_sql=false --max_rows=100000000 < jobs.sql > jobs.csv",
}


@takes_options("days", "until", "timezone", "database", "schema", "with_users", "config")
def query(
    options: Options,
    name: Annotated[
        Literal["table_relation", "table_cost"] | None,
        typer.Argument(
            help="The query to print. Snowflake and BigQuery have one query, which serves for both."
        ),
    ] = None,
    engine: Annotated[
        Literal["clickzetta", "databricks", "snowflake", "bigquery"],
        typer.Option(help="The warehouse that will run it."),
    ] = "clickzetta",
    scope: Annotated[
        Literal["workspace", "instance"], typer.Option(help="Whose jobs it reads, in ClickZetta.")
    ] = "workspace",
    region: Annotated[
        str, typer.Option(metavar="NAME", help="The location of the jobs, in BigQuery.")
    ] = "us",
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="VIEW", help="Do not read this view of Snowflake's or BigQuery's. Repeatable."),
    ] = None,
) -> None:
    """Print a read-only query to run by hand. Its saved result is a source for `build`.

    \b
    Examples:
      lineage-report query --engine snowflake --days 7 > jobs.sql
      lineage-report query table_cost --days 7 > table_cost.sql
    """
    from lineage_report.sources import clickzetta
    from lineage_report.sources.bigquery import by_hand as bigquery
    from lineage_report.sources.databricks import feed as databricks
    from lineage_report.sources.snowflake import by_hand as snowflake

    left_out = {view.lower() for view in without or ()}
    optional = {"snowflake": snowflake.OPTIONAL, "bigquery": bigquery.OPTIONAL}.get(engine, ())
    if unknown := left_out.difference(optional):
        raise UsageError(
            f"The query for {engine} cannot do without {min(unknown)}. "
            f"--without takes: {', '.join(optional) or 'nothing'}."
        )
    lag = snowflake.LAG if engine == "snowflake" else timedelta()
    span = options.span_ending(options.until or last_hour(now() - lag))
    if engine == "snowflake":
        sql = snowflake.query(span, left_out, with_users=options.with_users)
    elif engine == "bigquery":
        sql = bigquery.query(span, left_out, region, with_users=options.with_users)
    elif name is None:
        raise UsageError(f"Name the query to print for {engine}: table_relation or table_cost.")
    elif engine == "databricks":
        warehouse = databricks.engine(databricks.SYSTEM_TABLES.keys() - {"column_rows"})
        sql = warehouse.by_hand_query(name, span, options.naming)
    else:
        sql = clickzetta.engine(instance_wide=scope == "instance").by_hand_query(name, span, options.naming)
    typer.echo(sql)
    typer.echo(f"This covers {span.start} to {span.end} UTC. {_SAVE[engine].format(name=name)}", err=True)
