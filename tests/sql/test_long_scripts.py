"""A long script is read one part at a time. These tests make the parts tiny, so that any script is long."""

import gc
import random
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest
from sqlglot import exp

from benchmarks.long_script import SHAPES
from lineage_report.sql.analyze import analyze_scripts, analyze_sql
from lineage_report.sql.catalog import NameIndex
from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.result import Script
from lineage_report.sql.script import tokens
from lineage_report.sql.session import program
from lineage_report.sql.session.run import Session

FILLER = "".join(f"INSERT INTO f{n} (a) SELECT a FROM g{n};\n" for n in range(5))


def use_small_parts(monkeypatch, characters=1):
    monkeypatch.setattr(tokens, "LONG_SCRIPT_CHARACTERS", 0)
    monkeypatch.setattr(tokens, "PART_CHARACTERS", characters)
    monkeypatch.setattr(program, "MAX_KEPT_NODES", 0)
    monkeypatch.setattr(program, "free_trees", lambda start, end: None)


def everything(text, dialect):
    result = analyze_scripts([Script(text, "a.sql", keeps_details=True, records_steps=True)], dialect)
    steps = [one.steps and one.steps() for one in result.statements]
    return replace(result, columns=dict(result.columns)), steps, analyze_sql(text, dialect).statements


def cases_by_dialect():
    found = defaultdict(list)
    for path in sorted(Path(__file__).with_name("cases").glob("*.sql")):
        for case in re.split(r"^-- case: .*\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            dialect = re.search(r"^-- dialect: (\w+)", case, re.MULTILINE)
            found[dialect[1] if dialect else "generic"].append(case)
    return found


@pytest.mark.parametrize(("dialect", "cases"), cases_by_dialect().items(), ids=list(cases_by_dialect()))
def test_parts_give_the_same_result_as_the_whole(monkeypatch, dialect, cases):
    text = {"tsql": "\nGO\n", "oracle": "\n;\n/\n"}.get(dialect, "\n;\n").join(cases)
    whole = everything(text, dialect)
    use_small_parts(monkeypatch)
    assert everything(text, dialect) == whole


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "bigquery", "tsql"])
def test_parts_have_the_same_tokens_as_the_whole(monkeypatch, dialect):
    pieces = ["SELECT", "a", ";", ";", "'x;y'", "'", '"', "/* ; */", "/*", "-- ;\n", "\n", "$$", "${v}", "1"]
    rng, grammar = random.Random(1), get_dialect(dialect)
    use_small_parts(monkeypatch)
    for _ in range(300):
        text = "".join(rng.choice(pieces) + rng.choice(["", " "]) for _ in range(30))
        in_parts = [token for part in tokens.tokenize_in_parts(text, grammar) for token in part]
        found, expected = (
            [(token.token_type, token.text, token.start, token.end) for token in each]
            for each in (in_parts, tokens.tokenize(text, grammar))
        )
        assert found == expected, text


@pytest.mark.parametrize(
    ("dialect", "start", "end"),
    [
        ("duckdb", "CREATE TABLE s AS SELECT a FROM x; INSERT INTO y SELECT a FROM s;", "DROP TABLE s;"),
        (
            "tsql",
            "SELECT a INTO #t FROM x; EXEC p;\nGO\n",
            "GO\nCREATE PROCEDURE p AS INSERT INTO y SELECT a FROM #t",
        ),
        (
            "postgres",
            "INSERT INTO y SELECT f() AS a;",
            "CREATE FUNCTION f() RETURNS int AS $$ SELECT a FROM x $$ LANGUAGE sql;",
        ),
        (
            "postgres",
            "CREATE FUNCTION f() RETURNS trigger AS $$ BEGIN INSERT INTO y (a) VALUES (new.a); END $$;",
            "CREATE TRIGGER t AFTER INSERT ON x FOR EACH ROW EXECUTE FUNCTION f();",
        ),
        (
            "postgres",
            "CREATE RULE r AS ON INSERT TO x DO (SELECT 1; SELECT 2; SELECT 3; SELECT 4; SELECT 5;",
            "INSERT INTO y (a) VALUES (new.a));",
        ),
    ],
)
def test_a_later_part_changes_the_meaning_of_an_earlier_one(monkeypatch, dialect, start, end):
    use_small_parts(monkeypatch)
    monkeypatch.setattr(program, "MAX_LOOK_AHEAD_CHARACTERS", 0)
    result = analyze_sql(start + FILLER + end, dialect)
    assert {edge for edge in result.table_edges if not edge[1].startswith("f")} == {("x", "y")}
    assert result.gaps == []


def test_another_script_calls_a_routine_whose_steps_were_discarded(monkeypatch):
    use_small_parts(monkeypatch)
    scripts = [
        f"{FILLER}GO\nCREATE PROC p AS INSERT INTO y SELECT a FROM #t",
        "SELECT a INTO #t FROM x EXEC p",
    ]
    assert ("x", "y") in analyze_scripts([*map(Script, scripts)], "tsql").table_edges


@pytest.mark.parametrize("shape", SHAPES)
def test_trees_of_earlier_parts_are_freed(monkeypatch, shape):
    def tree_count():
        return sum(type(one) is exp.Select or type(one) is exp.Insert for one in gc.get_objects())

    def run(session, run=Session.run):
        outcome = run(session)
        gc.collect()
        counts.append(tree_count())
        return outcome

    dialect, statements = SHAPES[shape]
    text = "".join(one for one, _ in zip(statements(random.Random(1)), range(120), strict=False))
    gc.collect()
    counts = [tree_count()]
    use_small_parts(monkeypatch, characters=1_000)
    monkeypatch.setattr(Session, "run", run)
    analyze_scripts([Script(text, keeps_details=True, records_steps=shape != "temp")], dialect)
    before, at_the_end = counts
    assert at_the_end - before <= 4


def test_a_name_is_found_among_many_with_the_same_last_part():
    names = NameIndex([*(f"db{n % 2}.s{n}.t" for n in range(40)), "S7.t", "db1..t", "x.s9.u"])
    assert names.matches("s8.t") == ["db0.s8.t", "db1..t"]
    assert names.matches("s7.T") == ["S7.t"]
    assert set(names.matches("db0.s7.t")) == {"S7.t"}
    assert names.matches("db0.s9.t") == []
    assert len(names.matches("t")) == 42
