"""The connection to BigQuery, with the real client against the stand-in."""

import logging
import sys
from datetime import UTC, datetime

import pytest

from lineage_report.errors import LineageError, UsageError, WarehouseTimeout
from lineage_report.sources.bigquery.connection import GB, Project
from tests.standins import bigquery_server as standin

bigquery, bigquery_server = standin.bigquery, standin.bigquery_server


def count_jobs(project):
    return project.run(f"select count(*) as n from {project.view('JOBS')}")[1]


def test_a_query_runs_in_the_region_with_a_label_a_timeout_and_a_cap(bigquery, caplog):
    when = datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)
    table = {"project_id": "p", "dataset_id": "d", "table_id": "t"}
    bigquery.fill_jobs([{"job_id": "a", "creation_time": when, "referenced_tables": [table]}])
    project = Project("acme-prod", "US", 1, "acme-billing")
    sql = f"select job_id as ID, creation_time, t.table_id from {project.view('JOBS')} j, "
    sql += "unnest(j.referenced_tables) as t"
    with caplog.at_level(logging.INFO):
        assert project.run(sql) == (["id", "creation_time", "table_id"], [("a", when, "t")])
    assert "will scan 0.01 GB" in caplog.text
    dry, real = bigquery.queries
    assert (dry.dry_run, real.dry_run, real.location, real.project) == (True, False, "US", "acme-billing")
    assert real.configuration["labels"] == {"tool": "lineage-report"}
    assert int(real.configuration["jobTimeoutMs"]) == 600_000
    assert int(real.configuration["query"]["maximumBytesBilled"]) == GB
    assert bigquery.run(sql)[0]["creation_time"] == when


def test_a_result_of_several_pages_is_whole(bigquery, monkeypatch):
    monkeypatch.setattr(standin, "PAGE_ROWS", 7)
    _, rows = Project("acme-prod", "us", 1).run("select n from unnest(generate_array(1, 30)) n order by n")
    assert rows == [(n,) for n in range(1, 31)]


def test_the_cap_holds_for_the_whole_run(bigquery):
    bigquery.bytes_per_query = GB
    project = Project("acme-prod", "us", 2.5)
    assert count_jobs(project) == count_jobs(project) == [(0,)]
    with pytest.raises(LineageError, match=r"\?max_gb=N.*fewer --days"):
        count_jobs(project)
    assert project.billed_bytes == 2 * GB
    limits = [q.configuration["query"]["maximumBytesBilled"] for q in bigquery.queries if not q.dry_run]
    assert [int(limit) / GB for limit in limits] == [2.5, 1.5]


def test_the_cap_holds_when_the_estimate_is_too_low(bigquery):
    sizes = iter([0, 2 * GB])
    bigquery.bytes_per_query = lambda sql: next(sizes)
    with pytest.raises(LineageError, match=r"\?max_gb=N"):
        count_jobs(Project("acme-prod", "us", 1))


def test_listing_columns_is_free(bigquery):
    bigquery.fill_jobs([], without=["edition"])
    assert Project("acme-prod", "us", 1).columns_of("JOBS") == set(standin.VIEWS["JOBS"]) - {"edition"}
    assert all(query.dry_run for query in bigquery.queries)


@pytest.mark.parametrize("error", ["timeout", "resourcesExceeded", "responseTooLarge"])
def test_a_query_that_is_too_large_is_a_timeout(bigquery, error):
    bigquery.fail(error, times=1)
    project = Project("acme-prod", "us", 1)
    with pytest.raises(WarehouseTimeout):
        count_jobs(project)
    assert count_jobs(project) == [(0,)]


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ("jobs.create", "--role=roles/bigquery.jobUser"),
        ("denied", "gserviceaccount.com --role=roles/bigquery.resourceViewer"),
        ("disabled", "gcloud services enable bigquery.googleapis.com"),
        ("expired", "gcloud auth application-default login"),
        ("no login", "gcloud auth application-default login"),
        ("no client", ".[bigquery]"),
        ("project", "gcloud projects list"),
        ("region", "bq ls"),
    ],
)
def test_a_failure_is_one_line_with_its_remedy(bigquery, monkeypatch, capfd, fault, remedy):
    if fault in standin.ERRORS:
        bigquery.fail(fault)
    bigquery.login_expired = fault == "expired"
    if fault == "no login":
        # google-auth keeps NO_GCE_CHECK from its first import, which may have come before the fixture.
        monkeypatch.setattr("google.auth.compute_engine._metadata._NO_GCE_CHECK", True)
        monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS")
    if fault == "no client":
        monkeypatch.setitem(sys.modules, "google.cloud.bigquery", None)
    name, region = "other" if fault == "project" else "acme-prod", "usa" if fault == "region" else "us"
    with pytest.raises(LineageError) as raised:
        count_jobs(Project(name, region, 1))
    message = str(raised.value)
    assert remedy in message
    assert "\n" not in message and standin.TOKEN not in message
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "given",
    [("a`b", "us", 1), ("acme", "us`", 1), ("acme", "us", 0), ("acme", "us", 1, "x y"), ("", "us", 1)],
)
def test_bad_names_are_refused(bigquery, given):
    with pytest.raises(UsageError):
        Project(*given)
