"""`Scan`, which says how DuckDB reads a file, and the helpers that the formats share."""

import csv
import glob
import re
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from lineage_report.formats.errors import MAX_ROW_BYTES, BadFile, quoted
from lineage_report.sqltext import literal

HEADER_SEARCH_ROWS = 100
# The column in which DuckDB numbers the files of one scan, from 0.
FILE_INDEX = "file_index"
TEXT = "VARCHAR"
TIMESTAMPTZ = "TIMESTAMP WITH TIME ZONE"


@dataclass(frozen=True)
class Scan:
    files: tuple[Path, ...]
    """What DuckDB reads: the user's file or a clean copy of it, or several that have the same layout."""
    read: Callable[[Sequence[Path]], str]
    """Gives a FROM clause for files of this layout. Its columns are named by `cell`. See also `numbered`."""
    header: Sequence[str]
    types: Sequence[str] = ()
    """DuckDB's type for each column. Left empty, all are text."""
    may_have_empty_rows: bool = True
    """Whether empty rows or repeats of the header can occur."""
    sample: Sequence[Sequence[str]] = field(default=(), repr=False)
    """Sample rows from the start and end of a big file, used to avoid reading all of it twice."""
    locate: Callable[[int, str], str | None] | None = None
    """Given a column's index and a value, says where the user can find it, such as `line 3`."""
    delimiter: str | None = None
    """What separates the cells, if the user's file is delimited text."""
    rows: int | None = None
    """The number of rows, if the files state it."""
    like: Callable[[Path], "Scan"] | None = None
    """Gives the likely `Scan` of another file with the same first line, without checking its rows."""
    check: Callable[[Sequence[Path]], str] | None = None
    """For a `Scan` from `like`, gives a FROM clause that fails if a row is not regular."""

    @property
    def source(self) -> str:
        return self.read(self.files)


def cell(index: int) -> str:
    """Return the name that our SQL uses for the column at `index`, such as `cell_0`.

    The file's own column names may be empty, or clash with other names in a query.
    """
    return f"cell_{index}"


def normalize(name: str) -> str:
    """A column name as readers look it up: `Job ID` becomes `job_id`."""
    return re.sub(r"[\s-]+", "_", name.replace("\ufeff", "").strip().lower())


def column_names(header: Sequence[str]) -> list[str]:
    """Return the header's normalized names, with '' for an unnamed column. Duplicates raise BadFile."""
    names = [normalize(name) for name in header]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise BadFile(f"{count} columns are named {quoted(name)}. Rename or remove all but one.")
    return names


def is_blank(row: Sequence[str]) -> bool:
    return not any(map(str.strip, row))


def find_header(rows: Sequence[Sequence[str]], known: set[str]) -> tuple[int, int]:
    """Find the first row with the most `known` column names. Return that count and the row's index."""
    filled = [
        (len(known & {normalize(name) for name in row if len(name) < 200}), index)
        for index, row in enumerate(rows)
        if not is_blank(row)
    ]
    return max(filled, key=lambda found: found[0], default=(0, 0))


def can_read(db: duckdb.DuckDBPyConnection, source: str, columns: str = "*") -> bool:
    """Return whether DuckDB can read every row of the FROM clause `source`, and decode these columns."""
    with suppress(duckdb.InvalidInputException, duckdb.NotImplementedException):
        return bool(db.execute(f"SELECT count({columns}) FROM {source}").fetchall())
    return False


def scratch_file(scratch: Path) -> Path:
    return scratch / f"table-{uuid.uuid4().hex}"


def file_pattern(file: Path) -> str:
    """Return the file's path as an SQL string. Wildcards are escaped, as DuckDB reads paths as globs."""
    return literal(glob.escape(str(file.absolute())))


def file_argument(files: Sequence[Path]) -> str:
    """Return the first arguments for DuckDB's read_csv and similar functions: the paths, and one option.

    The option stops DuckDB from adding a column when a path has a folder named like `a=b`.
    """
    return f"[{', '.join(map(file_pattern, files))}], hive_partitioning = false"


def numbered(columns: str, files: Sequence[Path]) -> str:
    """Add `FILE_INDEX` to a select list, if the scan has several files."""
    return f"{columns}, {FILE_INDEX}" if len(files) > 1 else columns


def csv_source(
    files: Sequence[Path],
    width: int,
    *,
    delimiter: str = ",",
    skip: int = 0,
    parallel: bool = False,
    has_nulls: bool = True,
) -> str:
    columns = ", ".join(f"{cell(index)}: '{TEXT}'" for index in range(width))
    # DuckDB ignores an extra cell at the end of a row if it is null, which would hide a row whose cells have
    # shifted. So the empty string is never null, and without `has_nulls` only a text that no file has is.
    null = "NULL" if has_nulls else uuid.uuid4().hex
    return (
        f"read_csv({file_argument(files)}, columns = {{{columns}}}, delim = {literal(delimiter)},"
        f" skip = {skip}, header = true, auto_detect = false, strict_mode = true, compression = 'none',"
        f""" quote = '"', escape = '"', nullstr = '{null}', allow_quoted_nulls = false,"""
        f" parallel = {parallel}, max_line_size = {MAX_ROW_BYTES}, buffer_size = {2 * MAX_ROW_BYTES})"
    )


def scan_rows(header: Sequence[str], rows: Iterable[Sequence[str]], scratch: Path) -> Scan:
    """Write rows that were read in Python to a temporary CSV file, and return the `Scan` for that file."""
    copy = scratch_file(scratch)
    with copy.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerow(map(cell, range(len(header))))
        writer.writerows(rows)
    return Scan(
        (copy,),
        lambda files: f"(SELECT {numbered('*', files)} FROM {csv_source(files, len(header))})",
        header,
    )
