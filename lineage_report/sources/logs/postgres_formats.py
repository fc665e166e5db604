"""The three forms of PostgreSQL's log, as messages."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from lineage_report.sources.logs.run import Clock
from lineage_report.sources.runs.spool import Damage

_TIME = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?)(?: ([A-Z]{3,5}\b(?!:  )|[-+]\d+))?")
CSV_SIGN = (
    r"\A(?:.*\n){0,3}?\d{4}-\d\d-\d\d [\d:.]+ [-+\w]+,[^,\n]*,[^,\n]*,\d+,[^,\n]*,[0-9a-f]+\.[0-9a-f]+,\d+,"
)
JSON_SIGN = r'^\{"timestamp": ?"[^\n]{0,2000}"error_severity":'
STDERR_SIGN = r"^[^\t\n]{0,300}(?:LOG|STATEMENT):  "

_LINE = re.compile(
    r"(.{0,300}?)(LOG|STATEMENT|DETAIL|ERROR|FATAL|PANIC|WARNING|NOTICE|INFO|HINT|CONTEXT|QUERY|LOCATION"
    r"|BACKTRACE|DEBUG\d?):  (?:[0-9A-Z]{5}: )?"
)
# The same, several times faster, for the lines that nearly all are.
_USUAL_LINE = re.compile(r"([^L]{0,300}+)(LOG):  (?:[0-9A-Z]{5}: )?")
_CSV_START = re.compile(
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} [-+\w]+,[^,]*,[^,]*,\d*,[^,]*,[0-9a-f]+\.[0-9a-f]+,"
)
_CSV_COLUMNS = 22


class Sender(NamedTuple):
    process: str
    session: str
    user: str | None
    database: str | None


class Message(NamedTuple):
    line: int
    epoch: float | None
    sender: Sender
    severity: str
    text: str


def stderr_messages(lines: Iterable[str], clock: Clock, damage: Damage) -> Iterator[Message]:
    head: tuple[int, float | None, Sender, str] | None = None
    parts: list[str] = []
    for number, line in enumerate(lines, 1):
        if line[0] == "\t":
            if head:
                parts.append(line[1:])
            continue
        if head:
            yield Message(*head, "".join(parts).rstrip())
            head = None
        found = _USUAL_LINE.match(line)
        if not found or ":  " in found[1]:
            found = _LINE.match(line)
        # A last line with no end may have been cut inside a table's name.
        if not found or (line[-1] != "\n" and not line.rstrip().endswith((";", " ms"))):
            if line.strip():
                damage.add(number)
            continue
        prefix, epoch = found[1], None
        if time := _TIME.search(prefix):
            prefix = prefix[: time.start()] + prefix[time.end() :]
            try:
                epoch = clock.epoch(time[1], time[2] or "")
            except ValueError:
                damage.add(number)
                continue
        head, parts = (number, epoch, _sender(prefix), found[2]), [line[found.end() :]]
    if head:
        yield Message(*head, "".join(parts).rstrip())


@lru_cache(maxsize=4096)
def _sender(prefix: str) -> Sender:
    """What the usual forms of log_line_prefix tell."""

    def first(*patterns: str) -> str | None:
        return next((found[1] for pattern in patterns if (found := re.search(pattern, prefix))), None)

    session = first(r"\b([0-9a-f]{8}\.[0-9a-f]+)\b") or ""
    return Sender(
        first(r"\[(\d+)[]-]", r"\bpid=(\d+)", r"(?:^|\s)(\d+)\s") or session,
        session,
        first(r"\buser=([^\s,]+)", r"([\w.$-]+)@"),
        first(r"\b(?:db|database|dbname)=([\w$-]+)", r"@([\w$-]+)(?![\w.$-]*@)"),
    )


def csv_messages(lines: Iterable[str], clock: Clock, damage: Damage) -> Iterator[Message]:
    csv.field_size_limit(2**31 - 1)
    for number, record in _csv_records(lines):
        try:
            cells = next(csv.reader([record], strict=True))
            if len(cells) < _CSV_COLUMNS:
                raise ValueError
            sender = Sender(cells[3], cells[5], cells[1], cells[2])
            yield from _messages(number, _epoch(cells[0], clock), sender, cells[11], cells[13], cells[19])
        except (csv.Error, ValueError):
            damage.add(number)


def _csv_records(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """A record's first cells mark its start, so one that is cut short does not swallow the next."""
    start, quotes = 0, 0
    parts: list[str] = []
    for number, line in enumerate(lines, 1):
        if parts and (quotes % 2 == 0 or _CSV_START.match(line)):
            yield start, "".join(parts)
            parts = []
        if parts:
            parts.append(line)
            quotes += line.count('"')
        elif line.strip():
            start, parts, quotes = number, [line], line.count('"')
    if parts:
        yield start, "".join(parts)


def json_messages(lines: Iterable[str], clock: Clock, damage: Damage) -> Iterator[Message]:
    for number, line in enumerate(lines, 1):
        try:
            entry = json.loads(line)
            sender = Sender(
                str(entry.get("pid", "")),
                str(entry.get("session_id", "")),
                entry.get("user"),
                entry.get("dbname"),
            )
            epoch, severity = _epoch(entry["timestamp"], clock), entry["error_severity"]
            yield from _messages(
                number, epoch, sender, severity, entry.get("message"), entry.get("statement")
            )
        except (ValueError, KeyError, AttributeError, TypeError, RecursionError):
            if line.strip():
                damage.add(number)


def _epoch(time: str, clock: Clock) -> float:
    local, _, zone = time.rpartition(" ")
    return clock.epoch(local, zone)


def _messages(
    line: int, epoch: float, sender: Sender, severity: str, text: str | None, statement: str | None
) -> Iterator[Message]:
    yield Message(line, epoch, sender, severity, (text or "").rstrip())
    if statement:
        yield Message(line, epoch, sender, "STATEMENT", statement.rstrip())
