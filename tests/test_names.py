from pathlib import Path

import pytest

from lineage_report import LineageError, load

HASH = "a9f5be53aeacae016431332a528d11bd"


def edges(lineage):
    return set(zip(lineage.relations.upstream, lineage.relations.table_name, strict=True))


def test_topics_and_volumes_are_their_own_kinds(history):
    inputs = f"foo.bar.ods_rt_$kafka$_{HASH},foo.bar.files_t_{HASH},kafka.bar.real_table"
    tables = load(history([(inputs, "foo.bar.ods_rt", 1)])).tables
    assert dict(zip(tables.table_name, tables.kind, strict=True)) == {
        "KAFKA.foo.bar.ods_rt": "kafka",
        "VOLUME.foo.bar.files": "volume",
        "foo.bar.ods_rt": "table",
        "kafka.bar.real_table": "table",
    }


def test_a_two_part_name_joins_the_only_table_that_fits(history):
    jobs = [("s.a", "db.s.b", 1), ("db.s.a,s.b", "db.s.c", 1), ("s.c,db.s.c,db.s.a", "", 6)]
    lineage = load(history(jobs))
    assert edges(lineage) == {("db.s.a", "db.s.b"), ("db.s.a", "db.s.c"), ("db.s.b", "db.s.c")}
    row = lineage.tables.set_index("table_name").loc["db.s.c"]
    assert (row.query_cru, row.query_share, row.query_job_cnt) == (6, 3, 1)


def test_a_two_part_name_stays_apart_when_two_tables_fit_unless_the_database_says(history):
    path = history([("s.a", "x.y.z", 1), ("one.s.a", "two.s.a", 1)])
    assert ("s.a", "x.y.z") in edges(load(path))
    assert ("two.s.a", "x.y.z") in edges(load(path, database="Two"))


def test_a_table_never_joins_its_topic(history):
    assert edges(load(history([(f"s.a_$kafka$_{HASH}", "s.a", 1)]))) == {("KAFKA.s.a", "s.a")}


def test_database_and_schema_complete_bare_names(history):
    lineage = load(history([(f"a_$kafka$_{HASH}", "b", 1)]), database="it's", schema="s\\")
    assert edges(lineage) == {("KAFKA.it's.s\\.a", "it's.s\\.b")}


def test_rules_in_the_config_drop_and_rewrite_names(history):
    Path("lineage-report.toml").write_text(
        "[names]\ndrop = ['\\.TMP_']\nrewrite = [{pattern = '(events)_\\d{8}$', replacement = '\\1_*'}]"
    )
    jobs = [("s.events_20260101,s.events_20260102", "", 4), ("s.events_20260103,s.tmp_1", "s.out,s.tmp_2", 2)]
    lineage = load(history(jobs))
    assert edges(lineage) == {("s.events_*", "s.out")}
    assert lineage.tables.query_cru.tolist() == [4, 0]
    assert lineage.tables.dml_share.tolist() == [0, 2]


CHAIN = [("p.ods.a", "p.dwd.b", 1), ("p.dwd.b", "p.ads_x.c", 2), ("p.dwd.b", "p.ads_y.d", 4)]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"select": "P.ads_*.*"}, "cd"),
        ({"select": ["ods.*", "c"]}, "ac"),
        ({"select": "a, b"}, "ab"),
        ({"exclude": "*.ads_?.*"}, "ab"),
        ({"select": "p.*", "exclude": "b"}, "acd"),
        ({"select": "+c"}, "abc"),
        ({"select": "1+c"}, "bc"),
        ({"select": "a+1"}, "ab"),
        ({"select": "a+"}, "abcd"),
        ({"select": "1+b+1"}, "abcd"),
        ({"select": "@c"}, "abc"),
        ({"select": "1+c d"}, "bcd"),
        ({"exclude": "b+"}, "a"),
    ],
)
def test_globs_choose_tables_without_changing_their_figures(history, options, kept):
    lineage = load(history(CHAIN), **options)
    cumulative = {row.table_name[-1]: row.cumulative_cost for row in lineage.tables.itertuples()}
    assert cumulative == {name: {"a": 0, "b": 1, "c": 3, "d": 5}[name] for name in kept}
    assert lineage.about["cost"]["dml"] + lineage.about["cost"]["not_selected"] == 7


def test_what_is_left_out_is_absent_from_every_output(history):
    lineage = load(history([("s.payroll", "s.report", 1)]), exclude="payroll")
    for path in [lineage.write_html("page.html"), *lineage.export("out")]:
        assert "payroll" not in path.read_text(encoding="utf-8")
    assert "s.report" in Path("page.html").read_text(encoding="utf-8")


def test_a_glob_that_fits_full_names_is_not_tried_on_their_last_parts(history):
    assert load(history([("prod.s.a", "dev.prod.b", 1)]), select="prod.*").tables.table_name.tolist() == [
        "prod.s.a"
    ]


@pytest.mark.parametrize("nothing", ["NULL", "null", "\\N", "[]", " , "])
def test_each_spelling_of_an_empty_list_makes_a_query(history, nothing):
    tables = load(history([("s.a", nothing, 1)])).tables
    assert (tables.table_name.tolist(), tables.query_cru.tolist()) == (["s.a"], [1])


def test_a_selection_that_matches_nothing_is_an_error(history):
    with pytest.raises(LineageError, match="'nope' matches no table"):
        load(history(CHAIN), select="nope")


def test_names_that_a_spreadsheet_would_run_are_guarded_and_read_back(history, read_csv):
    names = ["=cmd()", "+x", "-y", "@z", "'=quoted", "'plain", 'say "hi"', "订单.明细"]
    load(history([(name, "s.out", 1) for name in names])).export("out")
    upstreams = {row["upstream"] for row in read_csv("out/table_relation.csv")}
    assert upstreams == {"'=cmd()", "'+x", "'-y", "'@z", "''=quoted", "'plain", 'say "hi"', "订单.明细"}
    assert set(load("out").relations.upstream) == set(names)
