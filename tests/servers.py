"""Real database servers that the tests start for themselves."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests import parts


@dataclass
class Server:
    port: int
    # Holds `server.log` and the data folder, `data`, where relative log paths end up.
    folder: Path
    host: str = "127.0.0.1"
    user: str = "lineage"
    password: str = "test-only-password"

    @property
    def address(self):
        return f"{self.user}:{self.password}@{self.host}:{self.port}"


class Postgres(Server):
    def url(self, database="postgres"):
        return f"postgresql://{self.address}/{database}"

    def execute(self, sql, database="postgres"):
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(sql)


class MariaDB(Server):
    def url(self, database=""):
        return f"mysql://{self.address}/{database}"

    def connect(self, database=None, **more):
        import pymysql

        login = {"host": self.host, "port": self.port, "user": self.user, "password": self.password}
        return pymysql.connect(**login, database=database, autocommit=True, ssl_disabled=True, **more)

    def execute(self, sql, database=None):
        from pymysql.constants.CLIENT import MULTI_STATEMENTS

        with (
            self.connect(database, client_flag=MULTI_STATEMENTS) as connection,
            connection.cursor() as cursor,
        ):
            cursor.execute(sql)
            while cursor.nextset():
                pass


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_for_port(port, process, log):
    """Waits until a server that is starting listens on loopback. If it never does, fails with its log."""
    deadline = time.monotonic() + 120
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)


@contextmanager
def running_postgres(**settings):
    binaries = Path(parts.POSTGRESQL.find()).parent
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


@contextmanager
def _serving(server, command):
    """Runs MariaDB's or MySQL's server, and waits until it takes a login."""
    import pymysql

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 60
            while True:
                try:
                    server.connect().close()
                    break
                except pymysql.OperationalError:
                    is_starting = process.poll() is None and time.monotonic() < deadline
                    assert is_starting, (server.folder / "server.log").read_text()
                    time.sleep(0.1)
            yield
        finally:
            process.kill()


@contextmanager
def running_mariadb(**settings):
    daemon = parts.MARIADB.find()
    with tempfile.TemporaryDirectory(prefix="lineage-mariadb-") as name:
        server = MariaDB(free_port(), Path(name))
        log, setup = server.folder / "server.log", server.folder / "setup.sql"
        shared = ["--no-defaults", f"--datadir={server.folder / 'data'}", "--innodb-log-file-size=8M"]
        shared += ["--user=root"] if os.geteuid() == 0 else []
        install = ["mariadb-install-db", *shared, "--skip-test-db"]
        done = subprocess.run(install, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        account = f"'{server.user}'@'{server.host}'"
        setup.write_text(
            f"grant all on *.* to {account} identified by '{server.password}' with grant option;\n"
        )
        own = {
            "bind_address": server.host,
            "port": server.port,
            "socket": server.folder / "socket",
            "log_error": log,
            "init_file": setup,
            "skip_name_resolve": 1,
            "character_set_server": "utf8mb4",
            "innodb_flush_log_at_trx_commit": 0,
        }
        flags = [f"--{key}={value}" for key, value in (own | settings).items()]
        with _serving(server, [daemon, *shared, *flags]):
            yield server


@pytest.fixture(scope="session")
def start_mariadb():
    """Starts a server with extra settings, such as `general_log=1`, that lasts for the session."""
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(running_mariadb(**settings))


@pytest.fixture(scope="session")
def mariadb(start_mariadb):
    return start_mariadb()


@pytest.fixture(scope="session")
def mysql():
    daemon = parts.MYSQL.find()
    with tempfile.TemporaryDirectory(prefix="lineage-mysql-") as name:
        server = MariaDB(free_port(), Path(name))
        log, setup = server.folder / "server.log", server.folder / "setup.sql"
        account = f"'{server.user}'@'{server.host}'"
        setup.write_text(
            f"create user {account} identified by '{server.password}';\n"
            f"grant all on *.* to {account} with grant option;\n"
        )
        command = [daemon, "--no-defaults", f"--datadir={server.folder / 'data'}", f"--log-error={log}"]
        command += ["--innodb-redo-log-capacity=8M", "--innodb-flush-method=nosync", "--skip-log-bin"]
        command += ["--user=root"] if os.geteuid() == 0 else []
        done = subprocess.run([*command, "--initialize-insecure", f"--init-file={setup}"], check=False)
        assert done.returncode == 0, log.read_text()
        command += [f"--bind-address={server.host}", f"--port={server.port}", f"--socket={name}/socket"]
        with _serving(server, [*command, "--mysqlx=OFF", "--skip-name-resolve", "--performance-schema=OFF"]):
            yield server
