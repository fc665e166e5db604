"""The SQL that turns jobs into edges and costs, written once in Spark style.

Each file is one step: a SELECT over earlier steps, starting from a warehouse's own `jobs.sql`. A warehouse
gets the steps as one WITH query. DuckDB runs them one at a time, so that one scan of a file serves them all.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from textwrap import indent

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lineage_report.jobs.queries.fingerprint import fingerprint_patterns, posix, posix_group
from lineage_report.jobs.statuses import FAILURE_WORDS, UNFINISHED
from lineage_report.measures import JOBS_PER_UNPRICED, MEASURES, exported_name
from lineage_report.options import Naming
from lineage_report.window import (
    DAY,
    FAR_FUTURE,
    HOUR,
    LACKING_SHARE,
    LOOK_BACK,
    SLOT_MARGIN,
    SLOT_STEP,
    Span,
    micros,
    time_of_day,
)

# The end of the name of a table in which dbt builds a model, such as orders__dbt_tmp.
DBT_SUFFIX = "__dbt_(?:tmp[0-9]*|backup)"
NAMING_STEPS = ("object_lists", "listed_objects", "table_names", "job_tables")
_RUN_STEPS = ("runs/keyed_runs", "runs/session_steps", "runs/grouped_runs")
# The steps between `jobs` and each query that returns a result.
_STEPS_BEFORE = {
    "table_relation": ("job_runs", "job_groups", *NAMING_STEPS),
    "table_cost": ("job_runs", "job_groups", *NAMING_STEPS, "charges"),
    "runs/totals": _RUN_STEPS,
    "runs/by_hand": (*_RUN_STEPS, "runs/totals"),
}


@dataclass(frozen=True)
class Engine:
    """How to read one warehouse's job history."""

    # The folder with the warehouse's `jobs.sql`, which selects the jobs of `span` from `history`.
    folder: Path
    # The table or view that lists the jobs.
    history: str
    unit: str
    # How long the warehouse remembers a job.
    retention: timedelta
    # The steps in its folder that come before `jobs`, and any further values that its files use.
    prelude: tuple[str, ...] = ()
    values: Mapping[str, object] = field(default_factory=dict)
    # "spark", "clickzetta" or "duckdb". They differ in the few functions that macros.sql chooses between.
    # "snowflake" and "bigquery" run only `activity` and the queries in runs/, which keep to common SQL.
    dialect: str = "spark"
    # The step that gives each job's `start_time` and `cost` without the prelude.
    job_starts: str = "jobs"

    def query(self, name: str, span: Span, **values: object) -> str:
        """Return the SQL of the named query over the jobs of one span, with the steps that it needs.

        Its template is in jobs/queries/, or else in the warehouse's own folder.
        """
        if name in (steps := (*self.prelude, "jobs")):
            return self._with_steps(steps[: steps.index(name)], name, span, **values)
        if name == "activity":
            return self.step(name, span, job_starts=f"{self.job_starts}.sql")
        return self._with_steps((*self.prelude, "jobs", *_STEPS_BEFORE.get(name, ())), name, span, **values)

    def by_hand_query(self, name: str, span: Span, naming: Naming) -> str:
        """Return the `table_relation` or `table_cost` query in a form that users can run themselves.

        Its rows are per day and include the window, so that the saved result can be read as a source.
        """
        steps = (*self.prelude, "jobs", *_STEPS_BEFORE[name], name, "by_hand/report_window")
        values = {"naming": naming, "period_offset": micros(time_of_day(span.end))}
        rest = self._with_steps(steps, f"by_hand/{name}", span, **values).removeprefix("with ")
        activity = self.query("activity", Span(span.start - LOOK_BACK, span.end))
        return f"with activity as (\n{indent(activity, '  ')}\n),\n{rest}"

    def _with_steps(self, steps: tuple[str, ...], last: str, span: Span, **values: object) -> str:
        values["query"] = Path(last).name
        named = (
            f"{Path(step).name} as (\n{indent(self.step(step, span, **values), '  ')}\n)" for step in steps
        )
        return "with " + ",\n".join(named) + "\n" + self.step(last, span, **values)

    def step(self, step: str, span: Span, **values: object) -> str:
        """Return the SQL of one template, without the steps that it may read."""
        template = _environment(self.dialect, self.folder).get_template(f"{step}.sql")
        return template.render(
            history=self.history, unit=self.unit, span=span, **self.values, **values
        ).strip()


@cache
def duckdb_step(step: str, naming: Naming, **values: object) -> str:
    return to_duckdb(_environment("duckdb").get_template(f"{step}.sql").render(naming=naming, **values))


def duckdb_fingerprint(column: str, text_dialect: str | None) -> str:
    """Return DuckDB SQL for the fingerprint of the statement in `column`."""
    return _duckdb_macro("fingerprint", column, fingerprint_patterns(text_dialect))


def duckdb_failed(status: str) -> str:
    """Return DuckDB SQL for whether the SQL expression `status` means that a job failed."""
    return _status_test("failed").replace("job_status", status)


def duckdb_unfinished(status: str) -> str:
    """Return DuckDB SQL for whether the SQL expression `status` means that a job has not finished."""
    return _status_test("unfinished").replace("job_status", status)


@cache
def _status_test(macro: str) -> str:
    """The callers' SQL is already DuckDB's, so it goes in only after the macro has been translated."""
    return _duckdb_macro(macro, "job_status")


def _duckdb_macro(name: str, *arguments: object) -> str:
    return to_duckdb(getattr(_environment("duckdb").get_template("macros.sql").module, name)(*arguments))


def to_duckdb(query: str) -> str:
    import sqlglot

    return sqlglot.transpile(query, read="spark", write="duckdb")[0]


@cache
def _environment(dialect: str, *folders: Path) -> Environment:
    loader = FileSystemLoader([Path(__file__).parent, *folders])
    environment = Environment(loader=loader, undefined=StrictUndefined)
    environment.globals.update(dialect=dialect, measures=MEASURES, day=DAY)
    environment.globals.update(has_overhead=False, by_day=False, dbt_suffix=DBT_SUFFIX)
    environment.globals.update(slot_margin=SLOT_MARGIN, slot_step=SLOT_STEP)
    environment.globals.update(far_future=FAR_FUTURE, lacking_share=LACKING_SHARE)
    environment.globals.update(jobs_per_unpriced=JOBS_PER_UNPRICED)
    environment.globals.update(failure_words=FAILURE_WORDS, unfinished_statuses=UNFINISHED)
    environment.globals.update(fingerprint_patterns=fingerprint_patterns, with_sessions=_with_sessions)
    environment.filters.update(
        micros=micros, exported_name=exported_name, posix=posix, posix_group=posix_group
    )
    environment.filters.update(
        text=_text,
        timestamp=partial(_timestamp, dialect=dialect),
        replacement=_text if dialect == "duckdb" else _java_replacement,
    )
    return environment


def _text(value: str) -> str:
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"


def _with_sessions(span: Span) -> Span:
    """Widen a span so that it has the whole of most sessions and procedure calls that reach into it."""
    margin = min(6 * HOUR, span.end - span.start)
    return Span(span.start - margin, span.end + margin)


def _timestamp(moment: datetime, dialect: str) -> str:
    if dialect == "snowflake":
        # Its plain `timestamp` would drop the zone.
        return f"'{moment.isoformat()}+00:00'::timestamp_tz"
    return f"timestamp '{moment.isoformat()}Z'"


def _java_replacement(value: str) -> str:
    """Return a regex replacement as a Spark string literal, with `\\1` rewritten as `$1`.

    Naming rules and DuckDB write a group as `\\1`, and sqlglot does not translate that.
    """
    return _text(re.sub(r"\\(\d)|\$", lambda found: f"${found[1]}" if found[1] else r"\$", value))
