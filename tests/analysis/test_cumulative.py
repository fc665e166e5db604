import random

import pytest

from lineage_report.analysis import cumulative
from lineage_report.analysis.graph import Graph
from tests.oracle import reach


@pytest.mark.parametrize("bits_per_pass", [5, 1 << 16])
@pytest.mark.parametrize("seed", range(20))
def test_each_ancestor_counts_once(seed, bits_per_pass, monkeypatch):
    monkeypatch.setattr(cumulative, "BITS_PER_PASS", bits_per_pass)
    monkeypatch.setattr(cumulative, "FEW_BITS", 2)
    rng = random.Random(seed)
    count = rng.randint(2, 120)
    pairs = [rng.sample(range(count), 2) for _ in range(rng.randint(0, count * 2))]
    graph = Graph(count, {tuple(pair if rng.random() < 0.1 else sorted(pair)) for pair in pairs})
    costs = [rng.choice([0, rng.random() * 100]) for _ in range(count)]
    expected = [sum(costs[other] for other in reach(node, graph.parents)) for node in range(count)]
    assert cumulative.cumulative_costs(graph, costs) == pytest.approx(expected)


def test_a_long_chain_needs_no_recursion():
    graph = Graph(12_000, ((node, node + 1) for node in range(11_999)))
    assert cumulative.cumulative_costs(graph, [1.0] * 12_000) == list(range(1, 12_001))
