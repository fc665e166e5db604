"""Reads the general query log and the slow query log of MySQL and MariaDB.

Each has a `_SIGNATURE` pattern, which recognizes it from the start of a file. A statement is known to have
failed only if the slow log has an Errno field.
"""

import re
from collections.abc import Iterator

from lineage_report.sources.logs.records import Log, lines_until
from lineage_report.sources.logs.run_columns import Run, RunColumns, in_blocks, origin

_BANNER = r"\S.*, Version: .*started with:|T(?:cp p|CP P)ort: \d+|Time\s+Id\s+Command\s+Argument"
_USE = re.compile(r"use\s+`?([^`;\s]+)`?\s*;?\s*$", re.IGNORECASE)

GENERAL_SIGNATURE = r"^(?:\d{4}-\d\d-\d\dT\S+|\d{6} [ \d]\d:\d\d:\d\d|\t)\t *\d+ (?:Query|Connect|Execute)\t"
_COMMAND = (
    r"(?:(\d{4}-\d\d-\d\dT[\d:.]+)(Z|[-+][\d:]+)|(\d{6} [ \d]\d:\d\d:\d\d)|\t)"
    r"\t *(\d+) ([A-Z][A-Za-z_ ]+)(?:\t|\r?(?=\n|\Z))"
)
# _COMMAND's groups are made non-capturing.
_GENERAL_START = re.sub(r"\((?!\?)", "(?:", _COMMAND) + "|" + _BANNER
_GENERAL_RECORD = lines_until(_GENERAL_START, _COMMAND)
_CONNECT = re.compile(r"(\S*)@\S* (?:as \S+ )?on (\S*)")

SLOW_SIGNATURE = (
    r"^# (?:User@Host|Query_time): |\A.*started with:\s*\n.*\nTime\s+Id\s+Command\s+Argument\s*\Z"
)
_SLOW_START = f"# User@Host:|# Time: |{_BANNER}"
# The head of an entry, without its last line break.
_ENTRY = (
    r"(?:# Time: .*+\n|)(# User@Host:([^[\n]*+).*+(?:\n(?!# User@Host:|# Time: )#.*+)*+)"
    r"(?:\n(?i:use) +`?([^`;\s]+)`? *;?[ \r]*(?=\n)|)(?:\nSET (?:\w+=\d+,)*timestamp=(\d+(?:\.\d+)?);.*+|)"
)
_SLOW_RECORD = lines_until(_SLOW_START, _ENTRY)
_SECONDS = re.compile(r"Query_time: +(\d+(?:\.\d+)?)(?!\S)")
_THREAD = re.compile(r"(?:Thread_id| Id): +(\d+)")
_SCHEMA = re.compile(r" Schema: +(?:([^\s:]+)(?!\S))?")
_FAILED = re.compile(r"rrno: +[1-9]")


def general_runs(log: Log) -> Iterator[RunColumns]:
    return in_blocks(_general_runs(log))


def slow_runs(log: Log) -> Iterator[RunColumns]:
    return in_blocks(_slow_runs(log))


def _general_runs(log: Log) -> Iterator[Run]:
    # The user, database and session of each thread id.
    threads: dict[str, tuple[str | None, str | None, str]] = {}
    epoch = None
    records = log.records(_GENERAL_START, _GENERAL_RECORD)
    for line, record, iso, zone, short, thread, command, argument in records:
        if not command:
            _skip_unexpected(_BANNER, log, line, record)
            continue
        if command not in ("Query", "Execute", "Prepare"):
            argument, _, rest = argument.partition("\n")
            log.skip(line + 1, rest)
        argument = argument.strip()
        try:
            if short:
                iso, zone = f"20{short[:2]}-{short[2:4]}-{short[4:6]} {short[7:].replace(' ', '0')}", ""
            epoch = log.clock.epoch(iso, zone) if iso else epoch
        except ValueError:
            log.damage.add(line)
            continue
        user, database, session = threads.get(thread, (None, None, ""))
        if command in ("Query", "Execute") and argument:
            if argument[0] in "uU" and (used := _USE.match(argument)):
                threads[thread] = (user, used[1], session)
            yield line, epoch, None, origin(database, None, user, thread, session), argument, False, 1
        elif command in ("Connect", "Change user") and (connected := _CONNECT.match(argument)):
            threads[thread] = (connected[1], connected[2] or None, str(line))
        elif command == "Init DB":
            threads[thread] = (user, argument, session)
        elif command == "Quit":
            threads.pop(thread, None)


def _slow_runs(log: Log) -> Iterator[Run]:
    # The server writes `use` only when the database differs from the last entry's, of whatever thread.
    database = None
    for line, record, fields, user, used, time, statement in log.records(_SLOW_START, _SLOW_RECORD):
        if not fields:
            _skip_unexpected(f"# Time: |{_BANNER}", log, line, record)
            continue
        database = used or database
        sql, seconds = statement.strip(), _SECONDS.search(fields)
        if not (time and seconds and sql.endswith(";")):
            log.damage.add(line + record.startswith("# Time: "), "The entry is damaged or cut short")
        elif not sql.startswith("# administrator command"):
            schema, thread = _SCHEMA.search(fields), _THREAD.search(fields)
            sender = origin(
                schema[1] if schema else database, None, user.strip(), thread[1] if thread else "", ""
            )
            line += record.count("\n", 0, len(record) - len(statement)) + 1
            yield line, float(time), float(seconds[1]), sender, sql[:-1], bool(_FAILED.search(fields)), 1


def _skip_unexpected(expected: str, log: Log, line: int, record: str) -> None:
    """Count a record with no statement as damaged, except for a first line that matches `expected`."""
    first, _, rest = record.partition("\n")
    if not re.match(expected, first):
        log.skip(line, first)
    if rest:
        log.skip(line + 1, rest)
