"""An answer that may be incomplete says so: uses, gaps, and changes to SQL that could not be read."""

import csv
import json
from pathlib import Path

import pytest

from lineage_report import load

UNREADABLE = "INSERT INTO s.totals SELECT FROM WHERE ((( s.orders.note = 'open';"
FILES = {
    "tables.sql": "CREATE TABLE s.orders (id INT, total INT, note INT, flag INT, region INT, spare INT)",
    "report.sql": "\nSELECT region FROM s.orders",
    "load.sql": """CREATE PROCEDURE s.load AS
IF EXISTS (SELECT * FROM s.orders WHERE flag = 1)
  INSERT INTO s.log (message) VALUES ('flagged');
WITH c AS (SELECT id, total, note FROM s.orders) INSERT INTO s.clean (id, total) SELECT id, total FROM c;
""",
    "board.sql": "SELECT total FROM s.clean",
}


def write(folder, files):
    Path(folder).mkdir(exist_ok=True)
    for name, text in files.items():
        Path(folder, name).write_text(text, encoding="utf-8")
    return folder


def uses(lineage, name, **options):
    rows = lineage.impact(name, **options).dropna(subset="use").fillna({"line": 0})
    return {(row.use, Path(row.source).name, row.line) for row in rows.itertuples()}


def read(through_report, folder, **options):
    if through_report:
        return load(load(folder, dialect="tsql").write_html("report.html"), **options)
    return load(folder, dialect="tsql", **options)


either_way = pytest.mark.parametrize("through_report", [False, True])


@either_way
def test_a_column_that_is_only_read_is_a_use(through_report):
    lineage = read(through_report, write("etl", FILES))
    assert uses(lineage, "orders.region") == {("use", "report.sql", 2)}
    assert uses(lineage, "orders.flag") == {("use", "load.sql", 2)}
    assert uses(lineage, "orders.note") == {("use", "load.sql", 4)}
    assert uses(lineage, "orders.total") == {("use", "board.sql", 1)}
    assert uses(lineage, "orders.spare") == set()
    assert uses(lineage, "s.orders") == {
        ("use", "report.sql", 2),
        ("use", "load.sql", 2),
        ("use", "board.sql", 1),
    }
    assert list(lineage.impact("s.log").routine) == ["s.load"]


@either_way
def test_a_gap_may_affect_the_tables_that_it_names(through_report):
    files = {"odd.sql": f"\n\n{UNREADABLE}", "other.sql": "SELECT a FROM other.orders -- s.orders"}
    lineage = read(through_report, write("etl", FILES | files))
    assert uses(lineage, "s.orders.spare") == {("may be affected", "odd.sql", 3)}
    assert uses(lineage, "s.totals", upstream=True) == {("may be affected", "odd.sql", 3)}
    assert len(lineage.impact("s.totals")) == 1
    assert uses(lineage, "other.orders.a") == {("use", "other.sql", 1)}


@pytest.mark.parametrize("sql", ["EXEC ('SELECT 1 FROM ' + @name)", "EXEC s.unknown"])
def test_sql_that_cannot_be_seen_may_affect_any_table(sql):
    lineage = read(False, write("etl", FILES | {"unseen.sql": sql}))
    assert uses(lineage, "orders.spare") == {("may be affected", "unseen.sql", 1)}


def test_a_star_uses_columns_that_no_script_names():
    lineage = load(write("etl", {"all.sql": "SELECT * FROM s.events"}))
    assert list(lineage.tables.table_name) == ["s.events"]
    assert uses(lineage, "s.events.anything") == {("use", "all.sql", 1)}


@either_way
def test_an_excluded_table_leaves_no_trace_in_the_uses(through_report):
    files = {"a.sql": "SELECT pay FROM hr.salaries", "b.sql": "SELECT x FROM s.clean, hr.salaries, s.other"}
    lineage = read(through_report, write("etl", FILES | files), exclude="hr.*")
    assert "may be affected" in set(lineage.impact("s.clean").use)
    assert "salaries" not in lineage.to_html()


def test_every_format_names_the_file_and_line(run):
    def printed(form):
        return run(
            "impact", "orders.total", write("etl", FILES), "--dialect", "tsql", "--format", form
        ).stdout

    for rows in (json.loads(printed("json")), list(csv.DictReader(printed("csv").splitlines()))):
        assert list(rows[0])[:5] == ["table_name", "column_name", "distance", "kind", "query_job_cnt"]
        assert [(row["use"] or "", row["source"] or "") for row in rows] == [
            ("", ""),
            ("use", "etl/board.sql"),
        ]
    assert "etl/board.sql:1" in printed("table")
    assert "board.sql#58;1" in printed("mermaid") and "t1 -.-> t2" in printed("mermaid")


def dbt_project(folder, python="def model(dbt, session): ..."):
    def node(name, kind, *parents, **more):
        path = {"original_file_path": f"models/{name}", "depends_on": {"nodes": list(parents)}}
        return {"resource_type": kind, "name": name.partition(".")[0], "schema": "s", **path, **more}

    manifest = {
        "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"},
        "nodes": {
            "model.p.orders": node("orders.sql", "model", compiled_code="SELECT 1 AS total"),
            "model.p.scores": node(
                "scores.py", "model", "model.p.orders", language="python", raw_code=python
            ),
        },
        "exposures": {"exposure.p.board": node("board.yml", "exposure", "model.p.orders")},
    }
    return f"{write(folder, {'manifest.json': json.dumps(manifest)})}/manifest.json"


def test_a_python_model_and_an_exposure_may_be_affected():
    expected = {("may be affected", "scores.py", 1), ("may be affected", "board.yml", 0)}
    assert uses(load(dbt_project("target")), "orders.total") == expected


def test_a_table_lists_its_exposure_once():
    lineage = load(dbt_project("target"))
    assert list(lineage.impact("orders").kind).count("dashboard") == 1
    assert uses(lineage, "orders") == {("may be affected", "scores.py", 1)}


def test_an_edit_to_a_python_model_is_a_change():
    changes = load(dbt_project("new", "def model(dbt, session): pass")).compare(load(dbt_project("old")))
    assert [(gap["change"], gap["source"]) for gap in changes.lists["gaps_changed"]] == [
        ("changed", "models/scores.py")
    ]


@either_way
@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"a.sql": UNREADABLE}, {"a.sql": UNREADABLE.replace("open", "shut")}, [("changed", "a.sql", 1)]),
        ({"a.sql": UNREADABLE}, {"a.sql": UNREADABLE.replace("note", "flag")}, [("changed", "a.sql", 1)]),
        ({"a.sql": UNREADABLE}, {"a.sql": UNREADABLE, "b.sql": UNREADABLE}, [("added", "b.sql", 1)]),
        ({}, {"a.sql": f"\n{UNREADABLE}"}, [("added", "a.sql", 2)]),
        ({"a.sql": UNREADABLE}, {}, [("removed", "a.sql", 1)]),
        ({"a.sql": UNREADABLE}, {"b.sql": "\n\n" + UNREADABLE.replace(" FROM", "\r\n  FROM")}, []),
    ],
)
def test_changes_to_unreadable_sql(through_report, before, after, expected):
    old = load(write("old", FILES | before), dialect="tsql")
    changes = load(write("new", FILES | after), dialect="tsql").compare(
        old.write_html("old.html") if through_report else old
    )
    found = [(gap["change"], Path(gap["source"]).name, gap["line"]) for gap in changes.lists["gaps_changed"]]
    assert found == expected
    assert changes.may_differ == bool(expected)


def test_diff_exits_with_1_and_names_the_place(run):
    write("old", FILES | {"a.sql": UNREADABLE})
    write("new", FILES | {"a.sql": UNREADABLE.replace("open", "shut")})
    command = ("diff", "old", "new", "--dialect", "tsql", "--exit-code")
    for form in ("table", "markdown"):
        printed = run(*command, "--format", form, status=1).stdout
        assert "new/a.sql:1" in printed and "shut" not in printed
    assert json.loads(run(*command, "--format", "json", status=1).stdout)["summary"]["gaps_changed"] == 1
    run(*command, "--select", "s.log")


@pytest.mark.parametrize("excluded", ["s.orders", "s.totals", "s.*"])
def test_a_selection_makes_no_gap_look_changed(excluded):
    folder = write("etl", FILES | {"a.sql": UNREADABLE, "b.sql": "SELECT x FROM k.one, k.two, s.orders"})
    for old_excluded in ((), excluded):
        old = load(folder, dialect="tsql", exclude=old_excluded).write_html("old.html")
        assert load(folder, dialect="tsql", exclude=excluded).compare(old).lists["gaps_changed"] == []


def test_costs_names_what_may_read_an_unread_table(run, history):
    jobs = history([("s.orders", "s.clean", 5)])
    result = run("costs", jobs, write("etl", {"board.sql": FILES["board.sql"]}), "--unread", "--days", "1")
    assert "etl/board.sql:1 may read s.clean" in result.stderr


def test_a_gap_in_a_shell_script_names_its_tables_and_its_edits():
    script = 'psql -c "INSERT INTO s.totals SELECT $(pick_columns) FROM s.orders WHERE id > 1"'
    old = load(write("old", {"run.sh": script, "tables.sql": FILES["tables.sql"]}))
    new = load(write("new", {"run.sh": script.replace("1", "2"), "tables.sql": FILES["tables.sql"]}))
    assert uses(new, "orders.spare") == {("may be affected", "run.sh", 1)}
    assert [gap["change"] for gap in new.compare(old).lists["gaps_changed"]] == ["changed"]
