"""Looks at the start of a file that was found in a folder, to rule it out without reading all of it."""

import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.formats.json_rows import JSON_START
from lineage_report.formats.scan import HEADER_SEARCH_ROWS
from lineage_report.formats.text import HEAD_BYTES, NOT_TEXT, open_bytes, read_text, stream_text

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SAMPLE_CHARACTERS = 8192
# A workbook's texts are stored in one list, sheet after sheet, so a header may be far from its start.
_WORKBOOK_TEXT_BYTES = 16 * HEAD_BYTES
_ENDS_WORD = re.compile(r"\w[ -]?\Z")


def check_text(path: Path, encoding: str | None) -> None:
    """Raise `LineageError` if a file of code cannot be opened or decoded, or is binary."""
    with open_bytes(path) as file:
        head = file.peek()
    is_plain = len(head) < HEAD_BYTES and head.isascii() and b"\0" not in head
    sample = (head.decode() if is_plain else read_text(path, encoding))[:_SAMPLE_CHARACTERS]
    # Text may have a stray control character. In random bytes, one in twelve is one.
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 50:
        raise LineageError(f"{path}: {NOT_TEXT}")


def ascii_start(path: Path, size: int) -> bytes:
    """Return a file's first bytes without the zero ones, so that UTF-16 shows its keywords too."""
    with path.open("rb") as file:
        return file.read(size).replace(b"\0", b"")


def start_of_table(path: Path, encoding: str | None) -> str | None:
    """Return text that holds the header and first rows of a tabular file, or None if it must be opened."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        # Opening it reads only its footer.
        return None
    if suffix == ".xlsx":
        return _start_of_workbook(path)
    with suppress(LineageError), stream_text(path, encoding) as file:
        return file.read(HEAD_BYTES)
    # A gzip file that is cut short still shows its header to zlib.
    with suppress(OSError, zlib.error), path.open("rb") as raw:
        start = zlib.decompressobj(wbits=31).decompress(raw.read(HEAD_BYTES), HEAD_BYTES)
        return start.decode(errors="replace") or None
    return None


def _start_of_workbook(path: Path) -> str | None:
    import zipfile

    parts = []
    try:
        with zipfile.ZipFile(path) as book:
            for name in book.namelist():
                is_texts = name.lower().endswith("sharedstrings.xml")
                if is_texts or "worksheets/" in name:
                    with book.open(name) as part:
                        parts.append(part.read(_WORKBOOK_TEXT_BYTES if is_texts else HEAD_BYTES))
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return None
    # On one line, so that all of it is searched for the header.
    return re.sub(r"[\r\n]", " ", b"".join(parts).decode(errors="replace")) or None


def columns_in(start: str, columns: Iterable[str]) -> set[str]:
    """Return those of the columns that the start of a file may have, as a header cell or as a JSON key.

    >>> sorted(columns_in("Job ID,a query,SQL", ["job_id", "query", "sql"]))
    ['job_id', 'sql']
    """
    text = start.lstrip().lower()
    if not JSON_START.match(text):
        lines = islice(re.finditer(r"[^\r\n]+", text), 2 * HEADER_SEARCH_ROWS)
        text, end = "\n".join(line[0] for line in lines), r"(?![ -]?\w)"
    else:
        # cz-cli lists the names under "columns".
        end = r'\s*"' if '"columns"' in text else r'\s*"\s*:'
    return {
        column
        for column in columns
        if any(
            not _ENDS_WORD.search(text, max(match.start() - 2, 0), match.start())
            for match in re.finditer(re.escape(column).replace("_", r"[\s_-]+") + end, text)
        )
    }
