import json
from pathlib import Path

import pytest

from lineage_report import LineageError, load

JOBS = [
    ("p.raw.a", "p.mid.b", 1),
    ("p.mid.b", "p.top.c", 2),
    ("p.mid.b,p.raw.a", "p.top.d", 8),
    ("p.top.d", "p.old.d", 4),
    ("p.top.c", "", 0.5),
]


def distances(frame):
    return list(zip(frame.table_name, frame.distance, strict=True))


def test_impact_lists_each_table_at_its_nearest(history):
    lineage = load(history(JOBS))
    assert distances(lineage.impact("A")) == [("p.mid.b", 1), ("p.top.d", 1), ("p.top.c", 2), ("p.old.d", 2)]
    assert distances(lineage.impact("old.d", upstream=True, depth=1)) == [("p.top.d", 1)]


def test_impact_passes_through_tables_that_are_left_out(history):
    assert distances(load(history(JOBS), select="a,c").impact("a")) == [("p.top.c", 2)]


@pytest.mark.parametrize(
    ("name", "message"), [("d", "matches 2 tables: p.old.d, p.top.d"), ("mud.b", "Did you mean p.mid.b")]
)
def test_an_unclear_name_says_what_fits(history, name, message):
    with pytest.raises(LineageError, match=message):
        load(history(JOBS)).impact(name)


def test_costs_rank_by_the_chosen_figure(history):
    lineage = load(history(JOBS))
    assert lineage.costs(top=3).own_cost.tolist() == [8, 4, 2.5]
    assert lineage.costs("cumulative", top=1).cumulative_cost.tolist() == [13]
    unread = lineage.costs("saving", unread=True)
    assert (unread.table_name.tolist(), unread.saving.tolist()) == (["p.old.d", "p.top.d"], [12, 8])


def test_costs_say_why_when_the_sources_have_none():
    Path("relation.csv").write_text("table_name,upstream\nb,a\n")
    with pytest.raises(LineageError, match="hold no costs"):
        load("relation.csv").costs()


def test_the_commands_print_each_format(history, run):
    path = history(JOBS)
    table = run("costs", path, "--top", 1).stdout.splitlines()
    assert table[1].split() == ["p.top.d", "8.00", "8.00", "0.00", "9.00", "8.00", "yes", "0.00"]
    rows = json.loads(run("impact", "p.mid.b", path, "--format", "json").stdout)
    assert (rows[0]["table_name"], rows[0]["distance"], rows[0]["query_job_cnt"]) == ("p.top.c", 1, 1)
    assert run("impact", "top.d", path, "--format", "mermaid").stdout.splitlines() == [
        "flowchart LR",
        '  t0["p.top.d"]',
        '  t1["p.old.d"]',
        "  t0 --> t1",
    ]


def test_names_stay_text_in_each_format(history, run):
    path = history([("s.a", '=x"]<b>\x1b[2J', 1)])
    assert "\"'=x" in run("impact", "s.a", path, "--format", "csv").stdout
    assert '["#61;x#34;#93;#60;b#62;#27;#91;2j"]' in run("impact", "s.a", path, "--format", "mermaid").stdout
    assert "<b>\\x1b[2j" in run("impact", "s.a", path).stdout
