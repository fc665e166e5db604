"""Reads the health of the tables from a built report."""

from lineage_report.page_format import BuiltReport
from lineage_report.store.rows import HealthRow
from lineage_report.window import from_iso

_STATUSES = (None, "ok", "stale", "late", "failing")


def health_rows(report: BuiltReport, source: int) -> list[HealthRow]:
    part, names = report.part("health"), report.names
    if not part:
        return []
    judged_at = from_iso(report.about["health"]["as_of"])
    rows = {
        table: HealthRow(source, names[table], _STATUSES[status], judged_at=judged_at)
        for table, status in enumerate(part["statuses"])
        if status
    }
    for table, cause, holds_up in part["causes"]:
        upstream = None if cause is None else names[cause]
        rows[table] = rows[table]._replace(upstream=upstream, is_root=False, holds_up=holds_up)
    for problem in part["problems"]:
        rows[problem["table"]] = rows[problem["table"]]._replace(
            evidence=problem["evidence"],
            since=from_iso(problem["since"]),
            is_root=problem["is_root"],
            holds_up=problem["holds_up"],
        )
    return list(rows.values())
