"""One rule says what a job's status means, in every kind of file."""

import csv

import pytest

from lineage_report import load

COLUMNS = {
    "job history": ("job_id", "start_time", "status", "cru", "job_text", "input_objects", "output_objects"),
    "statements": ("id", "start_time", "status", "cost", "sql"),
    "snowflake": ("query_id", "start_time", "execution_status", "total_elapsed_time", "query_text"),
}


@pytest.fixture(params=COLUMNS)
def runs(request, tmp_path):
    """Load a file in which each table has one job an hour, with the given statuses."""

    def read(statuses):
        columns = COLUMNS[request.param]
        with (tmp_path / "runs.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(columns)
            for table, each in statuses.items():
                for hour, status in enumerate(each):
                    job = (f"{table}{hour}", f"2026-12-01 0{hour}:00:00", status, 1000)
                    writer.writerow(
                        (*job, f"insert into {table} select x from a", "a", table)[: len(columns)]
                    )
        lineage = load(tmp_path / "runs.csv")
        return lineage.tables.set_index("table_name"), lineage

    return read


def test_longer_forms_of_a_failure(runs):
    failures = ["FAILED_WITH_ERROR", "Failed (timeout)", "CANCELLED_BY_USER", "timed out", " internal_error"]
    successes = ["SUCCEED", "SUCCESS_WITH_FAILURES", "Success (0 errors)", "DONE", ""]
    tables, _ = runs({f"t{number}": ["SUCCEED", each] for number, each in enumerate(failures + successes)})
    assert list(tables.drop("a").status) == ["failing"] * len(failures) + ["ok"] * len(successes)


def test_an_unfinished_job_is_neither_a_write_nor_a_failure(runs, read_csv):
    tables, lineage = runs(
        {
            "broken": ["SUCCEED", "FAILED", "RUNNING"],
            "never": ["FAILED", "QUEUED"],
            "fine": ["SUCCEED", "running"],
            "fresh": ["RUNNING"],
        }
    )
    assert tables.status.dropna().to_dict() == {"broken": "failing", "never": "failing", "fine": "ok"}
    assert {name: time.hour for name, time in tables.last_write.dropna().items()} == {"broken": 0, "fine": 0}
    assert tables.dml_job_cnt["broken"] == 3
    lineage.export("out")
    evidence = {
        row["table_name"]: row["evidence"] for row in read_csv("out/table_relation.csv") if row["upstream"]
    }
    assert evidence == {"broken": "", "never": "failed", "fine": "", "fresh": ""}
