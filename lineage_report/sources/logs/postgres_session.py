"""What must be remembered of one PostgreSQL session to understand its later log messages."""

import re
from array import array
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Final

from lineage_report.sources.logs.postgres_commands import COMMAND, STATEMENT, search_path
from lineage_report.sources.logs.postgres_formats import Prefix
from lineage_report.sources.logs.run_columns import Run, origin

# A single statement that starts with one of these changes neither the search path nor the transaction.
_PLAIN_STARTS = frozenset(
    spelled for word in ("select", "insert", "update", "delete", "create") for spelled in (word, word.upper())
)
_CONNECTED = re.compile(r"connection authorized: user=(\S+) database=(\S+)")
_DISCONNECTED = ("disconnection: ", "unexpected EOF on client connection")
# Prepared statements and savepoints for each session. Past this, the oldest is assumed never to be used.
_MAX_NAMES = 1_000
# Positions in a Run, which is a plain tuple for speed.
_SECONDS: Final = 2
_SQL: Final = 4
_FAILED: Final = 5


@dataclass(slots=True)
class Session:
    # That of the latest message.
    prefix: Prefix
    # The session adds to these two: the runs that it has pieced together from several messages, and the lines
    # of the statements that were rolled back.
    runs: list[Run]
    rolled_back: "array[int]"
    # These three come from the message "connection authorized", for a prefix that does not have them.
    name: str = ""
    user: str | None = None
    database: str | None = None
    origin: str = ""
    # The search_path from SET, and the one from SET LOCAL, which ends with the transaction.
    path: str | None = None
    local_path: str | None = None
    # The lines of the open transaction's statements, or None outside a transaction.
    uncommitted: "array[int] | None" = None
    is_aborted: bool = False
    # For each savepoint, and under "" for BEGIN: the length of `uncommitted` and the two paths at that time.
    savepoints: dict[str, tuple[int, str | None, str | None]] = field(default_factory=dict)
    # The last statement, while its duration or error may still come.
    waiting: Run | None = None
    after_error: bool = False
    # In the extended query protocol, a statement is parsed, bound and executed, each with its own duration.
    parse_seconds: dict[str, float] = field(default_factory=dict)
    bound: Run | None = None
    # With log_duration, a parse and a bind log a duration and no text.
    textless_seconds: tuple[float, ...] = ()
    executed_names: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.set_prefix(self.prefix)

    def set_prefix(self, prefix: Prefix) -> None:
        self.prefix = prefix
        self.origin = origin(
            prefix.database or self.database,
            self.local_path or self.path,
            prefix.user or self.user,
            prefix.process,
            prefix.session or self.name,
        )

    def start(self, line: int, sql: str) -> str:
        """Record that a statement ran, and return its `origin`."""
        if self.waiting or self.bound:
            self.finish_runs()
        self.after_error, self.textless_seconds, before = False, (), self.origin
        if sql[:6] not in _PLAIN_STARTS or (";" in sql and ";" in sql[:-1]):
            self._follow(line, sql)
        elif self.uncommitted is not None:
            self._add_uncommitted(line, sql)
        return before

    def finish_runs(self) -> None:
        """Stop waiting for later messages about the last statement.

        A bind with no logged execution counts: it ran, but faster than log_min_duration_statement.
        """
        self.runs += filter(None, (self.waiting, self.bound))
        self.waiting = self.bound = None

    def add(
        self, line: int, time: float, seconds: float | None, step: str | None, name: str | None, text: str
    ) -> None:
        """Record a message that is not a run by itself. The arguments are a row of `Messages`."""
        if not (step and text):
            self._add_other(line, time, seconds, text)
            return
        self.after_error = False
        if step == "parse":
            self.parse_seconds[text] = seconds or 0
            if len(self.parse_seconds) > _MAX_NAMES:
                del self.parse_seconds[next(iter(self.parse_seconds))]
            return
        started = time - seconds if seconds else time
        if step == "bind":
            if self.waiting or self.bound:
                self.finish_runs()
            total = self.parse_seconds.pop(text, 0) + (seconds or 0)
            self.bound = (line, started, total, self.origin, text, False, 1)
            return
        earlier = self._take_preparation(text, name) if step == "execute" else 0
        spent = earlier + (seconds or 0) if earlier else seconds
        run = (line, started, spent, self.start(line, text), text, False, int(step != "execute fetch from"))
        if seconds is None:
            self.waiting = run
        else:
            self.runs.append(run)

    def _add_other(self, line: int, time: float, seconds: float | None, text: str) -> None:
        severity = self.prefix.severity
        if severity in ("ERROR", "FATAL", "PANIC"):
            self.after_error, self.is_aborted = True, self.uncommitted is not None
            if severity != "ERROR":
                self._end_transaction()
        elif severity == "STATEMENT" and self.after_error:
            self._add_failed(line, time, text)
        elif severity == "LOG":
            self.after_error = False
            # A duration with other text is a plan from auto_explain, which would count a statement twice.
            if seconds is not None and not text:
                self._add_duration(seconds)
            elif connected := _CONNECTED.match(text):
                self.finish_runs()
                self.name, (self.user, self.database) = str(line), connected.groups()
                self.path = self.local_path = self.uncommitted = None
                self.parse_seconds, self.textless_seconds, self.executed_names = {}, (), set()
                self.set_prefix(self.prefix)
            elif text.startswith(_DISCONNECTED):
                self.is_aborted = True
                self._end_transaction()

    def _add_duration(self, seconds: float) -> None:
        if run := self.waiting:
            self.waiting = None
            self.runs.append((*run[:_SECONDS], (run[_SECONDS] or 0) + seconds, *run[_SECONDS:][1:]))
        else:
            self.textless_seconds = (*self.textless_seconds[-1:], seconds)

    def _add_failed(self, line: int, time: float, sql: str) -> None:
        self.after_error, self.textless_seconds = False, ()
        if (run := self.waiting) and run[_SQL] == sql:
            self.waiting = None
            self.runs.append((*run[:_FAILED], True, *run[_FAILED:][1:]))
        else:
            spent = self._take_preparation(sql, None) or None
            self.finish_runs()
            self.runs.append((line, time, spent, self.origin, sql, True, 1))

    def _take_preparation(self, sql: str, name: str | None) -> float:
        """Return and clear the seconds that it took to parse and bind `sql`, which was prepared as `name`."""
        seconds = self.parse_seconds.pop(sql, 0) if self.parse_seconds else 0
        if self.bound and self.bound[_SQL] == sql:
            seconds, self.bound = seconds + (self.bound[_SECONDS] or 0), None
        if steps := self.textless_seconds:
            self.textless_seconds = ()
            # A prepared statement that has run before was not parsed again, so only the bind counts.
            seconds += sum(steps[-1:] if name in self.executed_names else steps)
            if name and "<unnamed>" not in name and len(self.executed_names) < _MAX_NAMES:
                self.executed_names.add(name)
        return seconds

    def _follow(self, line: int, sql: str) -> None:
        """Record what the SQL does to the transaction and to the search path."""
        is_one = ";" not in sql[:-1] and sql[0].isalpha()
        for statement in (sql.removesuffix(";"),) if is_one else map(itemgetter(1), STATEMENT.finditer(sql)):
            if statement[:6] not in _PLAIN_STARTS and (command := COMMAND.match(statement)):
                self._follow_command(command)
            else:
                self._add_uncommitted(line, statement)
        if self.local_path and self.uncommitted is None:
            self._set_paths(self.path, None)

    def _add_uncommitted(self, line: int, statement: str) -> None:
        # Many clients end every transaction with ROLLBACK, even if it only read.
        if self.uncommitted is not None and not statement.startswith(("SELECT", "select")):
            self.uncommitted.append(line)

    def _follow_command(self, command: re.Match[str]) -> None:
        match command.lastgroup:
            case "path" if command["local"]:
                self._set_paths(self.path, search_path(command["path"]))
            case "path":
                self._set_paths(search_path(command["path"]), None)
            case "reset":
                self._set_paths(None, None)
            case "begin":
                self._begin()
            case "savepoint":
                self._add_savepoint(command["savepoint"])
            case "back_to":
                self._roll_back_to(command["back_to"])
            case _:
                # After an error, COMMIT rolls back too.
                self.is_aborted |= bool(command["rollback"])
                self._end_transaction()
                if command["chain"]:
                    self._begin()

    def _begin(self) -> None:
        self.uncommitted, self.is_aborted = array("q"), False
        self.savepoints = {"": (0, self.path, None)}

    def _add_savepoint(self, name: str) -> None:
        if self.uncommitted is not None:
            self.savepoints[name.lower()] = (len(self.uncommitted), self.path, self.local_path)
            if len(self.savepoints) > _MAX_NAMES:
                del self.savepoints[next(filter(None, self.savepoints))]

    def _roll_back_to(self, name: str) -> None:
        self.is_aborted = False
        if self.uncommitted is not None and name.lower() in self.savepoints:
            kept, *paths = self.savepoints[name.lower()]
            self.rolled_back += self.uncommitted[kept:]
            del self.uncommitted[kept:]
            self._set_paths(*paths)

    def _end_transaction(self) -> None:
        if self.is_aborted:
            self._roll_back_to("")
        self.uncommitted = None
        self._set_paths(self.path, None)

    def _set_paths(self, path: str | None, local_path: str | None) -> None:
        if (path, local_path) != (self.path, self.local_path):
            self.path, self.local_path = path, local_path
            self.set_prefix(self.prefix)
