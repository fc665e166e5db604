"""A stand-in for clickzetta-connector 1.0.31. It has a folder to itself so that tests can leave it out."""

import logging
from datetime import datetime
from zoneinfo import ZoneInfo

import clickzetta_engine as engine

_log = logging.getLogger("clickzetta.connector.v0.client")


def connect(*, username=None, password=None, magic_token=None, hints=None, **settings):
    # Like the real one, this ignores keywords that it does not know, `pat` among them.
    for name in ("service", "instance", "workspace", "vcluster"):
        if not settings.get(name):
            raise ValueError(f"{name} must be specified")
    if not ((username and password) or magic_token):
        raise ValueError("username and password or token must be specified")
    if engine.fault() == "network":
        raise ConnectionError("HTTPSConnectionPool(host='warehouse.invalid', port=443): Read timed out.")
    if engine.fault() == "login" or (username, password) != (engine.USERNAME, engine.PASSWORD):
        _fail(f"user:{username} login to clickzetta failed. error:{password} was rejected")
    return Connection(settings["workspace"], hints or {})


def _fail(message):
    _log.error(message)
    raise Exception(message)


class Connection:
    def __init__(self, workspace, hints):
        self.workspace, self.hints, self.closed = workspace, hints, False

    def cursor(self):
        if self.closed:
            _fail("Connection is closed")
        return Cursor(self)

    def close(self):
        self.closed = True


class Cursor:
    def __init__(self, connection):
        self.connection, self.description, self._rows = connection, None, iter(())

    def execute(self, operation, parameters=None):
        hints = self.connection.hints | (parameters or {}).get("hints", {})
        sql = engine.split_statements(operation)[0]  # the real one drops the rest
        try:
            columns, rows = engine.execute(sql, hints, self.connection.workspace)
        except engine.JobTimedOut:
            engine.log(sql=sql, hints=hints, error="JOB_TIMEOUT")
            _fail(f"submit sql job:{engine.JOB_ID} timeout. killed by lakehouse")
        except engine.JobFailed as error:
            engine.log(sql=sql, hints=hints, error=error.code)
            _fail(f"Execute sql job failed, job_id: {engine.JOB_ID}, state: FAILED, error: {error}")
        engine.log(sql=sql, hints=hints, columns=columns, rows=len(rows))
        zone = ZoneInfo(hints.get("cz.sql.timezone", engine.SERVER_ZONE))
        self.description = tuple((name, *[None] * 6) for name in columns)
        self._rows = (
            tuple(cell.replace(tzinfo=zone) if isinstance(cell, datetime) else cell for cell in row)
            for row in rows
        )

    def fetchall(self):
        return list(self._rows)

    def close(self):
        self._rows = iter(())
