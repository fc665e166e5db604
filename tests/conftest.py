import csv
import gc
from pathlib import Path

import pytest

from lineage_report.store import Store
from tests.forked_command import run_command
from tests.parts import skipped_summary
from tests.servers import mariadb, mysql, postgres, start_mariadb, start_postgres  # noqa: F401
from tests.standins.snowflake_server import snowflake, snowflake_server  # noqa: F401
from tests.viewer.chromium import browser  # noqa: F401

HISTORY_COLUMNS = ["job_id", "start_time", "status", "job_type", "cru", "input_objects", "output_objects"]
# Fixtures that start a server, which takes seconds. All the tests that use one run in the same worker.
SERVERS = ("spark", "snowflake_server", "bigquery_server", "seaweed", "mariadb", "postgres")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        group = next((name for name in SERVERS if name in item.fixturenames), None)
        if "browser" in item.fixturenames:
            # The tests of one file share the pages that it builds.
            group = group or item.path.stem
        if group and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(group))


def pytest_collection_finish():
    # Otherwise each full garbage collection walks through every imported library and every collected test.
    gc.freeze()


def pytest_unconfigure(config):
    """End the output by saying what was skipped."""
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    if terminal and terminal.stats and not config.option.collectonly:
        terminal.write_line("\n".join(skipped_summary(terminal.stats.get("skipped", []))))


@pytest.fixture(autouse=True, scope="session")
def one_thread_per_worker(worker_id):
    """Parallel workers already fill the cores. Commands that the tests start still use all of them."""
    if worker_id == "master":
        yield
        return
    open_store = Store.__post_init__

    def open_with_one_thread(store):
        open_store(store)
        store.db.execute("set threads = 1")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Store, "__post_init__", open_with_one_thread)
        yield


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder, away from the repository's config."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINEAGE_REPORT_KEY", "a key for tests")


@pytest.fixture
def history(tmp_path):
    """Writes a job history from (inputs, outputs, cru, overrides) tuples or from dicts."""

    def write(jobs, name="job_history.csv", columns=HISTORY_COLUMNS):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            for index, job in enumerate(jobs):
                if isinstance(job, tuple):
                    inputs, outputs, cru, *more = job
                    job = {"input_objects": inputs, "output_objects": outputs, "cru": cru, **dict(*more)}
                defaults = {"start_time": "2026-12-01 00:00:00", "status": "SUCCEED", "job_type": "SQL_JOB"}
                writer.writerow({"job_id": f"{name}-{index}", **defaults, **job})
        return path

    return write


@pytest.fixture
def run():
    """Runs the real command, and checks its exit status and that it shows no traceback."""

    def run_and_check(*arguments, status=0):
        result = run_command([*map(str, arguments)])
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run_and_check


@pytest.fixture
def read_csv():
    def read(path):
        with Path(path).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return read
