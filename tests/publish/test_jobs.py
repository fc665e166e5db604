import logging
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from lineage_report.config import resolve_options, resolve_publishing
from lineage_report.errors import LineageError, UsageError
from lineage_report.publish.unattended import unattended
from tests.servers import free_port

CONFIG = Path("lineage-report.toml")
LOG = Path("log/lineage-report.log")


def test_the_starter_publishes_beside_itself_and_is_never_overwritten(run):
    Path("job").mkdir()
    run("init", "job/a.toml")
    run("publish", "--config", "job/a.toml")
    assert Path("job/site/nightly/latest.html").exists() and "Published" in ("job" / LOG).read_text()
    CONFIG.write_text("# mine")
    run("init", status=1)
    assert CONFIG.read_text() == "# mine"


def test_variables_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("PW", "a@b/c")
    CONFIG.write_text(
        'sources = "mysql://me:${PW}@db"\nselect = ["${PW}", "$${PW}"]\npublish.to = "${UNSET}"'
    )
    options = resolve_options()
    assert (options.sources, options.select) == (("mysql://me:a%40b%2Fc@db",), ("a@b/c", "${PW}"))
    assert resolve_publishing(to="site") == {"to": "site"}
    with pytest.raises(UsageError, match="variable UNSET"):
        resolve_publishing()


@pytest.mark.parametrize(
    ("text", "hint"),
    [("publish.kep = 1", "mean 'keep'"), ("keep = 1", "under [publish]"), ("publish.days = 1", "at the top")],
)
def test_an_unknown_key_is_explained_and_logged(run, text, hint):
    CONFIG.write_text(text)
    assert hint in run("publish", status=2).stderr and hint in LOG.read_text()


def test_no_secret_is_printed_or_logged(run, monkeypatch):
    monkeypatch.setenv("TOKEN", "dummy-token")
    CONFIG.write_text('sources = "${TOKEN}.csv"')
    said = run("publish", "--to", "site", status=1).stderr
    said += run("publish", "--to", f"sftp://me:dummy-word@127.0.0.1:{free_port()}/site", status=1).stderr
    assert "${TOKEN}.csv" in said and "sftp://me:***@" in said
    assert "dummy" not in said + LOG.read_text()


def test_the_log_says_that_a_run_was_stopped():
    with pytest.raises(KeyboardInterrupt), unattended(None):
        raise KeyboardInterrupt
    assert "ERROR Stopped" in LOG.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full")
def test_a_log_that_cannot_be_written_fails_the_run_without_a_traceback(capsys):
    with pytest.raises(LineageError, match=r"No space left on device\. The report was"), unattended(None):
        log = logging.getLogger("lineage_report")
        log.handlers[-1].setStream(Path("/dev/full").open("w")).close()  # noqa: SIM115
        log.info("Publishing")
    LOG.unlink()
    LOG.symlink_to("/dev/full")
    with pytest.raises(LineageError, match="Nothing was published"), unattended(None):
        pytest.fail("The run began")
    assert capsys.readouterr().err == ""


def test_a_run_goes_on_if_there_is_no_place_for_a_log(capsys):
    Path("log").touch()
    with unattended(None):
        (line,) = capsys.readouterr().err.splitlines()
    assert "This run has no log" in line


def test_the_log_rotates(run):
    LOG.parent.mkdir()
    LOG.write_text("x" * 1_000_000)
    run("publish", status=2)
    assert LOG.stat().st_size < 1000 and Path(f"{LOG}.1").exists()


def test_a_terminal_gets_no_prompt(postgres):
    url = postgres.url().replace(f":{postgres.password}", "")
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "lineage_report", "publish", url, "--to", "site"]
    result = subprocess.run(
        command, stdin=terminal, capture_output=True, text=True, timeout=60, start_new_session=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert result.returncode == 1 and "Password for" not in result.stderr
