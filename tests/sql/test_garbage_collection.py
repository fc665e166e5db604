"""The syntax trees of earlier calls are freed, although the collector is held back during a call."""

import gc

from lineage_report import analyze_sql

QUERY = "INSERT INTO t SELECT " + ", ".join(f"a + {n} AS c{n}" for n in range(200)) + " FROM s"


def test_a_loop_of_calls_frees_its_trees_as_it_goes():
    analyze_sql(QUERY, "duckdb")
    gc.collect()
    freed = []
    gc.callbacks.append(lambda phase, info: freed.append(info["collected"]))
    try:
        for _ in range(30):
            analyze_sql(QUERY, "duckdb")
        gc.collect()
    finally:
        gc.callbacks.pop()
    assert max(freed) < sum(freed) / 5
