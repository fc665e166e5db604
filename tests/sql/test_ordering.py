import random

import pytest

from lineage_report.sql.analyze import analyze_scripts
from lineage_report.sql.parallel import Pool
from lineage_report.sql.result import Script
from lineage_report.sql.runner import Runner


def files(texts):
    return [Script(text, f"{number}.sql", is_file=True) for number, text in enumerate(texts)]


def chain(length):
    texts = ["create table s.t0 (a int, b int)"] + [
        f'create or replace view s.t{n + 1} as with t{n + 2} as (table "s"."t{n}") select * from t{n + 2}'
        for n in range(length)
    ]
    random.Random(1).shuffle(texts)
    return files(texts)


def test_each_file_is_analyzed_once():
    runs = []

    class Counting(Runner):
        def run(self, indexes, catalog):
            runs.extend(indexes)
            return super().run(indexes, catalog)

    lineage = analyze_scripts(chain(30), "postgres", runner=Counting)
    assert sorted(runs) == list(range(31))
    assert lineage.columns["s.t30"] == ["a", "b"]


def test_workers_keep_the_given_tables_from_batch_to_batch():
    scripts = files(["create view b as select * from a, raw", "create table a (x int)"])
    lineage = analyze_scripts(scripts, "postgres", {"raw": ["y"]}, runner=lambda scripts: Pool(scripts, 1))
    assert lineage.columns["b"] == ["x", "y"]


def test_files_that_read_each_other():
    scripts = files(["create table a as select x from b", "create table b as select 1 as x, a.* from a"])
    assert analyze_scripts(scripts, "postgres").table_edges == {("a", "b"), ("b", "a")}


@pytest.mark.parametrize("is_file", [False, True])
def test_the_known_columns_of_a_star_count_in_any_order(is_file):
    texts = [
        "create table c as select id from (select distinct * from b) as once",
        "create table b as select a.*, 1 as flag from a",
    ]
    lineage = analyze_scripts([Script(text, is_file=is_file) for text in texts], "postgres")
    assert ("b", "flag", "c", "") in {edge.ends for edge in lineage.column_edges}
