"""The summary of a run that the index shows.

It is stored in a <meta> tag of the run's page, so one atomic write saves both.
"""

import html
import json
import re
from dataclasses import asdict, dataclass, fields
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lineage_report.lineage import Lineage

RUN_FILE = re.compile(r"\d{4}-\d\d-\d\dT\d{6}\.\d{6}Z\.html")
# The name includes microseconds, so that two runs at the same time write different files without a lock.
_FILE_FORMAT = "%Y-%m-%dT%H%M%S.%fZ.html"
_GENERATOR_TAG = '<meta name="generator" content="lineage-report">\n'
_RECORD = re.compile(rb'<meta name="lineage-report-run" content="([^"]*)">')
_LABEL_LENGTH = 40
DML_ONLY = " (DML only)"
_COUNTS = ("_added", "_removed", "_modified", "_not_compared")


@dataclass(frozen=True)
class Run:
    file: str
    built_at: str
    start: str | None
    end: str | None
    days: float | None
    tables: int
    empty: bool
    cost: float | None
    unit: str | None
    money: float | None
    currency: str | None
    gaps: int | None
    changes: dict[str, int] | None
    # How many tables are failing, late and stale. None if unknown, as in the runs of earlier releases.
    health: dict[str, int] | None = None


def record_run(lineage: "Lineage", now: datetime, previous: Run | None) -> Run:
    about = lineage.about
    if previous:
        # Runs are ordered by file name, so this one must sort last even if the clock is behind.
        now = max(now, datetime.strptime(previous.file, _FILE_FORMAT) + timedelta(microseconds=1))
    has_total = about["cost"]["total"] is not None
    part = "total" if has_total else "dml"
    # Leave out a cost that is only a lower bound, as the index's trend would show it as a decrease.
    cost = None if part in about["partial_costs"] else about["cost"][part]
    price, changes = about["price"], about.get("changes")
    return Run(
        file=now.strftime(_FILE_FORMAT),
        built_at=about["built_at"],
        start=about["window"]["start"],
        end=about["window"]["end"],
        days=about["window"]["days"],
        tables=lineage.table_count,
        empty=is_empty(lineage),
        cost=cost,
        # A trend joins only runs with the same unit, so this label keeps DML costs apart from totals.
        unit=about["unit"] and about["unit"][:_LABEL_LENGTH] + ("" if has_total else DML_ONLY),
        money=cost * price["amount"] if price and cost is not None else None,
        currency=price and price["currency"][:_LABEL_LENGTH],
        gaps=about["sql"] and about["sql"]["gaps"],
        changes=changes and {key: changes[key] for key in changes if key.endswith(_COUNTS)},
        health=about["health"] and {key: about["health"][key] for key in ("failing", "late", "stale")},
    )


def is_empty(lineage: "Lineage") -> bool:
    """True if there is no table, or if a job history was read and had no job."""
    jobs = lineage.about["jobs"]
    return not lineage.table_count or bool(jobs and not jobs["total"])


def with_record(page: str, run: Run, folder: str, index: str) -> str:
    """Add the run's summary to its page, and what the page needs to link back to the site's index."""
    records = {"run": asdict(run), "site": {"folder": folder, "index": index}}
    tags = "".join(
        f'<meta name="lineage-report-{name}" content="{html.escape(json.dumps(record))}">\n'
        for name, record in records.items()
    )
    return page.replace(_GENERATOR_TAG, _GENERATOR_TAG + tags, 1)


def read_record(head: bytes) -> Run | None:
    """Read the run's summary from the first bytes of its page. None if `publish` did not write the page."""
    match = _RECORD.search(head)
    if match is None:
        return None
    try:
        values = json.loads(html.unescape(match[1].decode()))
        return Run(**{field.name: values[field.name] for field in fields(Run) if field.name in values})
    except (ValueError, KeyError, TypeError):
        return None
