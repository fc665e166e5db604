import pytest

from lineage_report.sql.shards import shard_family


@pytest.mark.parametrize("name", ["p.d.events_20260101", "p.d.events_2026*", "p.d.events_*"])
def test_shards_and_their_wildcards_are_one_table(name):
    assert shard_family(name) == "p.d.events_*"


@pytest.mark.parametrize("partition", ["20260101", "2026010123", "2026", "-10", "__NULL__"])
def test_a_partition_is_its_table(partition):
    assert shard_family(f"p.d.t${partition}") == "p.d.t"


@pytest.mark.parametrize("name", ["t", "t_2026", "t_20261301", "p.d.20260101", "d_20260101.t", "t$x"])
def test_other_names_are_unchanged(name):
    assert shard_family(name) == name
