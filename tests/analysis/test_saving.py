import random

import pytest

from lineage_report.analysis.graph import Graph
from lineage_report.analysis.saving import savings
from tests.oracle import saving_by_removal


@pytest.mark.parametrize("seed", range(10))
def test_saving_is_what_removing_each_table_strands(seed):
    rng = random.Random(seed)
    for _ in range(30):
        count = rng.randint(2, 22)
        backwards = rng.choice([0, 0.1, 0.5])
        pairs = [rng.sample(range(count), 2) for _ in range(rng.randint(0, count * 2))]
        graph = Graph(count, {tuple(pair if rng.random() < backwards else sorted(pair)) for pair in pairs})
        costs = [2.0**node for node in range(count)]
        read = {node for node in range(count) if rng.random() < 0.1}
        expected = [
            saving_by_removal(node, graph.children, dict(enumerate(costs)), read) for node in range(count)
        ]
        assert savings(graph, costs, read) == expected


def test_a_long_chain_and_a_long_cycle_need_no_recursion():
    chain = [(node, node + 1) for node in range(11_999)]
    assert savings(Graph(12_000, chain), [1.0] * 12_000, []) == list(range(1, 12_001))
    assert savings(Graph(12_000, [*chain, (11_999, 0)]), [1.0] * 12_000, []) == [1] * 12_000
