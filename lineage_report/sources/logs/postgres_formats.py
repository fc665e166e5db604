"""Reads the messages in PostgreSQL's three log formats: stderr, csvlog and jsonlog.

Each format has a `_SIGNATURE` pattern, which recognizes it from the start of a file.
"""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, count, groupby
from math import inf, nan
from typing import TYPE_CHECKING, Any, NamedTuple

from lineage_report.sources.logs.clock import Clock
from lineage_report.sources.logs.records import Log, in_columns, split_in_columns
from lineage_report.sources.logs.run_columns import numbers

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# The start of a LOG message about a statement. The groups are its milliseconds, the step of running it, and
# the name of the prepared statement. Each may be missing.
_RUN = (
    r"(?:duration: (\d++\.?+\d*+) ms(?:  |(?=[ \r]*+$))|)"
    r"(?:(statement|parse|bind|execute fetch from|execute)( [^:\n]*+|): |)"
)
_LOG_MESSAGE = re.compile(rf"{_RUN}((?s:.*))")
_SEVERITIES = (
    *("LOG", "STATEMENT", "DETAIL", "ERROR", "FATAL", "PANIC", "WARNING", "NOTICE", "INFO", "HINT"),
    *("CONTEXT", "QUERY", "LOCATION", "BACKTRACE", "DEBUG"),
)
_SEVERITY = re.compile(rf"(.{{0,300}})({'|'.join(_SEVERITIES)})\d?")
_TIME = r"(\d\d\d\d-\d\d-\d\d \d\d:\d\d):(\d\d(?:\.\d++|))(?: ([A-Z]{3,5}\b(?!:  )|[-+]\d+)|)"
# A line's start, up to the colon after its severity. The groups are the text before the first timestamp,
# that timestamp's minute, seconds and zone, and the text after it.
# These patterns write an optional part as `(?:x|)`, which Python matches much faster than `(?:x)?`.
_PREFIX = (
    rf"(?:(|(?:[^:\n]|:(?!  )){{1,300}}?){_TIME}|)"
    rf"([^:\n]*+(?:(?:(?<!{'|'.join(name[-3:] for name in _SEVERITIES)}|UG\d):|:(?!  ))[^:\n]*+){{0,50}}+):  "
)
_SQLSTATE = r"(?:[0-9A-Z][0-9A-Z]{4}: |)"
# The lines of a message after its first start with a tab.
STDERR_LINE_BREAK = "\n\t"
_STDERR_START = r"(?!\t)"
# The line break before a message, and all that precedes its text.
_STDERR_HEAD = re.compile(
    rf"\n(?=[^\t])(?:{_PREFIX}(?:(?<=LOG:  ){_SQLSTATE}{_RUN}|{_SQLSTATE})|)", re.MULTILINE | re.ASCII
)
_ANY_TIME = re.compile(rf"(?=\d)(?:{_TIME}|\b(\d{{10}}\.\d{{3}})\b)")
# How common log_line_prefix values write each field. The first pattern that matches is used.
_SESSION = [re.compile(r"\b([0-9a-f]{8}\.[0-9a-f]+)\b")]
_PROCESS = [re.compile(each) for each in (r"\[(\d+)[]-]", r"\bpid=(\d+)", r"(?:^|\s)(\d+)\s")]
_USER = [re.compile(each) for each in (r"\buser=([^\s,]+)", r"([\w.$\ufffd-]+)@")]
_DATABASE = [
    re.compile(r"\b(?:db|database|dbname)=([\w$\ufffd-]+)"),
    re.compile(r"@([\w$\ufffd-]+)(?![\w.$-]*@)"),
]
# The number of a line in its session, as in `[%p-%l]` and `[%p]: [%l-1]`.
_LINE_COUNTER = re.compile(r"\]:? \[\d+-\d+\]|-\d+\]")
STDERR_SIGNATURE = r"^[^\t\n]{0,300}(?:LOG|STATEMENT):  "

# These patterns are loose, because saving a log from a spreadsheet changes separators, quotes and numbers.
_SEPARATOR = r"[,;\t|]"
_CELL = rf"[^,;\t|\n]*+{_SEPARATOR}"
# A record starts with a timestamp, and has its severity about eleven cells later.
_CSV_START = (
    rf'"?\d[-\d/.]{{5,9}}[ T\xa0]\d\d?:\d\d[^,;\t|\n]*+{_SEPARATOR}(?:{_CELL}){{10,14}}?'
    rf'[ "]*(?:{"|".join(_SEVERITIES)})\d?"?{_SEPARATOR}'
)
CSV_SIGNATURE = rf"\A(?:.*\n){{0,5}}?{_CSV_START}"
# A record's first cells mark its start, so one that is cut short does not swallow the next.
_CSV_RECORD = re.compile(rf'(?!\Z)([^"\n]*+(?:"[^"\n]*+(?:\n(?!{_CSV_START})[^"\n]*+)*+"?+[^"\n]*+)*+\n?+)')
_CSV_HEADER = re.compile(r"\W*(log.time\b|sep=|$)", re.IGNORECASE)
# A title above the first record is a single cell. Unlike a record that was cut short, it has no time first.
_CSV_TITLE = re.compile(r'(?!"?\d)(?:"[^"]*"|[^",;\t|]*+)(?:[,;|\s]|"")*+')
_CSV_COLUMNS = 22

JSON_SIGNATURE = r'^\{(?=.*"timestamp" ?:)(?=.*"backend_type" ?:|"timestamp").*"error_severity" ?:'


@dataclass(slots=True, eq=False)
class Prefix:
    """What a message says besides its text. Messages that have it in common share one object."""

    severity: str
    process: str = ""
    session: str = ""
    user: str | None = None
    database: str | None = None
    # The latest time in the prefix other than its first timestamp.
    other_time: float = nan
    connection: str = field(init=False)

    def __post_init__(self) -> None:
        self.connection = f"{self.process}/{self.session}"


class Messages(NamedTuple):
    """A block of messages, as columns. NaN stands for a number that is not logged."""

    lines: Sequence[int]
    # In seconds since 1970.
    times: "NDArray[np.float64]"
    prefixes: Sequence[Prefix]
    # These three are the groups of _RUN, and `texts` has what follows them.
    milliseconds: Sequence[str | None]
    steps: Sequence[str | None]
    names: Sequence[str | None]
    texts: Sequence[str]


_DAMAGED = Prefix("")


def stderr_messages(log: Log) -> Iterator[Messages]:
    import numpy as np

    read_numberless = lru_cache(maxsize=4096)(partial(_read_prefix, log.clock))

    @lru_cache(maxsize=4096)
    def read_prefix(text: str | None) -> Prefix:
        with suppress(ValueError):
            return read_numberless(_LINE_COUNTER.sub("]", text or ""))
        return _DAMAGED

    def read_minute(minute: str | None, zone: str | None) -> float:
        with suppress(ValueError):
            return log.clock.minute(minute, zone or "") if minute else nan
        return inf

    for first_line, block, first_bytes in log.blocks(_STDERR_START):
        lines = (first_line + np.flatnonzero(first_bytes != ord("\t"))).tolist()
        columns = split_in_columns(_STDERR_HEAD, f"\n{block}")
        befores, minutes, seconds, zones, afters, milliseconds, steps, names, texts = columns
        if any(befores):
            afters = [
                before + after if before else after for before, after in zip(befores, afters, strict=True)
            ]
        prefixes = list(map(read_prefix, afters))
        # Many messages in a row have the same minute.
        minute_starts: list[float] = []
        for minute_and_zone, same in groupby(zip(minutes, zones, strict=True)):
            minute_starts += [read_minute(*minute_and_zone)] * len(list(same))
        times = numbers(minute_starts) + numbers(seconds)
        for row in np.flatnonzero(times == inf).tolist():
            prefixes[row] = _DAMAGED
        # A last line with no line break may be cut off, even in the middle of a table's name.
        if lines and block[-1] != "\n" and not block.rstrip().endswith((";", " ms")):
            prefixes[-1] = _DAMAGED
        distinct = set(prefixes)
        if _DAMAGED in distinct:
            for row in (row for row, prefix in enumerate(prefixes) if prefix is _DAMAGED):
                steps[row] = None
                if afters[row] is not None or texts[row].partition("\n")[0].strip():
                    log.damage.add(lines[row])
        # A prefix may also have the session's start, %s, which is never later than the line's own time.
        if any(prefix.other_time > 0 for prefix in distinct):
            times = np.fmax(times, [prefix.other_time for prefix in prefixes])
        texts = list(map(str.rstrip, texts))
        yield Messages(lines, times, prefixes, milliseconds, steps, names, texts)


def _read_prefix(clock: Clock, text: str) -> Prefix:
    """Read a line's prefix without its first timestamp, for common log_line_prefix values."""
    if not (parts := _SEVERITY.fullmatch(text)):
        raise ValueError
    prefix, severity = parts.groups()
    times = [
        float(unix) if unix else clock.minute(minute, zone) + float(seconds)
        for minute, seconds, zone, unix in _ANY_TIME.findall(prefix)
    ]
    prefix = _ANY_TIME.sub("", prefix) if times else prefix
    session = _first(_SESSION, prefix) or ""
    process = _first(_PROCESS, prefix) or session
    user, database = _first(_USER, prefix), _first(_DATABASE, prefix)
    return Prefix(severity, process, session, user, database, max(times) if times else nan)


def _first(patterns: list[re.Pattern[str]], text: str) -> str | None:
    for pattern in patterns:
        if found := pattern.search(text):
            return found[1]
    return None


def csv_messages(log: Log) -> Iterator[Messages]:
    return _as_messages(_csv_rows(log))


def json_messages(log: Log) -> Iterator[Messages]:
    return _as_messages(_json_rows(log))


def _as_messages(rows: Iterator[tuple[int, float, Prefix, str]]) -> Iterator[Messages]:
    for lines, times, prefixes, texts in in_columns(rows, text=3):
        groups = [
            found.groups()
            if prefix.severity == "LOG" and (found := _LOG_MESSAGE.match(text))
            else (None, None, None, text)
            for prefix, text in zip(prefixes, texts, strict=True)
        ]
        milliseconds, steps, names, rest = zip(*groups, strict=True)
        yield Messages(
            lines, numbers(times), prefixes, milliseconds, steps, names, list(map(str.rstrip, rest))
        )


@lru_cache(maxsize=4096)
def _prefix_of(*cells: str | None) -> Prefix:
    severity, process, session, user, database = ((cell or "").strip() for cell in cells)
    return Prefix(severity, process, session, user, database)


def _csv_rows(log: Log) -> Iterator[tuple[int, float, Prefix, str]]:
    csv.field_size_limit(2**31 - 1)
    records = log.records(_CSV_START, _CSV_RECORD)
    top = []
    for line, record in records:
        if not _CSV_TITLE.fullmatch(record):
            top.append((line, record))
        if re.match(_CSV_START, record):
            break
    delimiter = found[0] if top and (found := re.search(_SEPARATOR, top[-1][1])) else ","
    # The reader is fed one record at a time, so that an unclosed quote cannot swallow the next record.
    given: list[str] = []
    reader = csv.reader(iter(given.pop, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    for line, record in chain(top, records):
        given.append(record)
        try:
            cells = next(reader)
            if len(cells) < _CSV_COLUMNS:
                raise ValueError
            epoch = log.clock.zoned_epoch(cells[0])
        except (csv.Error, ValueError, IndexError):
            if not _CSV_HEADER.match(record):
                log.damage.add(line)
            continue
        yield line, epoch, _prefix_of(cells[11], cells[3], cells[5], cells[1], cells[2]), cells[13]
        if cells[19]:
            yield line, epoch, _prefix_of("STATEMENT", cells[3], cells[5], cells[1], cells[2]), cells[19]


def _decoded(lines: list[str]) -> list[Any]:
    """Return each line's JSON value, or None for a damaged line. One call for all lines is faster."""
    with suppress(ValueError, RecursionError):
        if len(values := json.loads(f"[{','.join(lines)}]")) == len(lines):
            return list(values)
    half = len(lines) // 2
    return _decoded(lines[:half]) + _decoded(lines[half:]) if half else [None]


def _json_entries(log: Log) -> Iterator[tuple[int, str, Any]]:
    """Yield each line's number, text and JSON value."""
    for first_line, block, _ in log.blocks(""):
        records = block.removesuffix("\n").split("\n")
        yield from zip(count(first_line), records, _decoded(records), strict=False)


def _json_rows(log: Log) -> Iterator[tuple[int, float, Prefix, str]]:
    for line, record, entry in _json_entries(log):
        try:
            if "\\u" in record:
                # Raises for half of a surrogate pair, which is valid JSON but cannot be stored as UTF-8.
                json.dumps(entry, ensure_ascii=False).encode()
            value = entry.get
            sender = str(value("pid", "")), str(value("session_id", "")), value("user"), value("dbname")
            epoch = log.clock.zoned_epoch(value("timestamp"))
            prefix = _prefix_of(entry["error_severity"], *sender)
            yield line, epoch, prefix, (value("message") or "").rstrip()
            if statement := value("statement"):
                yield line, epoch, _prefix_of("STATEMENT", *sender), statement.rstrip()
        except (ValueError, KeyError, AttributeError, TypeError, RecursionError):
            log.skip(line, record)
