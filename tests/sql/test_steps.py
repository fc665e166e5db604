"""The steps, transforms and digests of columns."""

import pickle
import random

import pytest

from lineage_report import analyze_sql
from lineage_report.sql.analyze import analyze_scripts
from lineage_report.sql.parallel import Pool
from lineage_report.sql.result import Script

TABLES = {"known": ["id", "a", "b"], "other": ["id", "c"]}


def recorded(sql, dialect="duckdb", **options):
    lineage = analyze_scripts([Script(sql, "f.sql", records_steps=True, **options)], dialect, TABLES)
    return [one.steps() for one in lineage.statements if one.steps]


def digests(sql, dialect="duckdb", **options):
    return {one.column: one.digest for one in recorded(sql, dialect, **options)[-1].digests}


def changed(before, after, dialect="duckdb"):
    old, new = digests(before, dialect), digests(after, dialect)
    return {column for column in old | new if old.get(column) != new.get(column)}


# Each case gives the transform and the steps of the edge from a column `a` to the column `x`.
CASES = [
    ("duckdb", "select a as x from t", "renamed", []),
    ("duckdb", "select a + 1 as x from t", "computed", []),
    ("duckdb", "select sum(a) over () as x from t", "computed", []),
    ("duckdb", "select a + sum(b) as x from t group by a", "computed", []),
    (
        "duckdb",
        "with c as (select sum(a) as s from t), d as (select s from c) select s / 2 as x from d",
        "aggregated",
        ["cte c s: SUM(a)", "select  x: s / 2"],
    ),
    ("duckdb", "with c as (select a as y from t) select y as x from c", "renamed", ["cte c y: a"]),
    ("duckdb", "select * from (select *, a * 2 as x from known) q", "computed", ["subquery q x: a * 2"]),
    (
        "duckdb",
        "with c as (select * from t union all select * from t), d as (select -a as x from c) from d",
        "computed",
        ["cte d x: -a"],
    ),
    (
        "duckdb",
        "select x from (select a + 1 as x from t) l join (select 1 as x) r using (x)",
        "computed",
        ["subquery l x: a + 1"],
    ),
    (
        "duckdb",
        "select (select max(a) from known k where k.id = o.id) as x from other o",
        "aggregated",
        ["subquery  : MAX(a)", "select  x: (SELECT MAX(a) FROM known AS k WHERE k.id = o.id)"],
    ),
    (
        "duckdb",
        "select a + 1 as y, y * 2 as x from known",
        "computed",
        ["select  y: a + 1", "select  x: y * 2"],
    ),
    (
        "duckdb",
        "select a + 1 as x from t union all select a - 1 from t",
        "computed",
        ["branch 1 x: a + 1", "branch 2 : a - 1"],
    ),
    (
        "duckdb",
        "with recursive r as (select a as x from t union all select x + 1 as x from r where x < 9) from r",
        "computed",
        ["cte r x: a", "cte r x: x + 1"],
    ),
    (
        "snowflake",
        "select x from known pivot (sum(a) for b in (1 as x, 2 as y))",
        "aggregated",
        ["subquery  x: SUM(a)"],
    ),
    ("postgres", "select u.x from t, unnest(t.a) as u(x)", "computed", ["subquery u x: UNNEST(t.a) AS u(x)"]),
    ("bigquery", "select t.a.city as x from t", "computed", ["select  x: t.a.city"]),
    (
        "tsql",
        "select a * 2 as y into #w from t; update #w set y = y + 1; insert into r (x) select y from #w",
        "computed",
        ["temporary table #w y: a * 2", "temporary table #w y: y + 1"],
    ),
    (
        "tsql",
        "declare @v int; select @v = max(a) from t; insert into r (x) values (@v)",
        "aggregated",
        ["variable @v : MAX(a)"],
    ),
    (
        "tsql",
        "create procedure p @v int as insert into r (x) values (@v + 1)\ngo\n"
        "declare @m int = (select a from t); exec p @m",
        "computed",
        ["variable @m : (SELECT a FROM t)", "select  : @v + 1"],
    ),
    (
        "postgres",
        "update r set x = s.y from (select a * 2 as y from t) s",
        "computed",
        ["subquery s y: a * 2"],
    ),
]


@pytest.mark.parametrize(("dialect", "sql", "transform", "steps"), CASES)
def test_an_edge_has_its_steps_and_transform(dialect, sql, transform, steps):
    if " r (x)" not in sql and not sql.startswith("update"):
        sql = f"create table result as {sql}"
    edges = pickle.loads(pickle.dumps(analyze_sql(sql, dialect, TABLES).column_edges))
    (edge,) = [one for one in edges if (one.upstream_column, one.column, one.kind) == ("a", "x", "direct")]
    assert edge.transform == transform
    assert [f"{one.kind} {one.name} {one.column}: {one.expression}" for one in edge.steps] == steps


def test_each_merge_clause_has_its_own_hop_and_line():
    (steps,) = recorded(
        "merge into r using known k on r.id = k.id\n"
        "when matched then update set a = k.a * 2\n"
        "when not matched then insert (a) values (k.a)"
    )
    assert steps.hops["known", "a", "r", "a"] == [
        ("k.a * 2", "computed", None, (2, 2)),
        ("", "copied", None, (3, 3)),
    ]


def test_a_step_has_its_lines_and_a_copied_table_has_its_statement():
    first = "create temp table w as select * from known"
    (steps,) = recorded(
        f"{first};\ncreate table r as with c as (select\n"
        "case\nwhen a > 1 then b\nend as y from w) select y from c"
    )
    assert [(one.line, one.last_line) for one in steps.steps] == [(3, 5)]
    assert [(one.line, one.text) for one in steps.earlier] == [(1, first)]


@pytest.mark.parametrize(
    "body",
    [
        "select x.a + y.a as a from c{0} x join c{0} y on x.a = y.a",
        "select a + 1 as a from c{0} union all select a from c{0}",
    ],
)
@pytest.mark.parametrize("count", [25, 50])
def test_ctes_that_read_the_one_before_twice_have_one_step_each(body, count):
    ctes = "".join(f", c{n + 1} as ({body.format(n)})" for n in range(count))
    (steps,) = recorded(f"create table r as with c0 as (select * from t){ctes} select a from c{count}")
    assert len(steps.steps) == count
    assert len(steps.hops["t", "a", "r", "a"]) <= count + 1
    if "join" in body:
        assert sum(len(one.inputs) for one in steps.steps) == count


def test_steps_cross_the_process_pool():
    sql = "create table r as with c as (select sum(a) as s from t) select s from c"
    scripts = [Script(sql, "f.sql", records_steps=True)] * 2
    lineage = analyze_scripts(scripts, "duckdb", runner=lambda scripts: Pool(scripts, 1))
    assert [one.steps() for one in lineage.statements] == recorded(sql) * 2


def test_the_digests_of_a_run_leave_out_its_literals():
    sql = "insert into r select a + {0} as x from t where day = '{0}'"
    assert digests(sql.format(1), hashes_literals=False) == digests(sql.format(2), hashes_literals=False)


MODEL = """create table r as with {paid} as (
select {o}.id , ( {o}.cents {operator} {divisor} ) as {amount} , {function} ( {o}.city ) as city
from orders {o} where {o}.state = {state} and {o}.cents > 0 ) , {totals} as (
select id , {aggregate} ( {amount} ) as {total} from {paid} group by id )
select {columns} from {paid} {p} {join} join {totals} {t} on {p}.id {comparison} {t}.id"""
COLUMNS = ["{p}.city", "{p}.{amount} as amount", "{t}.{total} as total", "{constant} as version", "{p}.id"]
ALIASES = ["paid", "o", "amount", "totals", "total", "p", "t"]
# The choices for each part of the model, and the digests that a change to it must alter.
CHOICES = {
    "operator": (["/", "*", "-"], {"amount", "total"}),
    "divisor": (["100", "1000", "'100'"], {"amount", "total"}),
    "function": (["upper", "lower", "my_function"], {"city"}),
    "aggregate": (["sum", "max", "avg"], {"total"}),
    "constant": (["1", "2", "null"], {"version"}),
    "state": (["'paid'", "'Paid'", "'open'"], {""}),
    "join": (["inner", "left", "full"], {""}),
    "comparison": (["=", "<", "<>"], {""}),
}


def written(parts, rng):
    """Write the model with random aliases, order of columns, layout, comments, letter case and brackets."""
    aliases = {name: f"{name}_{rng.randrange(99)}" for name in ALIASES}
    text = MODEL.replace("{columns}", " , ".join(rng.sample(COLUMNS, len(COLUMNS))))
    text = text.replace("{o}.cents", rng.choice(["{o}.cents", "(({o}.cents))", '{o}."cents"']))
    words = text.format(**parts, **aliases).split()
    words = [word if "'" in word else rng.choice([word, word.upper()]) for word in words]
    return "".join(word + rng.choice([" ", "\n  ", " /* why */ ", " -- why\n"]) for word in words)


@pytest.mark.parametrize("seed", range(12))
def test_only_a_change_of_meaning_alters_a_digest_and_only_where_it_reaches(seed):
    rng = random.Random(seed)
    parts = {name: rng.choice(choices) for name, (choices, _) in CHOICES.items()}
    before = written(parts, rng)
    assert digests(before).keys() == {"", "id", "city", "amount", "total", "version"}
    assert changed(before, written(parts, rng)) == set()
    for name, (choices, reached) in CHOICES.items():
        other = rng.choice([one for one in choices if one != parts[name]])
        assert changed(before, written(parts | {name: other}, rng)) == reached, name


@pytest.mark.parametrize(
    ("sql", "old", "new", "reached"),
    [
        ("select {}.a as x from t l join t r on l.id = r.up", "l", "r", {"x"}),
        ("select t.address.{} as x from t", "city", "zip", {"x"}),
        ("select a, (select max(c) from other where c > {}) as x from known", "1", "2", {"x"}),
        ("select a from known where exists (select 1 from other where c > {})", "1", "2", {""}),
        ("select a, sum(b) over w as x from known window w as (order by {})", "a", "a desc", {"x"}),
        ("select sum(b) over {0} as x from known window {0} as (order by a)", "w", "v", set()),
        ("select a from t order by a {} limit 1", "asc", "desc", {""}),
        (
            "with recursive c as (select a from t union all select a + 1 from c where {}) select a from c",
            "true",
            "a < 9",
            {""},
        ),
        ("select a from t limit {}", "1", "2", {""}),
        ("select a from t union all select a from u limit {}", "1", "2", {""}),
        ("select a from t union {} select a from u", "", "all", {""}),
        ("select {} a from t", "", "distinct", {""}),
        ("select a from t where {}", "true", "false", {""}),
        ("select a from t where {} paid", "", "not", {""}),
        ("select {}, count(*) as n from t group by 1, 2", "a, b", "b, a", set()),
        ("select a, count(*) as n from t group by {}", "a", "rollup (a)", {""}),
        ("select t.a from t {} join u on t.a = u.a", "left", "left outer", set()),
        ("select * from (values (1, {})) v(x, y)", "2", "3", {"y"}),
        ("select {0}.x from t, unnest(t.a) {0}(x)", "u", "v", set()),
        ("select cast(a as {}) as x, b from t", "int", "text", {"x"}),
        ("select * from known pivot (sum(a) for b in (1 as x, {} as y))", "2", "3", {"y"}),
    ],
)
def test_a_change_alters_the_digests_that_it_reaches(sql, old, new, reached):
    before, after = (f"create table r as {sql.format(part)}" for part in (old, new))
    assert changed(before, after) == reached


def test_a_change_to_a_temporary_table_reaches_its_readers():
    sql = "select a * {} as x, b into #{} from t where b > {}; insert into r (x, b) select x, b from #{}"
    before = sql.format(2, "w", 0, "w")
    assert changed(before, sql.format(2, "v", 0, "v"), "tsql") == set()
    assert changed(before, sql.format(3, "w", 0, "w"), "tsql") == {"x"}
    assert changed(before, sql.format(2, "w", 1, "w"), "tsql") == {""}
