"""Reads files as text or as rows. CSV, JSON, Parquet and Excel each become a `Table` that DuckDB queries."""

import re
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from io import TextIOWrapper
from itertools import filterfalse
from pathlib import Path

import duckdb

from lineage_report.errors import LineageError
from lineage_report.formats.delimited import scan_delimited
from lineage_report.formats.errors import EMPTY, BadFile, reworded, saved_error
from lineage_report.formats.json_rows import JSON_START, scan_json
from lineage_report.formats.parquet import scan_parquet
from lineage_report.formats.scan import Scan, normalize, scratch_file
from lineage_report.formats.series import in_series, readable
from lineage_report.formats.table import Table, read_errors
from lineage_report.formats.text import NOT_TEXT, encoding_of, head_of, open_bytes, start_of

__all__ = [
    "SUFFIXES",
    "Table",
    "in_series",
    "is_tabular",
    "open_like",
    "open_table",
    "read_errors",
    "start_of",
]

# A guessed encoding with less confidence than this is ignored. Damaged UTF-8, such as an export that was cut
# inside a character, scores below this in every other encoding.
_LEAST_CONFIDENCE = 0.005
_JSON = (".jsonl", ".ndjson", ".json")
_TEXT = (".csv", ".tsv", ".txt", *_JSON)
SUFFIXES = (*_TEXT, ".parquet", ".xlsx", *(f"{suffix}.gz" for suffix in _TEXT))


def is_tabular(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def open_table(
    db: duckdb.DuckDBPyConnection,
    path: Path,
    *,
    known_columns: Collection[str],
    timezone: str,
    scratch: Path,
    encoding: str | None = None,
) -> Table:
    """Detect the format of the file at `path`, and return a `Table` that gives the SQL to read it.

    The header is the row with the most `known_columns`, or else the first. Times without a zone are in
    `timezone`. The folder `scratch` must outlive the table, and `db` must have its TimeZone set to UTC.
    """
    known = set(map(normalize, known_columns))
    try:
        if not path.stat().st_size:
            raise BadFile(EMPTY)
        file = path
        if _has_backslash(path):
            # DuckDB's globs take a backslash for a separator on every system, and cannot escape it.
            file = scratch_file(scratch).with_suffix(path.suffix)
            file.symlink_to(path.absolute())
        if path.suffix.lower() == ".parquet":
            scan = scan_parquet(db, file)
        elif path.suffix.lower() == ".xlsx":
            from lineage_report.formats.workbook import scan_workbook

            scan = scan_workbook(file, known, scratch)
        else:
            scan = _scan_text(db, path, _as_utf8(file, encoding, scratch), known, scratch)
        return Table(db, path, scan, timezone)
    except BadFile as problem:
        raise LineageError(f"{path}: {problem}") from None
    except UnicodeError:
        raise LineageError(f"{path}: {NOT_TEXT}") from None
    except FileNotFoundError:
        raise LineageError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise LineageError(f"{path}: cannot be read ({error.strerror or error}).") from None
    except duckdb.Error as error:
        raise LineageError(f"{path}: {reworded(error)}") from None


def open_like(table: Table, paths: Sequence[Path], scratch: Path, encoding: str | None) -> dict[Path, Table]:
    """Quickly open files that have the same first line as the file of `table`, which may be among them.

    A file that is not in the result needs `open_table`, as it may be untidy, damaged or in another encoding.
    """
    if not (like := table.scan.like):
        return {}
    # Most files are in UTF-8, which DuckDB checks much more quickly than the encoding can be detected.
    with open_bytes(table.path) as first:
        is_utf8 = encoding_of(head_of(first), encoding, _LEAST_CONFIDENCE) == "utf-8"
    tables = []
    for path in filterfalse(_has_backslash, paths):
        with suppress(LineageError, BadFile, OSError):
            file = path if is_utf8 and path.suffix.lower() != ".gz" else _as_utf8(path, encoding, scratch)
            tables.append(Table(table.db, path, like(file), table.timezone))
    return {each.path: each for each in readable(tables)}


def _has_backslash(path: Path) -> bool:
    return any("\\" in part for part in path.absolute().parts[1:])


def _as_utf8(path: Path, named: str | None, scratch: Path) -> Path:
    """Return the path of the file as plain UTF-8, making a copy if it is gzipped or in another encoding.

    DuckDB can read in parallel only from plain UTF-8. `named` is the value of --encoding.
    """
    with open_bytes(path) as file:
        encoding = encoding_of(head_of(file), named, _LEAST_CONFIDENCE)
        if encoding == "utf-8" and path.suffix.lower() != ".gz":
            return path
        copy = scratch_file(scratch)
        with copy.open("w", encoding="utf-8", newline="") as target:
            if encoding == "utf-8":
                shutil.copyfileobj(file, target.buffer)
            else:
                shutil.copyfileobj(TextIOWrapper(file, encoding, newline=""), target)
    return copy


def _scan_text(db: duckdb.DuckDBPyConnection, path: Path, file: Path, known: set[str], scratch: Path) -> Scan:
    """Return the `Scan` for a text file, which may be JSON or delimited text such as CSV.

    The content decides the format, because cz-cli prints JSON whatever the file is called.
    """
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        start = stream.read(65_536).lstrip()
    if not start:
        raise BadFile(EMPTY)
    if re.match(r".*[\0-\x08]", start):
        raise BadFile(NOT_TEXT)
    if start.startswith("```"):
        raise BadFile("the data is inside a Markdown code fence. Remove the ``` lines.")
    if error := re.match(r"ERROR ([\w-]+): (.*)", start):
        raise saved_error(*error.groups())
    if JSON_START.match(start):
        return scan_json(db, file, scratch)
    if path.name.lower().removesuffix(".gz").endswith(_JSON):
        raise BadFile("the file does not begin with a JSON object or array. Remove what comes before that.")
    return scan_delimited(db, file, known, scratch)
