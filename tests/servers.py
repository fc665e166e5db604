"""Real database servers that the tests start for themselves."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Postgres:
    port: int
    # Holds the data folder and `server.log`.
    folder: Path
    host: str = "127.0.0.1"
    user: str = "lineage"
    password: str = "test-only-password"

    def url(self, database="postgres"):
        return f"postgresql://{self.user}:{self.password}@{self.host}:{self.port}/{database}"

    def execute(self, sql, database="postgres"):
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(sql)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def _postgres_binaries():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if found[-1] is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's initdb is not installed")
    return Path(found[-1]).parent


@contextmanager
def running_postgres(**settings):
    binaries = _postgres_binaries()
    # PostgreSQL refuses to run as root, and no other user can enter pytest's own folders.
    owner = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="lineage-postgres-") as name:
        server = Postgres(free_port(), Path(name))
        data, password = server.folder / "data", server.folder / "password"
        password.write_text(server.password)
        if owner:
            for path in (server.folder, password):
                shutil.chown(path, owner)

        def run(program, *arguments):
            command = [binaries / program, "-D", data, *arguments]
            done = subprocess.run(command, user=owner, cwd=name, capture_output=True, text=True, check=False)
            assert done.returncode == 0, done.stdout + done.stderr

        run(
            "initdb",
            "-U",
            server.user,
            "--pwfile",
            password,
            "-A",
            "scram-sha-256",
            "-EUTF8",
            "--no-locale",
            "-N",
        )
        own = {
            "listen_addresses": server.host,
            "port": server.port,
            "unix_socket_directories": "",
            "fsync": "off",
        }
        with (data / "postgresql.conf").open("a") as file:
            file.writelines(f"{key} = '{value}'\n" for key, value in (own | settings).items())
        run("pg_ctl", "-w", "-l", server.folder / "server.log", "start")
        try:
            yield server
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture(scope="session")
def start_postgres():
    """Starts a server with extra settings, such as `log_statement="all"`, that lasts for the session."""
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(running_postgres(**settings))


@pytest.fixture(scope="session")
def postgres(start_postgres):
    return start_postgres()
