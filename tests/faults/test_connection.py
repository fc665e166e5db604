"""A database that goes away in the middle of a result. ClickZetta's cut results are in tests/sources."""

import socket
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path


def relay(source, target, drop_at=None):
    with suppress(OSError):
        while data := source.recv(65536):
            if drop_at and drop_at in data:
                target.sendall(data[: data.index(drop_at)])
                break
            target.sendall(data)
        target.shutdown(socket.SHUT_RDWR)


def test_postgresql_drops_mid_result(postgres, run):
    postgres.execute("create database dropped")
    postgres.execute("create table a (first_column int, last_column int)", "dropped")
    Path("table_lineage.html").write_text("the last report")

    def serve(listener):
        client = listener.accept()[0]
        with client, socket.create_connection((postgres.host, postgres.port)) as server:
            threading.Thread(target=relay, args=(client, server), daemon=True).start()
            relay(server, client, drop_at=b"last_column")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        url = replace(postgres, port=listener.getsockname()[1]).url("dropped")
        said = run("build", url, status=1).stderr
    assert "closed the connection" in said and postgres.password not in said
    assert Path("table_lineage.html").read_text() == "the last report"
