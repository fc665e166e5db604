"""A real nginx and a real S3-compatible server, both on loopback."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from tests import parts
from tests.servers import free_port

KEY, SECRET = "dummy-access-key", "dummy-secret-key"


@contextmanager
def serving(command, folder, ready):
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 90
        while True:
            with suppress(OSError):
                ready()
                break
            assert server.poll() is None and time.monotonic() < deadline, (folder / "server.log").read_text()
            time.sleep(0.2)
        yield
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def nginx(tmp_path):
    """The address, under a sub-path, of the folder `site`."""
    program = parts.NGINX.find()
    port = free_port()
    drafts = "".join(
        f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
        http {{ access_log off; {drafts}
            server {{ listen 127.0.0.1:{port}; location /team/lineage/ {{ alias {tmp_path}/site/; }} }} }}
    """)
    command = [program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with serving(command, tmp_path, lambda: socket.create_connection(("127.0.0.1", port)).close()):
        yield f"http://127.0.0.1:{port}/team/lineage/"


@pytest.fixture(scope="session")
def sftp_host():
    """The port and the key of SeaweedFS's SFTP server."""
    import paramiko

    return free_port(), paramiko.ECDSAKey.generate()


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory, sftp_host):
    import s3fs

    program = parts.SEAWEEDFS.find()
    folder = tmp_path_factory.mktemp("seaweed")
    identity = {
        "name": "test",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    user = {"Username": "test", "Password": SECRET, "HomeDir": "/", "Permissions": {"/": ["*"]}}
    (folder / "users.json").write_text(json.dumps([user]))
    sftp_host[1].write_private_key_file(str(folder / "host_key"))
    ports = {
        part + kind: free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in (".port", ".port.grpc")
    }
    command = [
        *(program, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *(
            "-s3",
            "-s3.config=s3.json",
            "-s3.port.iceberg=0",
            "-master.volumeSizeLimitMB=64",
            "-volume.max=32",
        ),
        *("-master.raftHashicorp", "-volume.minFreeSpace=1MiB"),
        *(
            "-sftp",
            f"-sftp.port={sftp_host[0]}",
            "-sftp.sshPrivateKey=host_key",
            "-sftp.userStoreFile=users.json",
        ),
        *(f"-{flag}={port}" for flag, port in ports.items()),
    ]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        files = s3fs.S3FileSystem(key=KEY, secret=SECRET, endpoint_url=endpoint, use_listings_cache=False)

        def ready():
            socket.create_connection(("127.0.0.1", ports["s3.port"])).close()
            files.makedirs("reports", exist_ok=True)
            files.pipe_file("reports/ready", b"yes")

        with serving(command, folder, ready):
            yield files


@pytest.fixture
def bucket(seaweed, tmp_path, monkeypatch):
    """A config that publishes to the server, and the path there."""
    monkeypatch.setenv("TEST_SECRET", SECRET)
    root = f"reports/{tmp_path.name}"
    (tmp_path / "lineage-report.toml").write_text(f"""
        [publish]
        to = "s3://{root}"
        endpoint = "{seaweed.endpoint_url}"
        access_key = "{KEY}"
        secret_key = "${{TEST_SECRET}}"
    """)
    return root
