"""Converts a log's timestamps to seconds since 1970."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.formats.times import ZONE_HOURS
from lineage_report.options import find_zone

_ZONED = re.compile(r"(.{10}.[\d:.]{8,}) ?([-+][\d:]+|[A-Z]+)")


class Clock:
    def __init__(self, path: Path, timezone: str) -> None:
        self._path, self._zone = path, find_zone(timezone)
        self.minute = lru_cache(maxsize=64)(self._find_minute)

    def epoch(self, local: str, zone: str = "") -> float:
        """Convert a time such as `2026-01-31 14:30:00.5`. Raises ValueError for a damaged one."""
        return self.minute(local[:16], zone) + float(local[17:])

    def zoned_epoch(self, time: str) -> float:
        """Convert a time that ends in its zone, such as `2026-01-31 14:30:00.500 UTC`."""
        # Slicing is much faster than the pattern, and works for the form that PostgreSQL itself writes.
        if time[23:24] == " " and (zone := time[24:]):
            return self.minute(time[:16], zone) + float(time[17:23])
        if not (found := _ZONED.fullmatch(" ".join(time.split()))):
            raise ValueError
        return self.epoch(*found.groups())

    def _find_minute(self, minute: str, zone: str) -> float:
        if re.match(r"[-+]|Z$", zone):
            return datetime.fromisoformat(minute + zone).timestamp()
        local = datetime.fromisoformat(minute)
        # When clocks go back, an hour occurs twice. The zone's abbreviation tells which is meant.
        for fold in (0, 1):
            moment = local.replace(tzinfo=self._zone, fold=fold)
            if zone in ("", moment.tzname()):
                return moment.timestamp()
        if zone not in ZONE_HOURS:
            raise LineageError(
                f"{self._path}: its times are in {zone}, which does not name one zone. "
                "Give the server's zone, such as --timezone Asia/Shanghai."
            )
        return local.replace(tzinfo=UTC).timestamp() - 3600 * ZONE_HOURS[zone]
