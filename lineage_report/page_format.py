"""Reads the data out of a built HTML report. The page is only parsed: none of its JavaScript runs."""

import gzip
import io
import json
import re
import zlib
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

from lineage_report.errors import LineageError
from lineage_report.window import from_iso

FORMAT = 1
DATA_PREFIX = "window.LINEAGE_DATA = "
# The size limit for the file. It also applies to the total size of its parts once they are decompressed.
MAX_BYTES = 500_000_000

_DATA = re.compile(re.escape(DATA_PREFIX).encode() + rb'(\{"format":[^\r\n]*)')
_LATE_PART = re.compile(rb'data-part="(\w+)"[^<>]*>([^<]*)</script>')
_EMPTY_VIEWER = b"\n<!-- Data injection point"

# (upstream column, column, kind), by index.
ColumnEdge = tuple[int, int, str]


class Digest(NamedTuple):
    table: str
    column: str
    checksum: str | None
    expression: str | None
    source: str | None
    line: int | None


class BuiltReport:
    """The data of a built report: its summary (`about`) and its named parts. See docs/page-data.md."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._bytes_left = MAX_BYTES
        self._opened: dict[str, dict[str, Any]] = {}
        page = self._page()
        found = _DATA.search(page)
        if not found:
            if _EMPTY_VIEWER in page:
                raise LineageError(
                    f"{path} is the viewer that --empty writes, which holds no built data. "
                    "Give a report that was built from sources, or the two CSV files."
                )
            raise LineageError(
                f"{path} is not a report that lineage-report built, or it is cut short before its data. "
                "Give a whole page that `build` or `publish` wrote."
            )
        if page.find(b"</html>", found.end()) < 0:
            raise LineageError(f"{path} is cut short. Copy or build it again.")
        with self.checked():
            data = json.loads(found[1].removesuffix(b";"))
            if data["format"] > FORMAT:
                raise LineageError(
                    f"{path} is in format {data['format']}, and this release reads up to format {FORMAT}. "
                    "Upgrade lineage-report."
                )
            self.about: dict[str, Any] = dict(data["about"])
            late = _LATE_PART.findall(page, found.end())
            # A large part stays compressed until `part` asks for it.
            self.parts: dict[str, Any] = {
                name: b"".join(text for of, text in late if of == name.encode()).decode()
                if part is True
                else part
                for name, part in dict(data["parts"]).items()
            }
            self.names: list[str] = self.part("graph")["names"]
            if not all(isinstance(name, str) for name in self.names):
                raise TypeError("a name is not text")

    @contextmanager
    def checked(self) -> Iterator[None]:
        """Turn the errors that malformed data causes inside the `with` block into a clear `LineageError`."""
        try:
            yield
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            OverflowError,
            RecursionError,
            EOFError,
            gzip.BadGzipFile,
            zlib.error,
        ):
            raise LineageError(f"The data in {self.path} is damaged. Copy or build it again.") from None

    def part(self, name: str) -> dict[str, Any]:
        """Return one named section of the report's data, unpacked. It is empty if the report lacks it."""
        if name not in self._opened:
            part = self.parts.get(name)
            self._opened[name] = self._unpack(part) if isinstance(part, str) else part or {}
        return self._opened[name]

    def each(self, part: str, key: str, count: int | None = None) -> list[Any]:
        """Return the array `key` of a part, or a list of None if the part has no such array.

        The array must have `count` items. The default is one for each table.
        """
        count = len(self.names) if count is None else count
        values: list[Any] = self.part(part).get(key) or [None] * count
        if len(values) != count:
            raise ValueError(f"{part}.{key} has the wrong length")
        return values

    def edges(self, part: str = "graph") -> list[tuple[int, int]]:
        """Return the edges as (upstream, downstream) indexes.

        They are indexes of tables if `part` is "graph", and of columns if it is "columns".
        """
        data = self.part(part)
        upstreams, count = data.get("upstreams", []), len(data.get("names", []))
        if upstreams and not 0 <= min(upstreams) <= max(upstreams) < count:
            raise ValueError("an edge has no upstream")
        fed = group_indexes(self.each(part, "upstream_counts", count), len(upstreams))
        return list(zip(upstreams, fed, strict=True))

    def columns(self) -> list[tuple[str, str]]:
        """(table, column) for each column."""
        part = self.part("columns")
        names = part.get("names", [])
        tables = group_indexes(part.get("counts", []), len(names))
        return [(self.names[table], name) for table, name in zip(tables, names, strict=True)]

    def column_edges(self) -> list[ColumnEdge]:
        kinds = ["indirect" if flag else "direct" for flag in self.part("columns").get("indirect", [])]
        return [(*edge, kind) for edge, kind in zip(self.edges("columns"), kinds, strict=True)]

    def last_times(self, key: str) -> list[datetime | None]:
        """Return each table's `last_write` or `last_read`, which the page stores as an age in seconds."""
        until = from_iso(self.part("activity").get("until"))
        ages = self.each("activity", key)
        return [None if age is None or until is None else until - timedelta(seconds=age) for age in ages]

    def digests(self) -> list[Digest]:
        """How each column is computed, for `diff`. It is empty for a report that is too old to say."""
        sources = self.part("sql").get("sources", [])
        keys = ("tables", "columns", "checksums", "expressions", "statements", "sources", "lines")
        columns: dict[str, list[str]] = defaultdict(list)
        for table, column in self.columns():
            columns[table].append(column)
        found = []
        for table, column, checksum, text, statement, source, line in rows_of(self.part("digests"), *keys):
            name = column if isinstance(column, str) else columns[self.names[table]][column]
            file = source if statement is None else sources[statement]
            found.append(Digest(self.names[table], name, checksum, text, file, line))
        return found

    def tags(self) -> list[tuple[str, str | None, str, str | None]]:
        """(table, column, name, value) for each tag. The column is None for a tag of the table."""
        rows = rows_of(self.part("tags"), "tables", "columns", "names", "values")
        columns = self.columns() if rows else []
        return [
            (self.names[table], None if column is None else columns[column][1], name, value)
            for table, column, name, value in rows
        ]

    def table_owners(self) -> dict[str, tuple[str, bool]]:
        """The owner of each table that has one, and whether that is a person."""
        part = self.part("owners")
        if not part:
            return {}
        people = set(part.get("people") or ())
        tables = zip(self.names, part["tables"], strict=True)
        return {table: (part["names"][owner], owner in people) for table, owner in tables if owner >= 0}

    def _page(self) -> bytes:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise self._too_large()
            return self.path.read_bytes()
        except OSError as error:
            raise LineageError(
                f"Cannot read the report {self.path}: {error.strerror}. Check the path."
            ) from None

    def _unpack(self, packed: str) -> dict[str, Any]:
        with gzip.open(io.BytesIO(b64decode(packed))) as file:
            text = file.read(self._bytes_left + 1)
        self._bytes_left -= len(text)
        if self._bytes_left < 0:
            raise self._too_large()
        return dict(json.loads(text))

    def _too_large(self) -> LineageError:
        return LineageError(
            f"{self.path} holds more than {MAX_BYTES // 1_000_000} MB of data, which is the limit. "
            "Build smaller reports with --select."
        )


def rows_of(arrays: dict[str, Any], *keys: str) -> list[tuple[Any, ...]]:
    """Turn an object of parallel arrays into rows. An empty object has none."""
    return list(zip(*(arrays[key] for key in keys), strict=True)) if arrays else []


def group_indexes(counts: Sequence[int], total: int) -> list[int]:
    """Return the group that each item of a flattened list belongs to, given the size of each group.

    For example, the counts [2, 0, 1] give [0, 0, 2]. The counts must add up to `total`.
    """
    if sum(counts) != total or min(counts, default=0) < 0:
        raise ValueError("the counts do not match their list")
    return list(chain.from_iterable(repeat(index, count) for index, count in enumerate(counts)))
