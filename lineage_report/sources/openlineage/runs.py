"""Merges the events of each run. Only what lineage needs is stored, and equal values are shared."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from lineage_report.sources.openlineage.datasets import (
    NOTHING_STATED,
    Dataset,
    Datasets,
    Influence,
    Json,
    Stated,
    facet,
    read_entries,
    text,
)
from lineage_report.sources.openlineage.names import Table
from lineage_report.sources.producers import known_dialect, utc_time

Value = TypeVar("Value", bound=Hashable)
# The event types that end a run, from best to worst. If a run has several, the worst counts.
_ENDS = ("COMPLETE", "ABORT", "FAIL")
_NO_INFLUENCES: frozenset[Influence] = frozenset()
_NO_RENAMES: frozenset[tuple[Table, Table]] = frozenset()


class Work(NamedTuple):
    """The tables, columns and SQL of a run. Most runs of one job share one such value."""

    job: str
    inputs: frozenset[Table] = frozenset()
    outputs: frozenset[Table] = frozenset()
    influences: frozenset[Influence] = frozenset()
    sql: str = ""
    dialect: str = ""
    stated: Stated = NOTHING_STATED
    # Each is a table's new name and its old one.
    renames: frozenset[tuple[Table, Table]] = frozenset()

    def dialect_in(self, system: str) -> str | None:
        """Return the dialect that the events state, or else that of the system which has the run's tables."""
        return known_dialect(self.dialect) or known_dialect(system.partition("@")[0])

    def followed_by(self, newer: "Work") -> "Work":
        """Merge this with what a later event of the same run states."""
        return Work(
            newer.job,
            self.inputs | newer.inputs,
            self.outputs | newer.outputs,
            self.influences | newer.influences if self.influences else newer.influences,
            newer.sql or self.sql,
            newer.dialect or self.dialect,
            self.stated.merged(newer.stated) if self.stated.targets else newer.stated,
            self.renames | newer.renames,
        )


@dataclass(slots=True)
class Run:
    work: Work
    time: datetime
    ran: bool = False
    # A job or dataset event, which declares lineage and belongs to no window.
    is_static: bool = False
    is_stream: bool = False
    # COMPLETE, ABORT or FAIL, once it has ended.
    end: str = ""

    @property
    def has_failed(self) -> bool:
        """Whether the run failed. ABORT is not a failure for a streaming job, which ends by being stopped."""
        return self.end == "FAIL" or (self.end == "ABORT" and not self.is_stream)

    @property
    def evidence(self) -> str:
        """The evidence for the run's edges: "run", "failed", or "script" if it is not known to have run.

        A streaming job that ran and then failed counts as "run", because it still wrote its outputs.
        """
        if self.has_failed and not (self.is_stream and self.ran):
            return "failed"
        return "run" if self.ran else "script"


@dataclass
class MergedEvents:
    until: datetime | None
    runs: dict[Hashable, Run] = field(default_factory=dict)
    # For each storage path, the table that a `symlinks` facet says is stored there.
    symlinks: dict[Table, Table] = field(default_factory=dict)
    # The newest columns, description and kind of each dataset, with their times. Columns are kept apart by
    # who gave them: the dataset's writer, a reader, or dbt, which may know only the documented ones.
    details: dict[tuple[Table, str], tuple[datetime, Any]] = field(default_factory=dict)
    _datasets: Datasets = field(default_factory=Datasets)
    _shared: dict[Any, Any] = field(default_factory=dict)

    def add(self, event: Json) -> None:
        """Add one event. Raises KeyError, TypeError, AttributeError or ValueError for a damaged one."""
        time = utc_time(event["eventTime"])
        run_id = text(event["run"]["runId"]) if event.get("run") else None
        state = (event.get("eventType") or "").upper()
        if run_id and self.until and time >= self.until:
            return
        job_type = facet(event.get("job") or {}, "jobType")
        is_dbt = job_type.get("integration") == "DBT" or "/dbt" in str(event.get("producer"))
        work = self._work(event, time, is_dbt)
        run = self.runs.setdefault(run_id or work, Run(work, time, is_static=not run_id))
        if is_merged := run.work != work:
            older, newer = (run.work, work) if time >= run.time else (work, run.work)
            work = older.followed_by(newer)
        run.time = max(run.time, time)
        run.ran |= bool(run_id) and state in ("COMPLETE", "RUNNING")
        run.is_stream |= job_type.get("processingType") == "STREAMING"
        if run_id and state in _ENDS:
            run.end = max(run.end or state, state, key=_ENDS.index)
        # A run may grow with each of thousands of events, so the states in between are not kept for sharing.
        run.work = work if is_merged and not run.end else self._once(work)

    def _once(self, value: Value) -> Value:
        shared: Value = self._shared.setdefault(value, value)
        return shared

    def _work(self, event: Json, time: datetime, is_dbt: bool) -> Work:
        job = event.get("job") or {}
        written = (event.get("outputs") or ()) if "job" in event else [event["dataset"]]
        outputs = [self._datasets.read(each, written=True) for each in written]
        inputs = [self._datasets.read(each) for each in event.get("inputs") or ()]
        entries = (facet(job, "lineage") or facet(event.get("run") or {}, "lineage")).get("entries")
        stated = read_entries(entries, job) if entries else NOTHING_STATED
        # Most runs have one output, whose set is then shared, and never copied or compared.
        influences, *others = [each.influences for each in outputs if each.influences] or [_NO_INFLUENCES]
        others += filter(None, [stated.influences])
        if others:
            influences = influences.union(*others)
        if own_lineage := [each.stated for each in outputs if each.stated.targets]:
            stated = stated.merged(*own_lineage)
        renames = frozenset([(each.table, each.previous) for each in outputs if each.previous]) or _NO_RENAMES
        sql = facet(job, "sql")
        return Work(
            text(job["name"]) if "job" in event else "",
            self._tables(inputs, time, "documented columns" if is_dbt else "read columns"),
            self._tables(outputs, time, "documented columns" if is_dbt else "written columns"),
            self._once(influences),
            text(sql.get("query") or ""),
            text(sql.get("dialect") or ""),
            stated,
            renames,
        )

    def _tables(self, datasets: list[Dataset], time: datetime, columns_key: str) -> frozenset[Table]:
        """Return the datasets' tables, and record their symlinks and newest details."""
        for dataset in datasets:
            if dataset.link:
                self.symlinks[dataset.table] = dataset.link
            for name, value in dataset.details.items():
                key = dataset.table, columns_key if name == "columns" else name
                if time >= self.details.get(key, (time,))[0]:
                    self.details[key] = (time, value)
        return frozenset([each.table for each in datasets])

    def detail(self, table: Table, *keys: str) -> Any:
        """Return the newest value stored for `table` under any of `keys`, such as "description", or None."""
        found = [self.details[table, key] for key in keys if (table, key) in self.details]
        return max(found, key=lambda each: each[0])[1] if found else None
