"""Reads many files of one layout, such as hourly exports, as one table.

DuckDB's time to plan a query grows with the number of tables in it, and opening a file with care takes longer
than reading it. So neither is done once for each file.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lineage_report.formats.scan import FILE_INDEX, can_read
from lineage_report.formats.table import Table

# With fewer files than this, opening each with care is quicker than searching for the irregular ones.
_WORTH_SEARCHING = 8


class Series(Table):
    """Files with the same layout. Like one file, they share a decimal mark and an order of day and month."""

    def __init__(self, parts: Sequence[Table]) -> None:
        scans = [part.scan for part in parts]
        scan = replace(
            scans[0],
            files=tuple(file for scan in scans for file in scan.files),
            may_have_empty_rows=any(scan.may_have_empty_rows for scan in scans),
            rows=sum(part.estimated_rows for part in parts),
            sample=[row for scan in scans for row in scan.sample],
        )
        super().__init__(parts[0].db, parts[0].path, scan, parts[0].timezone)
        self._parts = parts

    @property
    def parts(self) -> Sequence[Table]:
        return self._parts


def in_series(tables: Iterable[Table]) -> list[Table]:
    """Join the tables that have the same layout. The others are returned as they are."""
    by_layout: dict[object, list[Table]] = defaultdict(list)
    for table in tables:
        scan = table.scan
        layout = (scan.read([]), tuple(scan.header), tuple(scan.types), scan.delimiter)
        # A column of the file's own would hide the one that numbers the files.
        by_layout[table if FILE_INDEX in table.columns else layout].append(table)
    return [Series(parts) if len(parts) > 1 else parts[0] for parts in by_layout.values()]


def readable(tables: Sequence[Table]) -> list[Table]:
    """Return those of these tables, all of one layout, whose files DuckDB can read just as they are."""
    if len(tables) < _WORTH_SEARCHING or not (check := tables[0].scan.check):
        return []
    if can_read(tables[0].db, check([file for table in tables for file in table.scan.files]), "COLUMNS(*)"):
        return list(tables)
    middle = len(tables) // 2
    return readable(tables[:middle]) + readable(tables[middle:])
