"""Runs that a warehouse has already grouped with the queries in jobs/queries/runs/, as a feed of jobs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from lineage_report.options import Options
from lineage_report.resolve.temporary_tables import CREATE_TEMPORARY
from lineage_report.sources.runs.analysis import ReadObjects
from lineage_report.sources.runs.feed import StatementRuns
from lineage_report.sources.runs.spool import spool
from lineage_report.store import Store
from lineage_report.window import Span, micros, time_of_day

# The columns of the query `runs/totals`, as "name type".
COLUMNS = (
    *(
        f"{name} varchar"
        for name in ("fingerprint", "objects_key", "database_name", "schema_name", "pattern")
    ),
    *(f"{name} bigint" for name in ("step", "failed", "is_cut", "runs", "unpriced")),
    *("spent double", "first_ms bigint", "last_ms bigint"),
    *(f"{name} varchar" for name in ("last_id", "last_user", "sql_text", "objects")),
)
# Its group is the name of the temporary table or view that a lower-case statement creates.
_TEMPORARY_NAME = rf'\b{CREATE_TEMPORARY}(?:[^\s.(]+[.])*["`]?([^\s.("`;]+)'


@dataclass(frozen=True)
class Warehouse:
    """A warehouse whose history has the SQL of each job, and its own list of the job's objects."""

    name: str
    # Its dialect, as sqlglot names it.
    system: str
    # The kind of source that its exports are.
    export_kind: str
    read_objects: ReadObjects


def query_values(epoch: datetime, period_offset: timedelta | None = None) -> dict[str, object]:
    """Return the values that the queries in jobs/queries/runs/ need."""
    offset = time_of_day(epoch) if period_offset is None else period_offset
    return {"epoch": epoch, "period_offset": micros(offset), "temporary_name": _TEMPORARY_NAME}


class GroupedRuns(StatementRuns):
    """A row stands for many runs, so there are no ids to give a history file, and no sessions to continue."""

    def __init__(
        self,
        store: Store,
        options: Options,
        warehouse: Warehouse,
        rows: str,
        epoch: datetime,
        *,
        path: Path,
        unit: str | None,
    ) -> None:
        """`rows` is a FROM clause with COLUMNS, whose times count from `epoch`."""
        # Only one row has each text and each list of objects, so the other rows get them from it.
        filled = f"""(
            with given as (select *, row_number() over (order by last_ms) as line from {rows})
            select given.* replace (texts.sql_text as sql_text, lists.objects as objects) from given
            left join (
                select fingerprint, arg_max(sql_text, (-failed, last_ms)) as sql_text from {rows} group by all
            ) as texts using (fingerprint)
            left join (
                select fingerprint, objects_key, arg_max(objects, last_ms) as objects from {rows} group by all
            ) as lists on lists.objects_key = given.objects_key
                and lists.fingerprint is not distinct from given.fingerprint
        )"""
        same = ("line", "database_name", "schema_name", "sql_text", "objects", "objects_key", "fingerprint")
        columns = {name: name for name in (*same, "step", "failed", "is_cut", "unpriced")} | {
            "start_time": time_from(epoch, "first_ms"),
            "last_start": time_from(epoch, "last_ms"),
            "cost": "spent",
            "calls": "runs",
            "user_name": "last_user",
            "session": "pattern",
            "label": "'job ' || last_id",
            "identity": "0",
        }
        super().__init__(
            store,
            [spool(store, path, filled, columns, warehouse.system)],
            options,
            kind=warehouse.export_kind,
            system=warehouse.system,
            unit=unit,
            order="step, line",
            read_objects=warehouse.read_objects,
        )

    def run_ids(self) -> None:
        return None

    def continue_from(self, earlier: Mapping[str, str], kept: Sequence[Span]) -> None:
        """The warehouse has grouped the runs, so single sessions cannot be followed."""
        self._continue_definitions(earlier["definitions"])


def time_from(epoch: datetime, milliseconds: str) -> str:
    return f"make_timestamp({micros(epoch)} + {milliseconds} * 1000)"
