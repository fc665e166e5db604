import json

import pytest

from lineage_report import load
from lineage_report.options import Naming
from lineage_report.resolve.identity import identify_tables
from lineage_report.store import Facts, Source, Store
from lineage_report.store.rows import ObjectRow


def shown(mentions, **aliases):
    store = Store()
    for system, name, *own_system in mentions:
        source = store.add(Source("test", "test", system=system))
        store.add_facts(Facts(objects=[ObjectRow(source, name, system=next(iter(own_system), None))]))
    identify_tables(store, Naming(aliases=tuple(aliases.items())))
    return [
        name
        for (name,) in store.db.execute("select table_name from resolved.objects order by source").fetchall()
    ]


@pytest.mark.parametrize(
    ("mentions", "expected"),
    [
        ([("postgres@a:1", "d.s.t"), ("postgres", "S.T"), (None, "D.s.t")], ["d.s.t"] * 3),
        ([("postgres", "d.s.t"), ("duckdb", "d.s.t")], ["postgres:d.s.t", "duckdb:d.s.t"]),
        ([("postgres", "d.s.t"), ("mysql", "s.t")], ["d.s.t", "s.t"]),
        ([("mysql@a:1", "s.t"), ("mysql@b:1", "s.t")], ["mysql@a:1:s.t", "mysql@b:1:s.t"]),
        ([("postgres", "d.s.t"), ("postgres", "s.t"), ("duckdb", "e.s.t")], ["d.s.t", "d.s.t", "e.s.t"]),
        ([(None, "s.cafe\u0301"), (None, "d.s.caf\u00e9")], ["d.s.caf\u00e9"] * 2),
        ([(None, "d.s.t", "trino"), ("mysql", "s.t")], ["d.s.t", "s.t"]),
    ],
)
def test_tables_merge_only_within_a_system(mentions, expected):
    assert shown(mentions) == expected


def test_an_alias_joins_tables_of_two_systems():
    mentions = [("mysql@a:1", "shop.orders"), ("databricks", "lake.raw.orders")]
    assert shown(mentions, **{"mysql:shop.orders": "lake.raw.orders"}) == ["lake.raw.orders"] * 2


def test_a_jobs_sql_may_name_an_input_of_another_system(tmp_path):
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2026-12-01T00:00:00Z",
        "producer": "test",
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": "1"},
        "job": {"namespace": "n", "name": "copy", "facets": {"sql": {"query": "select x from d.s.a"}}},
        "inputs": [{"namespace": "postgres://db:5432", "name": "d.s.a"}],
        "outputs": [{"namespace": "snowflake://account", "name": "d.s.b"}],
    }
    (tmp_path / "events.jsonl").write_text(json.dumps(event))
    lineage = load(tmp_path / "events.jsonl")
    assert lineage.columns.to_numpy().tolist() == [["d.s.b", "x", "d.s.a", "x", "direct", "", "copied"]]
    assert lineage.gaps.empty
