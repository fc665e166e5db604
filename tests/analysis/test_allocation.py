"""Allocated cost, against a plain oracle, and its sums by owner and schema."""

import csv
import json
import random
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from lineage_report import load
from lineage_report.analysis.allocation import allocate, find_splits
from lineage_report.analysis.graph import Graph
from lineage_report.errors import LineageError
from tests.allocation_oracle import allocated_by_source, random_edges, random_warehouse

OWNERS = 'price = 2\ncurrency = "USD"\n[owners]\nplatform = ["db.raw.*"]\n"=finance" = ["db.fin.*"]\n'
JOBS = [
    ("", "db.raw.orders", 12),
    ("db.raw.orders", "db.fin.revenue", 2),
    ("db.raw.orders", "db.ml.scores", 3),
    ("db.raw.orders", "", 1),
    ("db.fin.revenue", "", 5),
    ("", "", 7),
]


def allocated(lineage):
    return dict(zip(lineage.tables.table_name, lineage.tables.allocated_cost, strict=True))


def grouped(lineage, group_by="owner", **options):
    rows = lineage.costs(group_by=group_by, **options)[[group_by, "own_cost", "allocated_cost"]]
    return {name: (own, paid) for name, own, paid in rows.itertuples(index=False)}


@pytest.fixture
def shop(history):
    Path("lineage-report.toml").write_text(OWNERS)
    return history(JOBS)


@pytest.mark.parametrize("seed", range(10))
def test_allocation_agrees_with_the_oracle(seed):
    rng = random.Random(seed)
    for _ in range(30):
        count = rng.randint(2, 16)
        edges, read = random_edges(rng, count), {node for node in range(count) if rng.random() < 0.25}
        costs = [rng.choice([0, rng.randint(1, 99)]) for _ in range(count)]
        expected = Counter()
        for (_, table), cost in allocated_by_source(edges, dict(enumerate(costs)), read).items():
            expected[table] += cost
        graph = Graph(count, edges)
        found = allocate(graph, find_splits(graph, read), costs)
        assert found == pytest.approx([float(expected[node]) for node in range(count)])
        assert sum(found) == pytest.approx(sum(costs))


def test_a_long_chain_and_a_long_cycle_need_no_recursion():
    chain = [(node, node + 1) for node in range(11_999)]
    for edges, expected in ((chain, [0] * 11_999 + [12_000]), ([*chain, (11_999, 0)], [1] * 12_000)):
        graph = Graph(12_000, edges)
        assert allocate(graph, find_splits(graph, []), [1.0] * 12_000) == expected


@pytest.mark.parametrize("seed", range(3))
def test_histories_agree_with_the_oracle_whatever_is_selected(history, seed):
    jobs, by_source = random_warehouse(seed, tables=24, schemas=4)
    expected, flows = Counter(), Counter()
    for (source, table), cost in by_source.items():
        expected[table] += cost
        flows[source.rpartition(".")[0], table.rpartition(".")[0]] += cost
    whole, part = load(history(jobs)), load(history(jobs), exclude="db.s1.*")
    again = load(part.write_html("part.html"), exclude="db.s2.*")
    for lineage in (whole, part, again):
        found = allocated(lineage)
        assert found == pytest.approx({name: float(expected[name]) for name in found}, abs=1e-6)
        sums = lineage.costs(group_by="schema")[["own_cost", "allocated_cost"]].sum()
        assert list(sums) == pytest.approx([sum(job[2] for job in jobs)] * 2)
    assert "db.s1" not in part.to_html()
    names, found = whole.questions.cost_flows(whole.about, "schema", by="cost", top=None)
    named = {(names[builder], names[consumer]): cost for (builder, consumer), cost in found.items()}
    assert named == pytest.approx({pair: float(cost) for pair, cost in flows.items() if cost})


def test_an_edge_that_only_a_script_declares_carries_no_cost(shop):
    Path("etl.sql").write_text("insert into db.fin.plan select id from db.raw.orders;")
    expected = {"db.raw.orders": 5, "db.fin.revenue": 11, "db.ml.scores": 7, "db.fin.plan": 0}
    assert allocated(load(shop, "etl.sql")) == expected


def test_an_unknown_cost_makes_unknown_only_the_tables_that_keep_some_of_it(history):
    jobs = [("", "d.a.x", ""), ("d.a.x", "d.b.y", 3), ("", "d.c.z", 4), ("d.c.z", "", 1)]
    lineage = load(history(jobs))
    found = allocated(lineage)
    assert (found["d.a.x"], pd.isna(found["d.b.y"]), found["d.c.z"]) == (0, True, 5)
    groups = grouped(lineage, "schema")
    assert pd.isna(groups["d.b"][1])
    assert groups["(unknown)"] == (0, 3)


def test_allocated_cost_is_unknown_without_reads():
    Path("table_relation.csv").write_text("table_name,upstream\nd.s.b,d.s.a\n")
    Path("table_cost.csv").write_text("table_name,dml_cru\nd.s.a,1\nd.s.b,2\n")
    lineage = load("table_relation.csv", "table_cost.csv")
    assert lineage.tables.allocated_cost.isna().all()
    assert grouped(lineage, "schema")["d.s"][0] == 3
    with pytest.raises(LineageError, match="which tables were read"):
        lineage.costs(by="allocated")


def test_groups_add_up_to_the_total(shop):
    lineage = load(shop)
    rest = {"(no owner)": (3, 7), "(unattributed)": (7, 7)}
    assert grouped(lineage) == {"platform": (13, 5), "=finance": (7, 11), **rest}
    assert grouped(lineage, by="allocated", top=1) == {"=finance": (7, 11), "(other)": (13, 5), **rest}
    hidden = grouped(load(shop, exclude="db.raw.*"))
    assert hidden == {"=finance": (7, 11), "(not selected)": (13, 5), **rest}
    with pytest.raises(LineageError, match="does not add up"):
        lineage.costs(by="saving", group_by="owner")


def test_the_command_in_every_format(shop, run, read_csv):
    def costs(form):
        return run("costs", shop, "--group-by", "owner", "--format", form).stdout

    assert [row["allocated_money"] for row in json.loads(costs("json"))] == [10, 22, 14, 14]
    assert list(csv.DictReader(costs("csv").splitlines()))[1]["owner"] == "'=finance"
    assert costs("table").splitlines()[-1].split()[:4] == ["Total", "3", "30.00", "30.00"]
    assert 'b0 -->|"4.00 CRU a day"| c1' in costs("mermaid")
    assert list(load(shop).costs(by="allocated").allocated_cost) == [11, 7, 5]
    load(shop).export("out")
    assert [row["allocated_cost"] for row in read_csv("out/tables.csv")] == [
        "11.000000",
        "7.000000",
        "5.000000",
    ]
