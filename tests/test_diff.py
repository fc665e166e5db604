import json
import random
from pathlib import Path

import pytest

from lineage_report import load
from lineage_report.analysis import downstream
from lineage_report.analysis.graph import Graph, distances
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
