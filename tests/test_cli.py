import subprocess
import sys
from pathlib import Path

import pytest
import sqlglot

from lineage_report import LineageError, load
from lineage_report.report import exports

JOBS = [("s.a", "s.b", 6), ("s.b", "", 1), ("", "", 0.5, {"status": "FAILED"})]


def test_build_writes_the_page_and_a_summary_on_stderr(history, run):
    result = run("build", history(JOBS))
    assert result.stdout == ""
    for text in ("2026-12-01 01:00 UTC (1 day)", "3 (1 failed", "2 tables, 1 edge", "table_lineage.html"):
        assert text in result.stderr
    assert "7.50 CRU a day (DML 6.00, queries 1.00, unattributed 0.50)" in result.stderr
    assert '"s.b"' in Path("table_lineage.html").read_text(encoding="utf-8")


def test_export_writes_sorted_files_with_the_documented_columns(history, run):
    run("export", history([("s.z,s.a", "s.b", 1 / 3)]), "--out", "out")
    starts = {
        "table_relation.csv": ["table_name,upstream", "s.b,s.a", "s.b,s.z"],
        "table_cost.csv": [
            "table_name,dml_cru,dml_job_cnt,query_cru,query_job_cnt,dml_share,query_share",
            "s.a,0.000000",
            "s.b,0.333333,1.000000,0.000000,0.000000,0.333333,0.000000",
            "s.z,0.000000",
        ],
        "tables.csv": [
            "table_name,kind,cumulative_cost,saving,unread,allocated_cost,owner,tags,status,description,display_name",
            "s.a,table,0.0",
            "s.b,table,0.3",
            "s.z",
        ],
        "columns.csv": ["table_name,column_name,type,description,tags,inherited_tags,display_name"],
        "column_lineage.csv": ["table_name,column_name,upstream,upstream_column,kind,expression,transform"],
        "gaps.csv": ["source,line,reason,statement"],
    }
    for name, expected in starts.items():
        lines = Path("out", name).read_text(encoding="utf-8").splitlines()
        assert [line[: len(start)] for line, start in zip(lines, expected, strict=True)] == expected


def test_the_repository_builds_its_sample_with_no_arguments(run, monkeypatch, tmp_path):
    monkeypatch.chdir(Path(__file__).parents[1])
    assert "sample data" in run("build", "--days", 7, "-o", tmp_path / "page.html").stderr


def test_the_config_gives_defaults_from_its_own_folder_and_flags_win(history, run):
    history([*JOBS, ("", "", 0, {"start_time": "2026-11-20"})], "job/history.csv")
    Path("job/nightly.toml").write_text(
        'sources = ["*.csv"]\ndays = 3\noutput = "page.html"\nprice = 2\ncurrency = "USD"'
    )
    assert "2.50 CRU a day, about 5.00 USD" in run("build", "--config", "job/nightly.toml").stderr
    assert Path("job/page.html").exists()
    assert "(5 days)" in run("build", "--config", "job/nightly.toml", "--days", 5).stderr


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("dayz = 7", "Unknown key 'dayz' in lineage-report.toml. Did you mean 'days'"),
        ('days = "seven"', "'days' in lineage-report.toml must be a whole number"),
        ("days = ", "not valid TOML"),
        ("price = 2", "have a currency"),
        ("names.drop = ['*.tmp']", "Rules are regular expressions"),
        ("names.drop = ['(?<=a)b']", "no lookaround"),
        ("tool = 1", "must be a table"),
        ("names.rewrite = ['x']", "pattern = "),
    ],
)
def test_a_bad_config_names_its_fault(config, message):
    Path("lineage-report.toml").write_text(config)
    with pytest.raises(LineageError, match=message):
        load(sample=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([""], "A source is empty"),
        ([], "Some ways to start"),
        (["--sample", "--days", "0"], "--days must be from 1"),
        (["--sample", "--until", "yesterday"], "Cannot read --until 'yesterday'"),
        (["--sample", "--timezone", "Mars/Base"], "Unknown time zone"),
        (["ftp://user:secret@127.0.0.1/x"], "Cannot read ftp:// sources"),
    ],
)
def test_wrong_usage_exits_with_2(run, arguments, message, monkeypatch):
    monkeypatch.setenv("PATH", "")
    stderr = run("build", *arguments, status=2).stderr
    assert message in stderr
    assert "secret" not in stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file or folder: bad.csv"),
        ("input_objects,cru\na,1\n", "has no output_objects column"),
        ("a,b\n1,2\n", "a job history needs input_objects and output_objects"),
        ("input_objects,output_objects,cru\na,b,lots\n", "lots"),
        ("input_objects,output_objects,start_time\na,b,teatime\n", "teatime"),
        ("ERROR AUTH_ERROR: login failed\n", "AUTH_ERROR"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_the_last_report(run, text, message):
    if text:
        Path("bad.csv").write_text(text)
    Path("table_lineage.html").write_text("the last report")
    assert message.lower() in run("build", "bad.csv", status=1).stderr.lower()
    assert Path("table_lineage.html").read_text() == "the last report"


def test_an_export_that_fails_halfway_leaves_every_earlier_file(history, monkeypatch):
    before = {path: path.read_bytes() for path in load(history(JOBS)).export("out")}
    monkeypatch.setattr(exports, "_texts", lambda *_: "no_such_column as broken")
    with pytest.raises(Exception, match="no_such_column"):
        load(history([("x.x", "y.y", 1)])).export("out")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_no_command_overwrites_a_source(history, run):
    path = history(JOBS)
    assert "is one of the sources" in run("build", path, "-o", path.name, status=2).stderr
    assert "is one of the sources" in run("build", "--empty", "*.csv", "-o", path.name, status=2).stderr
    load(path).export("out")
    run("export", ".", "--out", "out")
    assert "is one of the sources" in run("export", "out", "--out", "out", status=2).stderr


def test_a_folder_gives_its_data_files_and_skips_reports(history):
    history(JOBS, "data/history.csv")
    load("data").write_html("data/report.html")
    Path("data/other.csv").write_text("a,b\n1,2\n")
    lineage = load("data", "data/history.csv", "data/*")
    assert lineage.about["jobs"]["total"] == 3
    assert "other.csv" in lineage.about["notes"][0]


def test_a_database_file_is_pointed_to_its_url_or_flag():
    Path("kept.duckdb").write_bytes(bytes(8) + b"DUCK")
    with pytest.raises(LineageError, match=r"duckdb:///FILE .* --history FILE"):
        load("kept.duckdb")


def test_overlapping_files_without_job_ids_are_refused(history):
    columns = ["start_time", "input_objects", "output_objects"]
    with pytest.raises(LineageError, match="job_id"):
        load(history(JOBS, "a.csv", columns), history(JOBS, "b.csv", columns))


@pytest.mark.parametrize("name", ["table_relation", "table_cost"])
def test_query_prints_one_read_only_statement(run, name):
    sql = run("query", name, "--days", 7, "--until", "2026-12-01").stdout
    (statement,) = sqlglot.parse(sql, read="spark")
    assert statement.key == "select"
    assert statement.named_selects[0] == "table_name"
    assert "timestamp '2026-11-24T00:00:00Z'" in sql


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"duckdb", "pandas", "sqlglot", "jinja2"}), (["build", "--sample"], {"pandas", "numpy"})],
)
def test_commands_import_only_what_they_need(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "lineage_report", *arguments]
    stderr = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in stderr.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted
