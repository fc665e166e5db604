"""Reads a job history from a Spark table or from files. Spark runs the queries and returns only results."""

from pathlib import Path
from typing import TYPE_CHECKING

from lineage_report.errors import LineageError
from lineage_report.formats.scan import normalize
from lineage_report.jobs.copies import COPY_KEYS, TIME_COLUMNS, WORKSPACE_COLUMNS, copies_query
from lineage_report.jobs.queries import Engine
from lineage_report.jobs.warehouse import WarehouseJobs
from lineage_report.options import MAX_DAYS, Options
from lineage_report.sources.spark.address import parse_address
from lineage_report.sources.spark.cluster import Cluster
from lineage_report.store import Source, Store
from lineage_report.window import DAY

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_VIEW = "lineage_report_history"
_REQUIRED = ("input_objects", "output_objects")
_TEXTS = (*_REQUIRED, "status", "job_type", "job_text", "job_id", "job_creator")

# Each column's name in lower case, with its quoted name and its type in Spark.
Columns = dict[str, tuple[str, str]]


def open_url(store: Store, url: str, options: Options) -> WarehouseJobs:
    address = parse_address(url)
    cluster = Cluster(address)
    columns = _create_view(cluster, options)
    dated, undated = _time_column(columns) is not None, 0
    if "cru" not in columns:
        store.notes.append(f"{cluster.label} has no cru column, so its jobs have no cost.")
    if dated:
        _, rows = cluster.run(f"select count(*) as undated from {_VIEW} where start_time is null")
        undated = int(str(rows[0][0]))
    else:
        store.notes.append(f"{cluster.label} has no start_time column, so all its jobs count.")
    scope = f"the jobs in {address.history_name}"
    return WarehouseJobs(
        store,
        options,
        cluster,
        Engine(Path(__file__).parent, _VIEW, "CRU", MAX_DAYS * DAY, values={"dated": dated}),
        # Spark only holds the history. The tables and the SQL are those of the warehouse that wrote it.
        Source("live warehouse", cluster.label, scope=scope, unit="CRU"),
        origin=f"{scope} on Spark" if dated else None,
        sql_dialect=(options.dialect or "clickzetta") if "job_text" in columns else None,
        is_live=dated,
        undated_jobs=undated,
    )


def _create_view(cluster: Cluster, options: Options) -> Columns:
    """Create a Spark view of the job history that has standard column names, and each job once.

    Returns the columns that the history itself has.
    """
    with cluster.explained():
        history = cluster.history()
        columns = {normalize(name): (f"`{name.replace('`', '``')}`", kind) for name, kind in history.dtypes}
        if missing := [name for name in _REQUIRED if name not in columns]:
            raise LineageError(
                f"{cluster.label} has no {' or '.join(missing)} column. "
                "A job history needs input_objects and output_objects."
            )
        workspace = next((name for name in WORKSPACE_COLUMNS if name in columns), "workspace")
        jobs = history.selectExpr(
            f"{_text(columns, workspace)} as workspace",
            *(f"{_text(columns, name)} as {name}" for name in _TEXTS),
            f"cast({_filled(_text(columns, 'cru'))} as double) as cost",
            f"{_start_time(columns, options.timezone)} as start_time",
        )
        (_once_each(jobs) if "job_id" in columns else jobs).createOrReplaceTempView(_VIEW)
    return columns


def _once_each(jobs: "DataFrame") -> "DataFrame":
    """Drop duplicate jobs by the same rule as for job history files. Skipped if all job ids are distinct."""
    key = COPY_KEYS["id"]
    [(rows, distinct)] = jobs.selectExpr(f"count({key})", f"count(distinct {key})").collect()
    if rows == distinct:
        return jobs
    keys = COPY_KEYS | {"started": "unix_micros(start_time)"}
    named = [f"{value} as {name}" for name, value in keys.items()]
    keyed = jobs.selectExpr("*", f"md5(to_json(struct({', '.join(named)}))) as row_key")
    view = f"{_VIEW}_keys"
    with_ids = keyed.where(f"{key} is not null")
    with_ids.selectExpr("0 as file", "0 as overlap_group", "row_key", *named).createOrReplaceTempView(view)
    marked = keyed.join(jobs.sparkSession.sql(copies_query(view, "spark")), "row_key", "left")
    one_copy = marked.where("keeps_one").dropDuplicates(["row_key"])
    return marked.where("keeps_one is null").unionByName(one_copy).select(*jobs.columns)


def _text(columns: Columns, name: str) -> str:
    column, kind = columns.get(name, ("null", ""))
    return f"array_join({column}, ',')" if kind.startswith("array") else f"cast({column} as string)"


def _filled(text: str) -> str:
    return f"nullif(nullif(trim({text}), ''), 'NULL')"


def _time_column(columns: Columns) -> str | None:
    return next((name for name in TIME_COLUMNS if name in columns), None)


def _start_time(columns: Columns, zone: str) -> str:
    name = _time_column(columns)
    if name is None:
        return "cast(null as timestamp)"
    column, kind = columns[name]
    if kind == "timestamp":
        return column
    text = _filled(_text(columns, name))
    time = f"cast({text} as timestamp)"
    has_zone = f"{text} rlike ':[0-9.]+ ?[-+A-Za-z]'"
    return time if zone == "UTC" else f"if({has_zone}, {time}, to_utc_timestamp({time}, '{zone}'))"
