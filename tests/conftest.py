import csv
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import mariadb, mysql, postgres, start_mariadb, start_postgres  # noqa: F401
from tests.standins.snowflake_server import snowflake, snowflake_server  # noqa: F401

HISTORY_COLUMNS = ["job_id", "start_time", "status", "job_type", "cru", "input_objects", "output_objects"]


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

    def run_command(*arguments, status=0):
        command = [sys.executable, "-m", "lineage_report", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run_command


@pytest.fixture
def read_csv():
    def read(path):
        with Path(path).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return read
