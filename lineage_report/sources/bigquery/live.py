"""`bigquery://PROJECT/REGION`: the jobs of one project in one region."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import parse_qsl

from lineage_report.errors import LineageError, UsageError
from lineage_report.jobs.activity import Activity
from lineage_report.jobs.periods import span_to_fetch
from lineage_report.jobs.queries import Engine
from lineage_report.jobs.warehouse import ALL_TIME
from lineage_report.options import Options
from lineage_report.sources.bigquery.catalog import add_catalog
from lineage_report.sources.bigquery.connection import GB, Project
from lineage_report.sources.bigquery.history import BIGQUERY, BYTES, SLOTS, choose_unit, engine
from lineage_report.sources.runs.live import LiveRuns
from lineage_report.store import Source, Store
from lineage_report.window import EPOCH, HOUR, Span, last_hour, now

DEFAULT_MAX_GB = 100
# A batch query may wait in the queue for 24 hours, and then run for 6. A continuous query is not waited for.
_LONGEST_JOB = 30 * HOUR
_UNITS = {"bytes": BYTES, "slots": SLOTS}
_FORM = (
    "Write it as bigquery://PROJECT/REGION, with any of ?max_gb=N, billing_project=ID and cost=bytes|slots."
)


@dataclass(kw_only=True)
class BigQueryJobs(LiveRuns):
    project: Project

    def activity(self, asked: Span | None) -> Activity:
        found = super().activity(asked)
        if not found.all_hours and not self.options.history:
            raise LineageError(
                f"{self.project.project} has no job in the region {self.project.region}. Give the location "
                f"of its datasets, which `bq ls --format=prettyjson {self.project.project}:` shows."
            )
        return found

    def close(self) -> None:
        self.store.note_once(
            f"This run's own queries were billed {self.project.billed_bytes / GB:,.2f} GB, "
            f"under a cap of {self.project.max_gb:,g} GB."
        )
        super().close()


def open_url(store: Store, url: str, options: Options) -> BigQueryJobs:
    project, asked_unit = _connect(url)
    try:
        values = {"job_columns": project.columns_of("JOBS"), "with_users": options.with_users}
        queries = engine(project.view("JOBS"), "", **values)
        complete_until = _complete_until(project, queries, options)
        window = options.span_ending(options.until or last_hour(complete_until))
        # The earlier period that the window is compared with must be in the same unit.
        billed = _bill(project, queries, span_to_fetch(window))
        if not any(billed) and options.history:
            # A history file also gets the jobs from before an idle window.
            billed = _bill(project, queries, ALL_TIME)
        unit = choose_unit(store, *billed, asked_unit)
        catalog = Source("catalog", "BigQuery's catalog", system=BIGQUERY.system)
        add_catalog(store, store.add(catalog), project, options)
    except LineageError:
        project.close()
        raise
    scope = f"the jobs submitted in {project.project}, region {project.region}"
    return BigQueryJobs(
        store,
        options,
        project,
        engine(project.view("JOBS"), unit, **values),
        Source("live warehouse", BIGQUERY.name, scope=scope, system=BIGQUERY.system, unit=unit),
        f"BigQuery {project.project}/{project.region}",
        warehouse=BIGQUERY,
        complete_until=complete_until,
        delay="BigQuery has later jobs that have not finished.",
        project=project,
    )


def _bill(project: Project, queries: Engine, span: Span) -> tuple[float, float]:
    """Return the TiB that were billed on demand, and the slot hours that were used under reservations."""
    _, ((on_demand, reserved),) = project.run(queries.query("bill", span))
    return float(str(on_demand)), float(str(reserved))


def _connect(url: str) -> tuple[Project, str | None]:
    """Return the project that a URL names, and the unit of cost that it asks for, if any."""
    path, _, query = url.partition("://")[2].partition("?")
    project, _, region = path.strip("/").partition("/")
    settings = dict(parse_qsl(query, keep_blank_values=True))
    if not (project and region):
        raise UsageError(f"bigquery:// needs a project and a region, such as us or europe-west1. {_FORM}")
    try:
        max_gb = float(settings.pop("max_gb", DEFAULT_MAX_GB))
        unit = _UNITS[settings.pop("cost").lower()] if "cost" in settings else None
    except (ValueError, KeyError):
        raise UsageError(f"bigquery:// has a setting with a value that it cannot read. {_FORM}") from None
    billing_project = settings.pop("billing_project", None)
    if settings:
        raise UsageError(f"bigquery:// has no setting '{min(settings)}'. {_FORM}")
    return Project(project, region, max_gb, billing_project), unit


def _complete_until(project: Project, queries: Engine, options: Options) -> datetime:
    """Return the start of the oldest job that is still running, as its cost is not known yet, or else now."""
    moment = now()
    if options.until and options.until < moment - _LONGEST_JOB:
        return moment
    _, ((started,),) = project.run(queries.step("oldest_running", Span(moment - _LONGEST_JOB, moment)))
    return moment if started is None else EPOCH + timedelta(microseconds=int(str(started)))
