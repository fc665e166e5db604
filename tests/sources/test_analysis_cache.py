"""The analyses that a history file keeps: they save work, and never change a result."""

import json
import os
import random
import re
from dataclasses import fields, replace
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest
from pandas.testing import assert_frame_equal

from lineage_report import load
from lineage_report.archive import analysis_cache, cached_runner
from lineage_report.archive.masking import storable
from lineage_report.jobs.queries import duckdb_fingerprint
from lineage_report.report.sql_parts import columns_part, gaps_part, sql_part
from lineage_report.sql.analyze import _run_until_stable
from lineage_report.sql.result import Script
from lineage_report.sql.runner import Runner
from tests.sources.test_history_file import (
    COLUMNS,
    KEPT,
    assert_same,
    daily,
    job,
    midnight,
    stored_text,
)

STATEMENTS = (
    "create table {to} as select * from {source}",
    "create table {to} as select * except (v), id + 1 as {new} from {source}",
    "create or replace view {to} as select id, v as {new} from {source} where k = 'hush'",
    "insert into {to} select * from {source}",
    "insert into {to} select id, v * 8675309 from {source}",
    "insert into {to} (id, {new}) select id, k from {source}",
    "insert into {to} select id, {new} from {source} join {other} using (id)",
    "insert into {to} select scaled(v) as v from {source}",
    "alter table {to} add column {new} int;\ninsert into {to} select * from {source}",
    "create table {other} as select id from {source}; insert into {to} table {other}; drop table {other}",
    "create function scaled(x int) returns int return (select max(id) from {source})",
    "insert into {to} frobnicate ((",
)
TABLES = [f"a.b.t{number}" for number in range(30)]


@pytest.fixture
def analyzed(monkeypatch):
    """The texts that the engine has been given."""
    texts, run = [], Runner.run

    def counted(self, indexes, catalog):
        texts.extend(self._scripts[index].text for index in indexes)
        return run(self, indexes, catalog)

    monkeypatch.setattr(Runner, "run", counted)
    return texts


def random_job(rng):
    source, other, to = sorted(rng.sample(TABLES, 3))
    text = rng.choice(STATEMENTS)
    inputs = f"{source},{other}" if "join" in text else source
    spelled = rng.choice([source, source.removeprefix("a.")])
    text = text.format(to=to, source=spelled, other=other, new=rng.choice("xyz"))
    return job(None, inputs, to, rng.randrange(1, 9), job_text=text)


def random_ddl(rng):
    tables = (
        f"create table {table} ({', '.join(f'{name} int' for name in ['id', *rng.sample('vkxyz', 2)])});"
        for table in rng.sample(TABLES, rng.randrange(15))
    )
    function = "create function scaled(x int) returns int return (select max(k) + 424242 from a.b.t0);"
    return "\n".join([*tables, function * rng.randrange(2), "select id from a.b.t0;"])


def shown(lineage):
    """All of the page that comes from SQL, but for the source's name."""
    found = [part(lineage._store) for part in (columns_part, sql_part, gaps_part)]
    return re.sub(r"kept\.duckdb|jobs\.csv", "", str(found))


@pytest.mark.parametrize("seed", range(int(os.environ.get("LINEAGE_REPORT_SEEDS", 2))))
def test_cached_analyses_equal_a_direct_build(history, seed):
    rng = random.Random(seed)
    recurring = [random_job(rng) for _ in range(40)]
    jobs, literals = [job(midnight(2))], seed % 2 == 1
    for night in range(3, 7):
        recurring[rng.randrange(len(recurring))] = random_job(rng)
        jobs += [
            each | {"start_time": midnight(night) - timedelta(minutes=minute)}
            for minute, each in enumerate(rng.sample(recurring, 30), 1)
        ]
        path = history(jobs, "jobs.csv", COLUMNS)
        for sources in ([path], [])[: rng.randint(1, 2)]:
            Path("ddl.sql").write_text(random_ddl(rng))
            beside = ["ddl.sql"] * (rng.random() < 0.8)
            options = {
                "days": rng.randrange(1, night - 1),
                "dialect": rng.choice(["clickzetta"] * 3 + ["snowflake"]),
                "keep_literals": literals and bool(sources or rng.randrange(2)),
            }
            found, expected = load(*sources, *beside, history=KEPT, **options), load(path, *beside, **options)
            assert_frame_equal(found.tables, expected.tables)
            assert shown(found) == shown(expected)
    assert "424242" not in stored_text()
    assert literals or not re.search("hush|8675309", stored_text())


def nights(first, last, text="insert into a.b.clean select * from a.b.raw where d = '{}'"):
    return [each | {"job_text": text.format(each["start_time"])} for each in daily(first, last)]


def test_only_what_is_new_is_analyzed(history, analyzed, monkeypatch):
    def read(*sources):
        analyzed.clear()
        lineage = load(*sources, history=KEPT, days=9, dialect="spark")
        return {text.split()[2] for text in analyzed}, sorted(lineage.columns.column_name)

    other = job(midnight(3), "a.b.x", "a.b.y", job_text="create table a.b.y as select n from a.b.x")
    assert read(history(nights(1, 4), columns=COLUMNS)) == ({"a.b.clean"}, [""])
    path = history([*nights(1, 5), other], columns=COLUMNS)
    assert read(path) == ({"a.b.y"}, ["", "n"])
    before = KEPT.read_bytes()
    assert read() == (set(), ["", "n"])
    Path("raw.sql").write_text("create table a.b.raw (id int)")
    assert read("raw.sql") == ({"a.b.raw", "a.b.clean"}, ["", "id", "n"])
    assert KEPT.read_bytes() == before
    monkeypatch.setattr(analysis_cache, "engine_digest", lambda: "another release")
    assert read(path)[0] == {"a.b.clean", "a.b.y"}
    assert read()[0] == set()


def test_the_sql_of_other_jobs_stays_out(history):
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2026-03-02T10:00:00Z",
        "run": {"runId": "1"},
        "job": {
            "namespace": "n",
            "name": "j",
            "facets": {"sql": {"query": "insert into a.b.far select elsewhere from a.b.clean"}},
        },
        "inputs": [{"namespace": "n", "name": "a.b.clean"}],
        "outputs": [{"namespace": "n", "name": "a.b.far"}],
    }
    Path("events.jsonl").write_text(json.dumps(event))
    lineage = load(history(nights(1, 3), columns=COLUMNS), "events.jsonl", history=KEPT)
    assert "elsewhere" in set(lineage.columns.column_name)
    assert "elsewhere" not in stored_text()


def test_the_engine_is_known_by_its_code(monkeypatch, tmp_path):
    monkeypatch.setattr(analysis_cache.lineage_report, "__file__", str(tmp_path / "__init__.py"))
    digests = set()
    for name, text in (("a.py", "1"), ("a.py", "2"), ("b.sql", "3")):
        Path(name).write_text(text)
        digests.add(analysis_cache.engine_digest.__wrapped__())
    monkeypatch.setattr(analysis_cache.sqlglot, "__version__", "0")
    assert len({*digests, analysis_cache.engine_digest.__wrapped__()}) == 4


def test_an_outline_holds_all_that_other_scripts_need():
    script = Script(
        """create table a (id int generated always as identity, v int); alter table a add column w int;
        create view b as select * exclude (v), f(1) as one from c; insert into y.t (x) select x from z.s.t""",
        dialect="duckdb",
    )
    (outcome,), catalog = _run_until_stable([script], {"z.s.t": ["x"]}, Runner([script]))
    outcome.table_lookups = {name: catalog.table(name) for name in outcome.table_lookups}
    outcome_from_summary = cached_runner.outcome_from_summary(
        cached_runner.summary_of(outcome), 0, script, catalog
    )
    assert replace(outcome_from_summary, statements=[]) == replace(outcome, statements=[])
    # A field that the engine gains must be kept in the summary, or be unable to matter.
    assert {each.name for kind in (outcome, outcome.updates) for each in fields(kind)} == {
        *("statements", "updates", "columns", "calls", "resolved_gaps", "table_lookups", "routine_lookups"),
        *("definitions", "alterations", "written", "distinct", "routines"),
        # Only SQL files give these, and their analyses are never stored.
        "changes",
        # Only `analyze_sql` reads this, and it stores nothing.
        "is_fully_parsed",
    }


@pytest.mark.parametrize(("flag", "secret"), [("keep_literals", b"hush"), ("with_users", b"ann.lee")])
def test_a_day_that_is_stored_again_without_its_secrets_leaves_none(history, flag, secret):
    text = "insert into a.b.clean select v from a.b.raw where k = 'hush'"
    path = history(daily(1, 21, job_text=text, job_creator="ann.lee"), columns=COLUMNS)
    load(path, history=KEPT, days=20)
    load(path, history=KEPT, days=1, **{flag: True})
    assert secret in KEPT.read_bytes()
    KEPT.chmod(0o600)
    mode = KEPT.stat().st_mode
    assert_same(load(path, history=KEPT, days=20), load(path, days=20))
    assert secret not in KEPT.read_bytes()
    assert KEPT.stat().st_mode == mode


def test_old_analyses_make_way(history):
    path = history(nights(1, 3), columns=COLUMNS)
    for number in range(6):
        Path("raw.sql").write_text(f"create table a.b.raw (column_{number} int)")
        load(path, "raw.sql", history=KEPT)
    assert set(re.findall(r"column_\d", stored_text())) == {"column_3", "column_4", "column_5"}


@pytest.mark.parametrize(
    "damage",
    [
        "drop table analyzed_with",
        "drop table analyzed_column_edges",
        "update analyzed_summaries set summary = '[[], 7, [], {}, 1]'",
    ],
)
def test_a_file_without_good_analyses_gives_the_same_report(history, analyzed, damage):
    path = history(nights(1, 3), columns=COLUMNS)
    expected = load(path, history=KEPT)
    with duckdb.connect(KEPT) as database:
        database.execute(damage)
    for sources in ([], [path], []):
        analyzed.clear()
        assert shown(load(*sources, history=KEPT)) == shown(expected)
    assert not analyzed


def test_a_file_that_cannot_be_written_gives_a_report(history, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    path = history(nights(1, 3), columns=COLUMNS)
    expected = load(path, history=KEPT)
    monkeypatch.setattr(analysis_cache, "engine_digest", lambda: "another release")
    monkeypatch.setattr("lineage_report.archive.update._wanted_days", lambda *_, **__: [])
    monkeypatch.setattr(Path, "replace", refuse)
    before = KEPT.read_bytes()
    assert_same(load(history=KEPT), expected)
    found = load(path, history=KEPT)
    assert_same(found, expected)
    assert "read again next time" in found.about["notes"][-1]
    assert KEPT.read_bytes() == before
    assert not list(Path().glob(".*draft*"))


def test_runs_that_are_masked_once_mask_alike():
    values = ("1", "2", "20260101", "20260102")
    forms = (
        "/* run {} */ select a from t where d = '{}' and n > {} -- try {}\n",
        "select a, b from t group by {}",
        "select * from t pivot (sum(v) for k in ('{}', {}))",
        "select named_struct('f{}', v), `c {}`, `{}` from identifier('a.t{}')",
        "select `it's`, `{}`, 'x''{}', 'a\\'{}' from identifier('a.t{}')",
    )
    texts = [form.replace("{}", value) for form in forms for value in values]
    groups = duckdb.execute(
        f"select list(text) from unnest(?) as texts(text) group by {duckdb_fingerprint('text', 'spark')}",
        [texts],
    ).fetchall()
    listed = ",".join(f"a.t{value}" for value in values)
    assert all(len({storable(text, "spark", listed) for text in group}) == 1 for (group,) in groups)
    assert any(set(texts[:4]) == set(group) for (group,) in groups)
