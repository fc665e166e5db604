"""Streams the events of a file: JSON Lines, an array, or objects one after another."""

import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import IO, Any

from lineage_report.errors import LineageError
from lineage_report.formats.text import start_of, stream_text

MAX_EVENT_CHARACTERS = 100_000_000

_CHUNK = 1 << 18
_SIGNS = (re.compile(r'"(eventTime|runId)"\s*:'), re.compile(r'"namespace"\s*:|openlineage\.io'))
_SPANS_LINES = re.compile(r'\s*(\[\s*[{\]]|\{\s*\n\s+")')
_BETWEEN_EVENTS = re.compile(r"[\s,\[\]]*")


def claims(path: Path) -> bool:
    start = start_of(path, _CHUNK)
    return all(sign.search(start) for sign in _SIGNS)


def read_events(path: Path) -> Iterator[tuple[int, Any]]:
    """Yield (line number, event) for each event in the file. The event is None for a line of invalid JSON."""
    read = _documents if _SPANS_LINES.match(start_of(path, _CHUNK)) else _lines
    with stream_text(path) as file:
        yield from read(file, path)


def _lines(file: IO[str], path: Path) -> Iterator[tuple[int, Any]]:
    for number in count(1):
        if not (line := file.readline(MAX_EVENT_CHARACTERS)):
            return
        if len(line) == MAX_EVENT_CHARACTERS:
            raise LineageError(f"{path}: line {number} is over 100 MB. Write one event on each line.")
        if not line.isspace():
            try:
                event = json.loads(line.rstrip().removesuffix(","))
            except (ValueError, RecursionError):
                event = None
            yield number, event


def _documents(file: IO[str], path: Path) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder().raw_decode
    text, at, line = "", 0, 1
    while True:
        start = between.end() if (between := _BETWEEN_EVENTS.match(text, at)) else at
        line += text.count("\n", at, start)
        try:
            event, at = decode(text, start)
        except (ValueError, RecursionError):
            rest = text[start:]
            more = file.read(max(_CHUNK, len(rest))) if len(rest) < MAX_EVENT_CHARACTERS else ""
            if not more and not rest:
                return
            if not more:
                # Unlike JSON Lines, there is no telling where the next event starts.
                raise LineageError(
                    f"{path}: the event that starts on line {line} is not valid JSON. "
                    "Repair it, or write one event on each line."
                ) from None
            text, at = rest + more, 0
        else:
            yield line, event
            line += text.count("\n", start, at)
