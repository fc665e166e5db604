"""A stand-in for a Snowflake account: fakesnow's server on loopback, for the real client to log in to."""

import json
import os
import shutil
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests import parts
from tests.servers import free_port, wait_for_port
from tests.standins.snowflake_views import VIEWS, columns_of

PASSWORD = "test-only-password"
# Without this, the client asks the cloud providers' metadata addresses where it is running.
NO_PROBING = {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true"}
_DUCKDB_TYPES = {
    "number": "bigint",
    "number(38,9)": "decimal(38,9)",
    "timestamp_ltz": "timestamptz",
    "array": "json",
    "object": "json",
}


def _table(view):
    return f"SNOWFLAKE.ACCOUNT_USAGE.{view.upper()}"


class Snowflake:
    connection = "standin"
    url = f"snowflake://{connection}"

    def __init__(self, home):
        self.home, self.port = home, free_port()
        self.connections_file = home / "connections.toml"
        self.environment = NO_PROBING | {
            "SNOWFLAKE_HOME": str(home),
            "SNOWFLAKE_DEFAULT_CONNECTION_NAME": self.connection,
        }
        self._login = {
            "account": "standin",
            "user": "lineage",
            "password": PASSWORD,
            "warehouse": "reporting",
            # fakesnow defines FLATTEN and other functions in the current database.
            "database": "snowflake",
            "schema": "account_usage",
            "host": "127.0.0.1",
            "port": self.port,
            "protocol": "http",
        }

    def configure(self, **changes):
        """Write connections.toml. A setting of None is left out."""
        settings = {key: value for key, value in (self._login | changes).items() if value is not None}
        lines = [f"[{self.connection}]", *(f"{key} = {json.dumps(value)}" for key, value in settings.items())]
        self.connections_file.write_text("\n".join(lines) + "\n")
        self.connections_file.chmod(0o600)

    def reset(self):
        """Make every view empty and readable, and forget the requests so far."""
        self.configure()
        statements = []
        for view in VIEWS:
            types = columns_of(view).items()
            columns = ", ".join(f'"{name.upper()}" {_DUCKDB_TYPES.get(kind, kind)}' for name, kind in types)
            statements.append(f"create or replace table {_table(view)} ({columns})")
        self.duckdb(";".join(statements))
        self._control(state={"refusals": [], "queries": [], "logins": [], "telemetry": []})

    def fill(self, view, rows):
        """Add dicts, or a Parquet or CSV file's rows, by column name. Times without a zone are in UTC."""
        if isinstance(rows, Path):
            source = f"'{rows}'"
        else:
            path, types = self.home / "rows.json", columns_of(view)
            with path.open("w") as file:
                for row in rows:
                    assert row.keys() <= types.keys(), f"{view} has no {row.keys() - types.keys()}"
                    file.write(json.dumps(row, default=str) + "\n")
            read_as = {name: _DUCKDB_TYPES.get(kind, kind) for name, kind in types.items()}
            source = f"read_json('{path}', format = 'newline_delimited', columns = {read_as})"
        self.duckdb(f"set timezone = 'UTC'; insert into {_table(view)} by name from {source}")

    def run(self, sql):
        """Run Snowflake SQL through the real client, and return its rows."""
        os.environ.update(NO_PROBING)
        import snowflake.connector

        parameters = {"CLIENT_TELEMETRY_ENABLED": False, "CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False}
        login = self._login | {"enable_server_session_keep_alive_auto_detection": False}
        with closing(snowflake.connector.connect(**login, session_parameters=parameters)) as session:
            return session.cursor().execute(sql).fetchall()

    def duckdb(self, sql):
        """Run DuckDB SQL on the database behind the server."""
        error = self._control(duckdb=sql).get("error")
        assert error is None, error

    def refuse(self, pattern, code, message):
        """Answer with an error each query that matches a regular expression. A login's text is `<login>`."""
        self._control(state={"refusals": [*self.seen("refusals"), (pattern, code, message)]})

    def revoke(self, view):
        message = f"SQL compilation error:\nObject '{_table(view)}' does not exist or not authorized."
        self.refuse(rf"account_usage\.{view}\b", 2003, message)

    def seen(self, what):
        """The "queries", "logins" or "telemetry" that the server has received since the last reset."""
        return self._control()[what]

    def _control(self, **request):
        with closing(HTTPConnection("127.0.0.1", self.port)) as http:
            http.request("POST", "/stand-in", json.dumps(request))
            return json.load(http.getresponse())


@contextmanager
def running_snowflake(home):
    program = parts.FAKESNOW.find()
    server, log = Snowflake(home), home / "server.log"
    python, app = shutil.which("python", path=Path(program).parent), Path(__file__).with_stem("snowflake_app")
    command = [python, "-I", app, str(server.port), PASSWORD]
    environment = os.environ | server.environment | {"TZ": "UTC"}
    with log.open("w") as output, subprocess.Popen(command, env=environment, stderr=output) as process:
        try:
            wait_for_port(server.port, process, log)
            # The first login creates its database and schema.
            server.run("select 1")
            server.reset()
            yield server
        finally:
            process.kill()


@pytest.fixture(scope="session")
def snowflake_server(tmp_path_factory):
    with running_snowflake(tmp_path_factory.mktemp("snowflake")) as server:
        yield server


@pytest.fixture
def snowflake(snowflake_server, monkeypatch):
    """An account with empty views. The environment makes it the client's default connection."""
    for name, value in snowflake_server.environment.items():
        monkeypatch.setenv(name, value)
    snowflake_server.reset()
    return snowflake_server
