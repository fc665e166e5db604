"""The general and the slow log of MySQL and MariaDB. Neither marks a statement that failed."""

import re
from collections.abc import Iterable, Iterator

from lineage_report.sources.logs.run import Clock, Run
from lineage_report.sources.runs.spool import Damage

_COMMAND = re.compile(
    r"(?:(\d{4}-\d\d-\d\dT[\d:.]+)(Z|[-+][\d:]+)|(\d{6} [ \d]\d:\d\d:\d\d)|\t)"
    r"\t *(\d+) ([A-Z][A-Za-z_ ]+)(?:\t|\r?$)"
)
GENERAL_SIGN = r"^(?:\d{4}-\d\d-\d\dT\S+|\d{6} [ \d]\d:\d\d:\d\d|\t)\t *\d+ (?:Query|Connect|Execute)\t"
SLOW_SIGN = r"^# (?:User@Host|Query_time): |\A.*started with:\s*\n.*\nTime\s+Id\s+Command\s+Argument\s*\Z"
_BANNER = re.compile(
    r"\S.*, Version: .*started with:|Tcp port: \d+|TCP Port: \d+|Time\s+Id\s+Command\s+Argument"
)
_USE = re.compile(r"use\s+`?([^`;\s]+)`?\s*;?\s*$", re.IGNORECASE)
_CONNECT = re.compile(r"(\S*)@\S* (?:as \S+ )?on (\S*)")
_FIELD = re.compile(r"\b(Query_time|Thread_id|Id|Schema|Last_errno|Errno): +([^\s:]+)(?!\S)")
_TIMESTAMP = re.compile(r"SET (?:\w+=\d+,)*timestamp=(\d+(?:\.\d+)?);")


def general_runs(lines: Iterable[str], clock: Clock, damage: Damage) -> Iterator[Run]:
    threads: dict[str, tuple[str | None, str | None, str]] = {}
    epoch = None
    for number, found, argument in _commands(lines, damage):
        iso, zone, short, thread, command = found.groups()
        try:
            if iso:
                epoch = clock.epoch(iso, zone)
            elif short:
                epoch = clock.epoch(f"20{short[:2]}-{short[2:4]}-{short[4:6]} {short[7:].replace(' ', '0')}")
        except ValueError:
            damage.add(number)
            continue
        user, database, session = threads.get(thread, (None, None, ""))
        if command in ("Connect", "Change user") and (connected := _CONNECT.match(argument)):
            threads[thread] = (connected[1], connected[2] or None, str(number))
        elif command == "Init DB":
            threads[thread] = (user, argument, session)
        elif command == "Quit":
            threads.pop(thread, None)
        elif command in ("Query", "Execute") and argument:
            if used := _USE.match(argument):
                threads[thread] = (user, used[1], session)
            yield Run(number, epoch, None, None, database, user, thread, session, argument)


def _commands(lines: Iterable[str], damage: Damage) -> Iterator[tuple[int, re.Match[str], str]]:
    head: tuple[int, re.Match[str]] | None = None
    parts: list[str] = []
    for number, line in enumerate(lines, 1):
        found = _COMMAND.match(line)
        if found or _BANNER.match(line):
            if head:
                yield *head, "".join(parts).strip()
            head, parts = ((number, found), [line[found.end() :]]) if found else (None, [])
        elif head and head[1][5] in ("Query", "Execute", "Prepare"):
            parts.append(line)
        elif line.strip():
            damage.add(number)
    if head:
        yield *head, "".join(parts).strip()


def slow_runs(lines: Iterable[str], _clock: Clock, damage: Damage) -> Iterator[Run]:
    # The server writes `use` only when the database differs from the last entry's, of whatever thread.
    database = None
    for start, entry in _entries(lines, damage):
        body = next((index for index, line in enumerate(entry) if line[0] != "#"), len(entry))
        fields = dict(_FIELD.findall("".join(entry[:body])))
        if body < len(entry) and (used := _USE.match(entry[body])):
            database, body = used[1], body + 1
        time = _TIMESTAMP.match(entry[body]) if body < len(entry) else None
        sql = "".join(entry[body + 1 :]).strip()
        seconds = re.fullmatch(r"\d+(\.\d+)?", fields.get("Query_time", ""))
        if not (time and seconds and sql.endswith(";")):
            damage.add(start, "The entry is damaged or cut short")
        elif not sql.startswith("# administrator command"):
            names_schema = any(" Schema: " in line for line in entry[:body])
            yield Run(
                start + body + 1,
                float(time[1]),
                float(seconds[0]),
                None,
                fields.get("Schema") if names_schema else database,
                entry[0].removeprefix("# User@Host:").partition("[")[0].strip(),
                fields.get("Thread_id") or fields.get("Id", ""),
                "",
                sql.removesuffix(";"),
                failed=fields.get("Errno", fields.get("Last_errno", "0")) != "0",
            )


def _entries(lines: Iterable[str], damage: Damage) -> Iterator[tuple[int, list[str]]]:
    start = 0
    entry: list[str] = []
    for number, line in enumerate(lines, 1):
        begins = line.startswith("# User@Host:")
        if begins or line.startswith("# Time: ") or _BANNER.match(line):
            if entry:
                yield start, entry
            start, entry = number, [line] if begins else []
        elif entry:
            entry.append(line)
        elif line.strip():
            damage.add(number)
    if entry:
        yield start, entry
