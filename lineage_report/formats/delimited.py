"""Reads CSV and other delimited text.

DuckDB reads a big, regular file directly. Regular means that all rows have the same number of cells and the
same line end (see `_is_regular`). Any other file is first copied into that form.

DuckDB's own format detection (its sniffer) is not used: one short or long row makes it pick another delimiter
or header, with no error. Searching for the expected column names is more reliable.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import duckdb

from lineage_report.formats.errors import BAD_QUOTES, LONG_ROW, MAX_ROW_BYTES, BadFile, wrong_width
from lineage_report.formats.scan import (
    HEADER_SEARCH_ROWS,
    Scan,
    can_read,
    cell,
    csv_source,
    find_header,
    is_blank,
    normalize,
    numbered,
    scratch_file,
)
from lineage_report.sqltext import literal

_BIG_FILE_BYTES = 1 << 20
_SAMPLE_BYTES = 1 << 17
_SAMPLE_ROWS = 1000
# The files of a series share their samples, so each needs only a small one.
_SERIES_SAMPLE_BYTES = 1 << 11
_LOCATE_BYTES = 32 << 20
# A placeholder for a carriage return with no line feed after it. cz-cli does not quote such a cell, so the
# CSV parser would end the row there. The placeholder cannot occur in valid text.
_LONE_CR = "\ud800"
# How Snowflake's COPY INTO, Hive and MySQL write NULL. Snowflake may escape the backslash, and add quotes.
_UNLOADED_NULLS = (r"\N", r"\\N")


class Row(NamedTuple):
    line: int
    cells: list[str]
    # The row's original text and, in `end`, the line break that follows it.
    text: str
    end: str


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    newline: str
    space_after_delimiter: bool

    def rows(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[Row]:
        consumed: list[str] = []

        def feed() -> Iterator[str]:
            for text in lines:
                consumed.append(text)
                has_cr = self.newline == "\n" and "\r" in text
                yield re.sub(r"\r(?!\r*(\n|\Z))", _LONE_CR, text) if has_cr else text

        line = 1
        try:
            for cells in csv.reader(
                feed(), delimiter=self.delimiter, skipinitialspace=self.space_after_delimiter, strict=strict
            ):
                whole = "".join(consumed)
                text = whole.rstrip("\r\n")
                yield Row(line, cells, text, whole[len(text) :])
                line += len(consumed)
                consumed.clear()
        except csv.Error as error:
            raise BadFile(f"line {line}: {LONG_ROW if 'limit' in str(error) else BAD_QUOTES}") from None

    def parse(self, text: str) -> Iterator[Row]:
        return self.rows(io.StringIO(text, newline=self.newline), strict=False)

    def data_rows(self, file: Path, header: Row) -> Iterator[Row]:
        with file.open(encoding="utf-8-sig", newline=self.newline) as stream:
            # Titles need not be well-formed CSV, so they are blanked rather than parsed.
            lines = ("\n" if number < header.line else line for number, line in enumerate(stream, 1))
            yield from (
                row for row in self.rows(lines) if row.cells != header.cells and not is_blank(row.cells)
            )


def scan_delimited(db: duckdb.DuckDBPyConnection, file: Path, known: set[str], scratch: Path) -> Scan:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    head, tail = _head_and_tail(file, _SAMPLE_BYTES, _BIG_FILE_BYTES)
    dialect, titles, header = _find_header(head, known)
    rows, is_closed = _sample_rows(file, head, tail, dialect, len(titles) + 1)
    data = _data(rows, header)
    names = header.cells
    # Some programs end every data row with a delimiter, so allow one more column, with no name. If there is
    # only one data row, the extra cell is an error.
    if len(data) > 1 and all(len(cells) == len(names) + 1 and not cells[-1].strip() for cells in data):
        names = [*names, ""]

    regular, skip = file, len(titles)
    if not (tail and is_closed and _is_regular(dialect, titles, [header, *rows], len(names))):
        regular, skip = _rewrite(file, dialect, header, names, scratch), 0
    read = partial(_source, width=len(names), delimiter=dialect.delimiter, skip=skip)
    parallel = bool(tail) and (
        _has_one_line_rows(names, rows) or can_read(db, read([regular], parallel=True))
    )
    is_plain = not titles and names == header.cells and _is_regular(dialect, [], [header], len(names))
    return Scan(
        (regular,),
        partial(read, parallel=parallel),
        names,
        sample=_sample(data, len(names)) if tail else (),
        locate=partial(_locate, file, dialect, header),
        delimiter=dialect.delimiter,
        like=partial(_scan_like, dialect, header) if is_plain else None,
    )


def _scan_like(dialect: Dialect, header: Row, file: Path) -> Scan:
    """Return the `Scan` that a file has if it is regular and begins with `header`. Few rows are looked at."""
    head, tail = _head_and_tail(file, _SERIES_SAMPLE_BYTES, 2 * _SERIES_SAMPLE_BYTES)
    rows, is_closed = _sample_rows(file, head, tail, dialect, 1)
    if not is_closed:
        raise BadFile(BAD_QUOTES)
    width = len(header.cells)
    return Scan(
        (file,),
        partial(_source, width=width, delimiter=dialect.delimiter, skip=0, parallel=True),
        header.cells,
        sample=_sample(_data(rows, header), width),
        locate=partial(_locate, file, dialect, header),
        delimiter=dialect.delimiter,
        check=partial(csv_source, width=width, delimiter=dialect.delimiter, parallel=True, has_nulls=False),
    )


def _sample_rows(file: Path, head: str, tail: str, dialect: Dialect, skip: int) -> tuple[list[Row], bool]:
    """Return the first rows after `skip` others, and the last rows if the file is big.

    The second result is false if the file may end inside a quoted cell. DuckDB can drop such a row silently.
    """
    rows = list(islice(dialect.parse(head), skip, None if tail else _SAMPLE_ROWS))
    if not tail:
        return rows, head.count('"') % 2 == 0
    # Drop the last row read from the start of a big file, as it may be cut off.
    last_rows = _complete_rows(tail, dialect, rows[:-1])
    return rows[:-1] + last_rows, bool(last_rows) or _count_quotes(file) % 2 == 0


def _count_quotes(file: Path) -> int:
    with file.open("rb") as stream:
        return sum(block.count(b'"') for block in iter(partial(stream.read, _BIG_FILE_BYTES), b""))


def _data(rows: list[Row], header: Row) -> list[list[str]]:
    return [row.cells for row in rows if not is_blank(row.cells) and row.cells != header.cells]


def _sample(data: list[list[str]], width: int) -> list[list[str]]:
    return [
        ["" if value in _UNLOADED_NULLS else value for value in cells]
        for cells in data
        if len(cells) == width
    ]


def _source(files: Sequence[Path], *, width: int, delimiter: str, skip: int, parallel: bool) -> str:
    """Return a FROM clause for regular files, in which an unloaded NULL is an empty cell.

    DuckDB's `nullstr` cannot do this: it would also take a quoted "NULL", or else miss a quoted marker.
    """
    values = []
    for name in map(cell, range(width)):
        is_null = " OR ".join(f"{name} = {literal(marker)}" for marker in _UNLOADED_NULLS)
        values.append(f"CASE WHEN {is_null} THEN NULL ELSE {name} END AS {name}")
    source = csv_source(files, width, delimiter=delimiter, skip=skip, parallel=parallel)
    return f"(SELECT {numbered(', '.join(values), files)} FROM {source})"


def _head_and_tail(file: Path, length: int, big_above: int) -> tuple[str, str]:
    """Return the text at the start and at the end of a big file. For a small one, return (all text, "")."""
    is_big = file.stat().st_size > big_above
    with file.open("rb") as stream:
        head = stream.read(length if is_big else -1).decode("utf-8-sig", "replace")
        stream.seek(-length if is_big else 0, io.SEEK_END)
        return head, stream.read().decode("utf-8", "replace")


def _find_header(head: str, known: set[str]) -> tuple[Dialect, list[Row], Row]:
    """Find the header row. Return the file's dialect, the title rows above the header, and the header.

    Each delimiter is tried. The one that gives the most `known` column names in one row wins.
    """
    newline = "\r" if re.match(r"[^\r\n]*\r(?!\r*\n)", head) and head.count("\r") > head.count("\n") else "\n"
    # Excel lets a first line such as `sep=;` name the delimiter.
    hint = re.match(r'"?sep=([,;\t|])', head, re.IGNORECASE)
    choices = []
    for delimiter in hint[1] if hint else ",;\t|":
        top = list(islice(Dialect(delimiter, newline, True).parse(head), HEADER_SEARCH_ROWS))
        score, index = find_header([[] if hint and row.line == 1 else row.cells for row in top], known)
        dialect = Dialect(delimiter, newline, f"{delimiter} " in top[index].text)
        choices.append(((score, len(top[index].cells)), dialect, top[:index], top[index]))
    return max(choices, key=lambda choice: choice[0])[1:]


def _complete_rows(tail: str, dialect: Dialect, head_rows: list[Row]) -> list[Row]:
    """Return the complete rows in `tail`, the end of a big file, or [] if they cannot be parsed reliably.

    `tail` starts in the middle of a row. A later line starts a new row if the number of quotes from there to
    the end of the file is even.
    """
    lines, quotes = io.StringIO(tail, newline=dialect.newline), tail.count('"')
    for line in lines:
        quotes -= line.count('"')
        if quotes % 2 == 0:
            break
    with suppress(BadFile):
        rows = list(dialect.rows(lines))
        # If the rows are damaged, DuckDB's scan reports it far sooner than a rewrite would.
        if len({len(row.cells) for row in head_rows[-1:] + rows if not is_blank(row.cells)}) == 1:
            return rows
    return []


def _is_regular(dialect: Dialect, titles: list[Row], rows: list[Row], width: int) -> bool:
    """Whether DuckDB's strict reader can take these rows, of which the first is the header."""
    return (
        not dialect.space_after_delimiter
        and not any('"' in row.text for row in titles)
        and {row.end for row in titles + rows} - {""} in ({"\n"}, {"\r\n"})
        # DuckDB takes the file's first line break for its line end, even inside quotes.
        and "\n" not in rows[0].text
        and all(len(row.cells) in (0, width) and not _has_lone_cr(row) for row in rows)
        and not any(any(row.cells) and is_blank(row.cells) for row in rows)
    )


def _has_lone_cr(row: Row) -> bool:
    return "\r" in row.text and _LONE_CR in "".join(row.cells)


def _has_one_line_rows(names: list[str], rows: list[Row]) -> bool:
    """Return whether every row probably fits on one line, judging by the column names and sample rows.

    DuckDB's parallel reader guesses where rows start, and fails if a line inside a cell looks like a row. It
    is still worth a try, because one thread is slow and keeps the whole file in memory.
    """
    has_free_text = any(re.search(r"(^|_)(text|sql|statement|query|message)$", normalize(n)) for n in names)
    return bool(rows) and not has_free_text and not any("\n" in row.text for row in rows)


def _rewrite(file: Path, dialect: Dialect, header: Row, names: list[str], scratch: Path) -> Path:
    """Copy the data rows with one kind of line end and one width. Refuse a row that lacks or adds a cell."""
    # Rows may leave out the last columns if those have no names.
    least = max((number for number, name in enumerate(names, 1) if name.strip()), default=len(names))
    copy, width = scratch_file(scratch), 0
    with copy.open("w", encoding="utf-8", newline="") as target:
        target.write(dialect.delimiter.join("x" * len(names)) + "\n")
        for row in dialect.data_rows(file, header):
            width = width or min(max(len(row.cells), least), len(names))
            if len(row.cells) != width:
                raise BadFile(f"line {row.line}: {wrong_width(len(row.cells), width)}")
            # Copy the original text where possible, as it keeps the difference between NULL and "NULL".
            needs_quotes = dialect.space_after_delimiter or _has_lone_cr(row)
            text = dialect.delimiter.join(map(_quote, row.cells)) if needs_quotes else row.text
            target.write(text + dialect.delimiter * (len(names) - width) + "\n")
    return copy


def _quote(value: str) -> str:
    return value if value == "NULL" else '"' + value.replace('"', '""').replace(_LONE_CR, "\r") + '"'


def _locate(file: Path, dialect: Dialect, header: Row, index: int, value: str) -> str | None:
    if file.stat().st_size <= _LOCATE_BYTES:
        with suppress(BadFile, UnicodeDecodeError):
            for row in dialect.data_rows(file, header):
                if row.cells[index : index + 1] == [value]:
                    return f"line {row.line}"
    return None
