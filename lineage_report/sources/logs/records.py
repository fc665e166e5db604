"""Splits a log into records, which may span lines. It works on large blocks, as a loop over lines is slow."""

import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate, chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from lineage_report.errors import LineageError
from lineage_report.formats.text import HEAD_BYTES, encoding_of, open_bytes, stream_text
from lineage_report.sources.logs.clock import Clock
from lineage_report.sources.runs.spool import Damage

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_RECORD_CHARACTERS = 100_000_000
BLOCK_CHARACTERS = 1 << 17
# The size of a message or a run without its text, as counted towards the size of a block or a batch.
ROW_CHARACTERS = 80


class Block(NamedTuple):
    first_line: int
    text: str
    # The first byte of each line.
    first_bytes: "NDArray[np.uint8]"


@dataclass(frozen=True)
class Log:
    path: Path
    file: TextIO
    clock: Clock
    damage: Damage
    # The lines of the statements whose transaction was rolled back.
    rolled_back: "array[int]" = field(default_factory=lambda: array("q"))

    def blocks(self, start: str) -> Iterator[Block]:
        """Yield the log in blocks of complete records.

        A line that begins with the pattern `start` must be the first of a record.
        """
        before_last_record = re.compile(rf"(?s:.*)\n(?!\Z)(?={start})")
        line, rest = 1, ""
        while more := self.file.read(max(BLOCK_CHARACTERS, len(rest))):
            rest += more + self.file.readline(MAX_RECORD_CHARACTERS)
            # The last record may go on in the next block.
            if found := before_last_record.match(rest):
                block, rest = _block(line, found[0]), rest[found.end() :]
                line += len(block.first_bytes)
                yield block
            if len(rest) >= MAX_RECORD_CHARACTERS:
                raise LineageError(
                    f"{self.path}: the entry on line {line:,} has {MAX_RECORD_CHARACTERS:,} characters "
                    "or more, which is the limit. Remove it, or copy the log again."
                )
        if rest:
            yield _block(line, rest)

    def records(self, start: str, record: re.Pattern[str]) -> Iterator[tuple[Any, ...]]:
        """Yield each record's line number, followed by the groups of the pattern `record`.

        That must match whole lines, starting at any line. Its first group must be the whole record.
        """
        return chain.from_iterable(_records(block, record) for block in self.blocks(start))

    def skip(self, line: int, text: str) -> None:
        """Count each line of the text that is not blank as damaged."""
        for number, each in enumerate(text.split("\n"), line):
            if each.strip():
                self.damage.add(number)


def _block(first_line: int, text: str) -> Block:
    import numpy as np

    data = np.frombuffer(f"\n{text}".encode(), np.uint8)
    return Block(first_line, text, data[1:][np.flatnonzero(data[:-1] == ord("\n"))])


def _records(block: Block, record: re.Pattern[str]) -> Iterator[tuple[Any, ...]]:
    groups = split_in_columns(record, block.text)[:-1]
    lines = accumulate(map(str.count, groups[0], repeat("\n")), initial=block.first_line)
    return zip(lines, *groups, strict=False)


def split_in_columns(pattern: re.Pattern[str], text: str) -> list[list[Any]]:
    """Return a list for each of the pattern's groups, and a last one with the text after each match."""
    # `split` gives all groups in one flat list, which is quicker to make than a tuple for each match.
    parts, width = pattern.split(text), pattern.groups + 1
    return [parts[column::width] for column in range(1, width + 1)]


def in_columns(rows: Iterator[tuple[Any, ...]], text: int) -> Iterator[list[tuple[Any, ...]]]:
    """Yield rows as columns, about a block at a time. `text` is the position of the text in a row."""
    block, size = [], 0
    for row in rows:
        block.append(row)
        if (size := size + len(row[text]) + ROW_CHARACTERS) >= BLOCK_CHARACTERS:
            yield list(zip(*block, strict=True))
            block, size = [], 0
    if block:
        yield list(zip(*block, strict=True))


def lines_until(start: str, head: str) -> re.Pattern[str]:
    """Return a pattern for a record: a line and those after it, until the next that begins with `start`.

    Its groups are the record, those of `head` if the record begins with that, and the rest of the record.
    """
    return re.compile(rf"(?!\Z)((?:{head}|)(.*+\n?+(?:(?!{start}).*+(?:\n|\Z))*+))")


def other_encoding(path: Path) -> str | None:
    """Return the encoding of a log that is not in UTF-8, or None for one in which only some lines are not.

    The start of a log does not show this: it is often plain ASCII, or has binary data in a string.
    """
    sample = bytearray()
    with open_bytes(path) as file:
        while len(sample) < HEAD_BYTES and (lines := file.readlines(HEAD_BYTES)):
            sample += b"".join([line for line in lines if not line.isascii()])
    words = set(re.findall(r"[^\0-\x7f]+", sample.decode(errors="surrogateescape")))
    # A short word in another encoding may be valid UTF-8 by chance.
    if sum(map(str.isprintable, words)) * 5 > len(words):
        return None
    return encoding_of(bytes(sample).replace(b"\0", b""), None)


@contextmanager
def open_log(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """Open a log as text, skipping any zero bytes at its start.

    A log starts with zero bytes if logrotate emptied it while the server was still writing to it.
    """
    with stream_text(path, encoding) as file:
        while file.encoding != "utf-16-be" and (head := file.buffer.peek()).startswith(b"\0"):
            file.buffer.read(len(head) - len(head.lstrip(b"\0")))
        yield file
