"""Turns PostgreSQL's messages into runs. A statement's duration or error may come in a later message."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from lineage_report.sources.logs.postgres_formats import Message
from lineage_report.sources.logs.run import Clock, Run
from lineage_report.sources.runs.spool import Damage

_RUN = re.compile(
    r"(?:duration: (\d+(?:\.\d+)?) ms(?:  |$))?(?:(statement|execute( fetch from)? [^:\n]*): )?"
)
_SETTING = re.compile(
    r"(?:^|;)\s*(?:set\s+(?:(local)\s+|session\s+)?(?:search_path\s*(?:to\b|=)|schema\b)([^;]+)"
    r"|(reset\s+(?:search_path|all)|discard\s+all)\b|(?:commit|rollback|end|abort)\s*(?=;|$))",
    re.IGNORECASE,
)
_CONNECTED = re.compile(r"connection authorized: user=(\S+) database=(\S+)")
# Far more than a server has at once. Past this, the one that has been silent longest has ended.
_MAX_SESSIONS = 20_000


@dataclass(slots=True)
class _Session:
    name: str
    user: str | None = None
    database: str | None = None
    path: str | None = None
    local_path: str | None = None
    # The last statement, while its duration or error may still come.
    waiting: Run | None = None
    after_error: bool = False

    def follow_search_path(self, sql: str) -> None:
        for found in _SETTING.finditer(sql):
            local, schemas, reset = found.groups()
            self.local_path = _search_path(schemas) if local else None
            if reset or (schemas and not local):
                self.path = schemas and _search_path(schemas)


def _search_path(schemas: str) -> str | None:
    names = (name.strip(" \t\r\n'\"") for name in schemas.split(","))
    own = [name for name in names if name.lower() not in ("", "$user", "pg_catalog", "pg_temp", "default")]
    return ", ".join(own) or None


def reading(
    messages: Callable[[Iterable[str], Clock, Damage], Iterator[Message]],
) -> Callable[[Iterable[str], Clock, Damage], Iterator[Run]]:
    return lambda lines, clock, damage: _runs(messages(lines, clock, damage))


def _runs(messages: Iterator[Message]) -> Iterator[Run]:
    sessions: dict[tuple[str, str], _Session] = {}
    for message in messages:
        key = message.sender[:2]
        session = sessions.pop(key, None) or _Session(message.sender.session)
        if message.text.startswith("connection auth") and (connected := _CONNECTED.match(message.text)):
            yield from filter(None, [session.waiting])
            session = _Session(message.sender.session or str(message.line), connected[1], connected[2])
        sessions[key] = session
        if len(sessions) > _MAX_SESSIONS:
            oldest = list(sessions)[: _MAX_SESSIONS // 2]
            yield from filter(None, [sessions.pop(each).waiting for each in oldest])
        if message.severity == "LOG":
            session.after_error = False
            yield from _logged(session, message)
        elif message.severity in ("ERROR", "FATAL", "PANIC"):
            session.after_error = True
        elif message.severity == "STATEMENT" and session.after_error:
            waiting, session.waiting, session.after_error = session.waiting, None, False
            if waiting and waiting.sql == message.text:
                yield waiting._replace(failed=True)
            else:
                yield from filter(None, [waiting])
                yield _run(session, message, message.text, None)._replace(failed=True)
    yield from filter(None, (session.waiting for session in sessions.values()))


def _logged(session: _Session, message: Message) -> Iterator[Run]:
    found = _RUN.match(message.text)
    if not found or not found.end():
        return
    milliseconds, kind, fetches_more = found.groups()
    seconds = float(milliseconds) / 1000 if milliseconds else None
    sql = message.text[found.end() :]
    if waiting := session.waiting:
        session.waiting = None
        yield waiting if sql else waiting._replace(seconds=seconds)
    # Any other text is a parse, a bind or a plan, which repeat the statement.
    if kind and sql:
        run = _run(session, message, sql, seconds)
        run = run._replace(calls=0) if fetches_more else run
        if sql[:6].lower() not in ("select", "insert", "update") or ";" in sql[:-1]:
            session.follow_search_path(sql)
        if seconds is None:
            session.waiting = run
        else:
            yield run


def _run(session: _Session, message: Message, sql: str, seconds: float | None) -> Run:
    sender = message.sender
    return Run(
        message.line,
        message.epoch and message.epoch - (seconds or 0),
        seconds,
        sender.database or session.database,
        session.local_path or session.path,
        sender.user or session.user,
        sender.process,
        session.name,
        sql,
    )
