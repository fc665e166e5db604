"""Queries that are long or deep resolve whole, or leave a gap."""

from benchmarks.sql import doubling_ctes, union
from benchmarks.wide_sql import SHAPES
from lineage_report import analyze_sql, load


def direct(result):
    return {(e.upstream, e.upstream_column, e.column) for e in result.column_edges if e.kind == "direct"}


def test_every_branch_of_a_long_union_counts():
    result = analyze_sql(union(1500), dialect="duckdb")
    assert direct(result) == {(f"t{n}", column, column) for n in range(1500) for column in "ab"}


def test_ctes_that_each_read_the_last_twice():
    result = analyze_sql(doubling_ctes(600), dialect="duckdb")
    assert direct(result) == {("t", source, column) for source in "ab" for column in "ab"}


def test_a_long_condition():
    terms = " AND ".join(f"c{n} > 0" for n in range(2000))
    result = analyze_sql(f"INSERT INTO o (a) SELECT a FROM t WHERE {terms}", dialect="postgres")
    assert {e.upstream_column for e in result.column_edges if e.kind == "indirect"} == {
        f"c{n}" for n in range(2000)
    }


def test_each_branch_keeps_its_own_expression():
    sql = "INSERT INTO o (x) SELECT x FROM (SELECT a + 1 AS x FROM t UNION ALL SELECT b FROM u) s"
    edges = analyze_sql(sql, dialect="postgres").column_edges
    assert {edge.upstream: edge.expression for edge in edges} == {"t": "a + 1", "u": ""}


def test_nesting_past_the_limit_is_a_gap():
    sql = "INSERT INTO o (a) " + "SELECT a FROM (" * 150 + "SELECT a FROM t" + ") s" * 150
    result = analyze_sql(sql, dialect="postgres")
    assert result.gaps
    assert not result.column_edges


def test_subscripts_past_the_limit_are_a_gap():
    def reasons(value):
        return [gap.reason for gap in analyze_sql(f"INSERT INTO o (a) SELECT {value} FROM t", "duckdb").gaps]

    assert "nested deeper" in reasons("a" + "[1]" * 5000)[0]
    assert "nested deeper" in reasons("a" + "[b[1]].c" * 5000)[0]
    assert not reasons(" + ".join(["t.a[1][2]"] * 300))


def wide(tmp_path, shape, count):
    path = tmp_path / "wide.sql"
    path.write_text(SHAPES[shape][1]([f"column_{n}" for n in range(count)]), encoding="utf-8")
    return load(path)


def test_a_long_condition_is_cut_only_when_very_many_edges_repeat_it(tmp_path):
    few, many = (wide(tmp_path, "or", count).columns.query("kind == 'indirect'") for count in (200, 1000))
    assert (len(few), len(many)) == (200, 1000)
    assert set(few.expression) == {"WHERE " + " OR ".join(f"column_{n} = ?" for n in range(200))}
    assert set(many.expression) == {
        ("WHERE " + " OR ".join(f"column_{n} = ?" for n in range(99)))[:1000] + "…"
    }


def test_a_long_statement_is_cut_only_when_very_many_gaps_repeat_it(tmp_path):
    few, many = (wide(tmp_path, "gaps", count).gaps for count in (200, 1000))
    assert (len(few), len(many)) == (200, 1000)
    assert few.statement.str.endswith("ON s.a = r.a").all()
    assert set(many.statement) == {few.statement[0][:1000] + "…"}
