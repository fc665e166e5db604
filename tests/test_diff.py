import json
import random
from pathlib import Path

import pytest

from lineage_report import load
from lineage_report.analysis import downstream
from lineage_report.analysis.graph import Graph, distances
from lineage_report.cli.summary import print_summary
from lineage_report.page_format import BuiltReport

OLD = [("s.a", "s.b", 1), ("s.b", "s.c", 2), ("s.c", "s.d", 3), ("hr.pay", "hr.gone", 1)]
NEW = [("s.a", "s.c", 7), ("S.C", "s.d", 3), ("s.d", "s.e", 1), ("", "hr.pay", 1)]


def test_diff_lists_what_came_and_went(history, run):
    load(history(OLD)).write_html("old.html")
    found = json.loads(
        run(
            "diff", "old.html", history(NEW), "--exclude", "hr.*", "--format", "json", "--exit-code", status=1
        ).stdout
    )
    assert found["tables_added"] == ["s.e"]
    assert found["tables_removed"] == [{"table": "s.b", "downstream_count": 2, "downstream": ["s.c", "s.d"]}]
    assert [(edge["upstream"], edge["table"]) for edge in found["edges_added"]] == [
        ("s.a", "s.c"),
        ("s.d", "s.e"),
    ]
    assert [(edge["table"], edge["downstream_count"]) for edge in found["edges_removed"]] == [
        ("s.b", 2),
        ("s.c", 2),
    ]
    assert found["cost_moves"][0] == {"table": "s.c", "before": 2, "after": 7}


def test_cost_moves_alone_pass_the_gate(history, run):
    old, new = history([("s.a", "s.b", 1)], "old.csv"), history([("s.a", "s.b", 5)], "new.csv")
    assert run("diff", old, new, "--exit-code").stdout.split()[-4:] == ["s.b", "1.00", "5.00", "4.00"]


def test_a_selected_table_shows_the_upstream_that_it_lost(history, run):
    old, new = history([("s.a", "s.b", 1)], "old.csv"), history([("", "s.a", 1), ("", "s.b", 1)], "new.csv")
    assert run("diff", old, new, "--select", "+s.b").stdout.startswith("1 edge removed.")


def test_costs_in_different_units_are_not_compared():
    for unit in ("CRU", "DBU"):
        Path(f"{unit}.csv").write_text(f"table_name,dml_cru,unit\ns.a,{ord(unit[0])},{unit}\n")
    changes = load("DBU.csv").compare(load("CRU.csv"))
    assert (changes.lists["cost_moves"], changes.summary["cost_before"]) == (None, None)
    assert "CRU" in changes.notes[0]


def test_a_removed_column_edge_names_the_columns_downstream():
    rest = "; insert into s.c select x as y from s.b"
    Path("old.sql").write_text("insert into s.b select p as x from s.a" + rest)
    Path("new.sql").write_text("insert into s.b select q as x from s.a" + rest)
    lists = load("new.sql").compare(load("old.sql").write_html("old.html")).lists
    edge = {"upstream": "s.a", "table": "s.b", "column": "x", "kind": "direct"}
    assert lists["column_edges_added"] == [edge | {"upstream_column": "q"}]
    assert lists["column_edges_removed"] == [
        edge | {"upstream_column": "p", "downstream_count": 2, "downstream": ["s.b.x", "s.c.y"]}
    ]


def test_a_table_that_lost_its_only_upstream_still_has_columns_downstream(history):
    Path("etl.sql").write_text("insert into s.b select x from s.a")
    lists = load(history([("", "s.b", 1)])).compare(load("etl.sql")).lists
    assert [edge["downstream"] for edge in lists["column_edges_removed"]] == [["s.b.x"]]


def test_diff_leaves_a_configured_history_alone(history, run):
    Path("lineage-report.toml").write_text('history = "kept.duckdb"')
    run("diff", history(OLD, "old.csv"), history(NEW), "--exit-code", status=1)
    assert not Path("kept.duckdb").exists()


def test_column_edges_are_unknown_where_a_side_lacks_the_sql(history):
    Path("etl.sql").write_text("insert into s.b select x from s.a")
    jobs = history([("s.a", "s.b", 1)])
    bare, full = load(jobs), load(jobs, "etl.sql")
    for new, old in ((bare, full), (full, bare)):
        changes = new.compare(old.write_html("old.html"))
        assert not changes.structure_differs
        assert "of 1 table are not compared" in changes.notes[0]


def test_build_compares_with_the_file_that_it_replaces(history, run):
    assert "no earlier report" in run("build", history(OLD), "-o", "r.html", "--compare", "r.html").stderr
    result = run("build", history(NEW), "-o", "r.html", "--compare", "r.html", "--exclude", "hr.*")
    assert "Changes 1 table added, 1 table removed, 2 edges added, 2 edges removed since" in result.stderr
    report = BuiltReport(Path("r.html"))
    assert report.about["changes"]["cost_before"] == 7
    assert [each["table"] for each in report.part("changes")["tables_removed"]] == ["s.b"]
    assert "hr.gone" not in Path("r.html").read_text(encoding="utf-8")
    assert "nowhere.html" in run("build", history(NEW), "--compare", "nowhere.html", status=1).stderr


def test_markdown_is_bounded_and_keeps_names_as_text(history, run):
    jobs = [("", f"s.{'长' * 300}{index}", 1) for index in range(500)] + [("", "s.<b>|`@x`", 1)]
    text = run("diff", history(jobs, "old.csv"), history(NEW), "--format", "markdown").stdout
    assert len(text.encode()) < 65_536
    assert "| `` s.<b>\\|`@x` `` | 0 |" in text
    assert "more, which `--format json` lists" in text


@pytest.mark.parametrize("seed", range(30))
def test_downstream_agrees_with_a_walk_from_each_table(seed, monkeypatch):
    monkeypatch.setattr(downstream, "NEAREST", 4)
    rng = random.Random(seed)
    graph = Graph(30, {tuple(rng.sample(range(30), 2)) for _ in range(rng.randint(10, 70))})
    labels = [str(node) if rng.random() < 0.6 else None for node in range(30)]
    for start, found in downstream.downstream_of(graph, rng.sample(range(30), 8), labels).items():
        walk = {labels[node]: far for node, far in distances(graph.children, [start]).items() if labels[node]}
        assert found["downstream_count"] == len(walk)
        assert [walk[name] for name in found["downstream"]] == sorted(walk.values())[:4]


def daily(source, target, days, **more):
    return [(source, target, 1, {"start_time": f"2026-12-{day:02} 03:00:00", **more}) for day in days]


def week_with_jobs_on_its_first_day(history):
    def copies(source, target, days, columns="x"):
        return daily(source, target, days, job_text=f"insert into {target} select {columns} from {source}")

    jobs = [
        *copies("s.a", "s.b", range(1, 9)),
        *copies("s.b", "s.c", range(1, 9)),
        *copies("s.raw", "s.once", [1]),
        *copies("s.once", "s.b", [1]),
        *copies("s.a", "s.c", [1]),
        *copies("s.b", "s.c", [1], "x, y"),
        *copies("s.a", "s.b", [1], "from where ((("),
    ]
    return history(jobs, columns=[*jobs[0][3], "job_id", "status", "input_objects", "output_objects", "cru"])


@pytest.mark.parametrize("as_report", [False, True])
@pytest.mark.parametrize("lengths", [(7, 6), (6, 7)])
def test_what_a_shorter_window_could_not_see_is_not_compared(history, lengths, as_report):
    jobs = week_with_jobs_on_its_first_day(history)
    old, new = (load(jobs, days=days, until="2026-12-08") for days in lengths)
    changes = new.compare(old.write_html("old.html") if as_report else old)
    assert (changes.may_differ, changes.summary["tables_not_compared"]) == (False, 4)
    assert "s.once" not in json.dumps(changes.lists)
    assert "One side covers more days" in changes.notes[0]


def test_equal_windows_on_successive_nights_show_what_stopped(history):
    jobs = week_with_jobs_on_its_first_day(history)
    old, new = (load(jobs, days=7, until=f"2026-12-0{day}") for day in (8, 9))
    changes = new.compare(old.write_html("old.html"))
    assert [each["table"] for each in changes.lists["tables_removed"]] == ["s.once", "s.raw"]
    assert (changes.summary["edges_removed"], changes.summary["tables_not_compared"]) == (3, 0)


def test_a_later_and_shorter_window_shows_what_stopped_and_what_began(history):
    jobs = [*daily("s.a", "s.b", range(1, 9)), *daily("s.raw", "s.stopped", range(1, 8))]
    jobs = history([*jobs, *daily("s.a", "s.weekly", [2]), *daily("s.a", "s.new", [8])])
    old = load(jobs, days=7, until="2026-12-08").write_html("old.html")
    changes = load(jobs, days=1, until="2026-12-09").compare(old)
    assert [each["table"] for each in changes.lists["tables_removed"]] == ["s.raw", "s.stopped"]
    assert (changes.lists["tables_added"], changes.summary["tables_not_compared"]) == (["s.new"], 1)
    assert load(jobs, days=8, until="2026-12-09").compare(old).lists["tables_added"] == ["s.new"]


def test_code_is_compared_whatever_the_windows(history):
    jobs = week_with_jobs_on_its_first_day(history)
    Path("etl.sql").write_text("insert into s.coded select x from s.a")
    old = load(jobs, "etl.sql", days=7, until="2026-12-08").write_html("old.html")
    changes = load(jobs, days=6, until="2026-12-08", exclude="s.once").compare(old)
    assert [each["table"] for each in changes.lists["tables_removed"]] == ["s.coded"]
    assert changes.summary["tables_not_compared"] == 3


def test_a_shorter_log_modifies_nothing():
    insert = "insert into s.b select x from s.a"
    runs = [(day, insert) for day in range(1, 9)] + [(1, f"{insert} where x is null")]
    lines = (f"2026-12-0{day} 03:00:00 UTC [7] LOG:  duration: 9 ms  statement: {sql}\n" for day, sql in runs)
    Path("pg.log").write_text("".join(sorted(lines)))
    old, new = (load("pg.log", days=days, until="2026-12-08") for days in (7, 6))
    assert not new.compare(old).may_differ
    assert not new.compare(old.write_html("old.html")).may_differ


def test_a_log_does_not_differ_from_the_code_that_ran():
    sql = "insert into s.b select x * 100 as x from s.a where kind = 'sale'"
    Path("etl.sql").write_text(sql)
    Path("pg.log").write_text(f"2026-12-01 03:00:00 UTC [7] LOG:  duration: 9 ms  statement: {sql}\n")
    changes = load("etl.sql").compare(load("pg.log"))
    assert (changes.may_differ, changes.summary["tables_not_compared"]) == (False, 1)


def test_a_cost_is_never_said_to_move_to_the_same_figure(history, capsys):
    def lineage(own, unattributed):
        return load(history([("", "s.a", own), ("s.a", "", 0), ("", "", unattributed)]))

    old, new = lineage(0.0101, 0.131), lineage(0.014, 0.132)
    new.compare(old)
    new.to_html()
    print_summary(new)
    printed = capsys.readouterr().err
    assert "s.a went from 0.010 to 0.014 CRU/day" in printed
    assert "unattributed cost went" not in printed
