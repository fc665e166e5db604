"""BigQuery live, by hand and from exports, against a generated history whose figures are known."""

import csv
import json
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest
import sqlglot

from lineage_report import LineageError, load
from lineage_report.sources.bigquery import by_hand
from lineage_report.window import Span, now
from tests.bigquery_history import (
    DAYS,
    LITERAL,
    PROJECT,
    START,
    USER,
    VIEWS,
    catalog,
    check,
    edges_of,
    generate,
    job,
)
from tests.standins import bigquery_server as standin

bigquery, bigquery_server = standin.bigquery, standin.bigquery_server

URL = f"bigquery://{PROJECT}/us"
WINDOW = {"days": DAYS, "until": "2026-12-05"}
FLAGS = ("--days", str(DAYS), "--until", WINDOW["until"])
JOBS = list(generate(200))
RUNNING = job("select 1", "SELECT", state="RUNNING")


@pytest.fixture
def project(bigquery):
    bigquery.fill_jobs(JOBS)
    bigquery.fill("TABLES", catalog())
    return bigquery


@pytest.fixture
def views():
    Path("views.sql").write_text(";\n".join(view["ddl"] for view in catalog()))
    return "views.sql"


def notes(lineage):
    return " ".join(lineage.about.get("notes", ()))


def printed(value):
    """A value as `bq` prints it in JSON, where numbers and booleans are strings."""
    if isinstance(value, dict):
        return {key: printed(each) for key, each in value.items()}
    if isinstance(value, list):
        return [printed(each) for each in value]
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def save(name, rows):
    path, columns = Path(name), list(rows[0])
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([columns, *(row.values() for row in rows)])
        elif path.suffix == ".json":
            json.dump(printed(rows), file)
        else:
            file.writelines(json.dumps(printed(row)) + "\n" for row in rows)
    return name


def exported(rows):
    return [{name: row.get(name) for name in standin.VIEWS["JOBS"]} for row in rows]


def flattened(row):
    flat = {name: value for name, value in row.items() if not isinstance(standin.VIEWS["JOBS"][name], dict)}
    for name in ("destination_table", "error_result", "session_info"):
        flat |= {f"{name}.{field}": (row[name] or {}).get(field) for field in standin.VIEWS["JOBS"][name]}
    return flat | {"referenced_tables": json.dumps(row["referenced_tables"])}


def saved_result(bigquery):
    sql = by_hand.query(Span(START, START + timedelta(days=DAYS)), (), "us", with_users=False)
    sqlglot.parse_one(sql, "bigquery")
    return bigquery.run(sql)


def test_a_live_build_is_right_and_downloads_groups(bigquery):
    """Set LINEAGE_REPORT_BIGQUERY_JOBS for a larger history, and pass -s to see the measurements."""
    size = int(os.environ.get("LINEAGE_REPORT_BIGQUERY_JOBS", "3000"))
    history = {"size": size, "models": max(5, size // 1000)}
    bigquery.fill_jobs(generate(**history))
    bigquery.fill("TABLES", catalog())
    bigquery.bytes_per_query = lambda sql: 3 * 2**30 if "grouped_runs" in sql else 0
    # A child's peak memory starts from its parent's, so a small process starts the build.
    measure = (
        "import resource, subprocess, sys, time; start = time.time(); "
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "print(time.time() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    build = [sys.executable, "-m", "lineage_report", "build", URL, *FLAGS, "-o", "report.html"]
    done = subprocess.run(
        [sys.executable, "-c", measure, *build], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    seconds, peak = map(float, done.stdout.split())
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    rows = sum(query.rows for query in bigquery.queries)
    print(f"{size} jobs: {rows} rows, {bigquery.downloaded_bytes} bytes, {seconds:.1f} s, {megabytes:.0f} MB")
    assert rows < size / 4
    assert megabytes < 1000
    assert "will scan 3.00 GB" in done.stderr
    for query in bigquery.queries:
        sqlglot.parse_one(query.sql, "bigquery")
        assert "user_email" not in query.sql
    check(load("report.html"), generate(**history))


def test_labels_reach_the_exports_and_literals_and_users_do_not(project, run):
    name = {"table_catalog": PROJECT, "table_schema": "d", "table_name": "inner_v"}
    project.fill(
        "TABLE_OPTIONS", [name | {"option_name": "labels", "option_value": '[STRUCT("team", "ads")]'}]
    )
    run("export", URL, *FLAGS, "-o", "out")
    text = "".join(path.read_text() for path in Path("out").iterdir())
    assert "ads" in Path("out/tables.csv").read_text()
    assert LITERAL not in text
    assert USER not in text


def test_a_query_that_times_out_is_sliced(project):
    project.fail("timeout", "grouped_runs", times=1)
    check(load(URL, **WINDOW), JOBS)
    assert sum("grouped_runs" in query.sql and not query.dry_run for query in project.queries) >= 3


def test_history_over_several_nights(bigquery):
    bigquery.fill("TABLES", catalog())
    for first, end in ((0, 2), (1, 4)):
        bigquery.fill_jobs([row for row in JOBS if first <= (row["creation_time"] - START).days < end])
        found = load(URL, days=end, until=(START + timedelta(days=end)).date(), history="history.duckdb")
    check(found, JOBS)
    assert LITERAL.encode() not in Path("history.duckdb").read_bytes()


def test_views_without_the_catalog(bigquery):
    bigquery.fill_jobs(JOBS)
    bigquery.fail("denied", "INFORMATION_SCHEMA.TABLES")
    found = load(URL, **WINDOW)
    assert "roles/bigquery.metadataViewer" in notes(found)
    edges = edges_of(found)
    assert {edge for edge in edges if edge[1] in VIEWS} == {("d.base", "d.inner_v"), ("d.base", "d.outer_v")}
    # Nothing says which of two views a table is behind.
    assert {("d.base", "d.of_two"), ("d.side", "d.of_two"), ("d.other_v", "d.of_two")} <= edges


def test_the_saved_result(project):
    project.fill_jobs([*JOBS, RUNNING])
    rows = saved_result(project)
    found = load(save("jobs.csv", rows), save("copy.json", rows))
    check(found, JOBS)
    assert "left out: 1." in notes(found)
    check(load("copy.json", days=DAYS, history="history.duckdb"), JOBS)
    check(load("jobs.csv", days=2, until="2026-12-04"), JOBS, first_day=1, days=2)
    with pytest.raises(LineageError, match="--max_rows"):
        load(save("cut.csv", rows[:100]))


@pytest.mark.parametrize("ending", ["jsonl", "json", "parquet", "csv"])
def test_overlapping_exports(ending, views):
    rows = exported([*JOBS, RUNNING])
    for name, part in (("a", rows[:150]), ("b", rows[90:])):
        if ending == "parquet":
            duckdb.connect().read_json(save(f"{name}.jsonl", part)).write_parquet(f"{name}.parquet")
        else:
            save(f"{name}.{ending}", list(map(flattened, part)) if ending == "csv" else part)
    found = load(f"a.{ending}", f"b.{ending}", views, **WINDOW)
    check(found, JOBS)
    assert "left out: 1." in notes(found)


def test_an_export_can_keep_slot_seconds():
    Path("config.toml").write_text('[statements]\ncost = "total_slot_ms"\n')
    row = job("insert into d.a select 1", "INSERT", "d.a", total_slot_ms=5000, total_bytes_billed=2**40)
    found = load(save("jobs.jsonl", exported([row])), config="config.toml", days=1, until="2026-12-02")
    assert (found.about["unit"], list(found.tables["dml_cru"])) == ("slot seconds", [5])


@pytest.mark.parametrize("share", [0.5, 1], ids=["mixed", "reserved"])
def test_reservations(project, views, share):
    jobs = list(generate(120, reserved=share))
    project.fill_jobs(jobs)
    found = [
        load(URL, **WINDOW),
        load(save("saved.csv", saved_result(project))),
        load(save("a.jsonl", exported(jobs)), save("b.jsonl", exported(jobs[:50])), views, **WINDOW),
    ]
    for each in found:
        check(each, jobs, "slot hours")
    said = [[note for note in each.about.get("notes", ()) if "on demand" in note] for each in found]
    assert said[0] == said[1] == said[2]
    assert bool(said[0]) == (share < 1)


def test_the_unit_can_be_chosen(project):
    check(load(f"{URL}?cost=slots", **WINDOW), JOBS, "slot hours")
    project.fill_jobs(generate(30, reserved=0.5))
    found = load(f"{URL}?cost=bytes", **WINDOW)
    assert found.about["unit"] == "TiB billed"
    assert "slot hours under reservations" in notes(found)


def test_a_history_file_takes_the_unit_of_the_jobs_before_an_idle_window(bigquery):
    bigquery.fill_jobs(generate(30, reserved=1))
    with pytest.raises(LineageError, match="Those stay stored"):
        load(URL, days=1, until="2026-12-25", history="history.duckdb")
    assert load(history="history.duckdb", **WINDOW).about["unit"] == "slot hours"


def test_the_window_ends_before_a_job_that_has_waited_for_long(bigquery):
    queued = now() - timedelta(hours=20)
    done = job("insert into d.a select 1", "INSERT", "d.a", creation_time=queued - timedelta(hours=2))
    bigquery.fill_jobs([done, RUNNING | {"creation_time": queued, "state": "PENDING", "job_id": "batch"}])
    assert f"window ends at {queued:%Y-%m-%d %H}:00" in notes(load(URL, days=1))


def test_a_wrong_region(project):
    with pytest.raises(LineageError, match="no job in the region eu"):
        load(f"bigquery://{PROJECT}/eu", **WINDOW)


def test_the_cap_stops_a_query_before_it_runs(project):
    project.bytes_per_query = lambda sql: 3 * 2**30 if "grouped_runs" in sql else 0
    with pytest.raises(LineageError, match=r"would scan 3\.00 GB.*max_gb"):
        load(f"{URL}?max_gb=2", **WINDOW)
    assert all(query.dry_run for query in project.queries if "grouped_runs" in query.sql)


@pytest.mark.parametrize(
    ("dataset", "table", "is_written"),
    [("_staging", "copy", True), ("_ab12", "result", False), ("_other", "anon12", False)],
)
def test_a_saved_result_is_a_table_unless_bigquery_named_it(dataset, table, is_written):
    destination = {"project_id": "p", "dataset_id": dataset, "table_id": table}
    row = {"job_id": "1", "creation_time": "2026-12-01 08:00:00 UTC", "project_id": "p", "job_type": "QUERY"}
    row |= {"statement_type": "SELECT", "query": "select x from d.a", "total_bytes_billed": 1}
    Path("jobs.jsonl").write_text(json.dumps(row | {"total_slot_ms": 1, "destination_table": destination}))
    found = set(map(tuple, load("jobs.jsonl").relations.values))
    assert found == ({("p._staging.copy", "p.d.a")} if is_written else set())


def test_billed_bytes_count_whatever_the_job_type_is():
    Path("jobs.csv").write_text(
        f"job_id,job_type,query,total_slot_ms,total_bytes_billed\n1,QUERY.,select x from d.a,1,{2**40}\n"
    )
    assert load("jobs.csv").about["cost"]["total"] == 1
