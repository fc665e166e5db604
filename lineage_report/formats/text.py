"""Turns a file's bytes into text."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader, BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any

from lineage_report.errors import LineageError

MAX_TEXT_BYTES = 200_000_000
# The encoding of a file that is not read into memory is taken from this many of its first bytes.
HEAD_BYTES = 1 << 20
NOT_TEXT = (
    "the file is not text, or its encoding is unclear. Save it as UTF-8, or name its encoding with "
    "--encoding, such as gbk, windows-1250 or shift_jis."
)
_WIDE = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_NARROW = ["utf-8", "gb18030", "cp1252", "cp1251"]
_NON_ASCII_WORD = re.compile(rb"(?<!\w)\w*+[\x80-\xff][\w@-~\x80-\xff]*")


def encoding_of(content: bytes, named: str | None, least_confidence: float = 0) -> str:
    """The encoding to read `content` in. `named` is --encoding, which applies unless the text is Unicode."""
    if b"\0" in content:
        sample, candidates = content, _WIDE
    else:
        # Show chardet only the non-ASCII words. Given a whole file that is mostly ASCII, it mistakes a few
        # Chinese names for Windows-1252.
        words = [] if content.isascii() else dict.fromkeys(_NON_ASCII_WORD.findall(content))
        sample, candidates = b" %b " % b"  ".join(words), _NARROW
    if not sample.strip():
        return named or "utf-8"
    import chardet

    guess = chardet.detect(sample, include_encodings=candidates, compat_names=False, no_match_encoding=None)
    found = guess["encoding"] if guess["confidence"] >= least_confidence else None
    return found if found and found.startswith("utf") else named or found or "utf-8"


def head_of(file: BufferedReader) -> bytes:
    """Return the first bytes of an open file, without consuming them.

    Non-ASCII bytes at the end are dropped, because they may be only part of a character.
    """
    return file.peek().rstrip(bytes(range(0x80, 0x100)))


def read_text(path: Path, encoding: str | None = None) -> str:
    """Return the whole file as text, with every kind of line end turned into a line feed."""
    with open_bytes(path) as file:
        content = file.read(MAX_TEXT_BYTES + 1)
        if len(content) > MAX_TEXT_BYTES:
            raise LineageError(
                f"{path} is over {MAX_TEXT_BYTES // 10**6} MB. Split it, or leave its data out."
            )
        return TextIOWrapper(BytesIO(content), encoding_of(content, encoding)).read().removeprefix("\ufeff")


@contextmanager
def stream_text(
    path: Path, encoding: str | None = None, head_bytes: int = HEAD_BYTES
) -> Iterator["TextIOWrapper[BufferedReader]"]:
    """Open a log or a JSON file, which is Unicode unless `encoding` is given.

    A server logs each client's bytes as they came, so bytes that do not fit the encoding become U+FFFD.
    """
    with open_bytes(path, head_bytes) as file:
        found = encoding_of(head_of(file), encoding or "utf-8")
        yield TextIOWrapper(file, "utf-8-sig" if found == "utf-8" else found, errors="replace", newline="\n")


def start_of(path: Path, characters: int) -> str:
    """Return the first characters of a log or JSON file, to detect its kind, or "" if it is unreadable."""
    with suppress(LineageError), stream_text(path, head_bytes=characters) as file:
        return file.read(characters)
    return ""


@contextmanager
def open_bytes(path: Path, head_bytes: int = HEAD_BYTES) -> Iterator[BufferedReader]:
    """Open a file, gzipped or not, and report a failure to read or decode it."""
    try:
        raw: Any = gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb", buffering=0)  # noqa: SIM115
        with BufferedReader(raw, head_bytes) as file:
            yield file
    except UnicodeError:
        raise LineageError(f"{path}: {NOT_TEXT}") from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise LineageError(
            f"{path}: cannot be read, as it is not gzip data or is cut short. Copy or export it again."
        ) from None
    except OSError as error:
        raise LineageError(f"{path}: cannot be read ({error.strerror}). Copy or export it again.") from None
