"""Owners from the config, dbt, CODEOWNERS and tags."""

import json
from pathlib import Path

import pytest

from lineage_report import LineageError, load
from lineage_report.formats.codeowners import CodeOwners
from lineage_report.people import UNKNOWN_OWNER, WITHHELD_OWNER
from tests.tagged import load_tagged

CHAIN = """create table raw.a (id int, n int);
create table fin.b as select id, n from raw.a;
create table mart.c as select n from fin.b;
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def owners(lineage):
    return dict(lineage.tables.dropna(subset="owner")[["table_name", "owner"]].values)


def test_the_last_config_entry_wins_over_earlier_ones_and_over_tags():
    write({"lineage-report.toml": '[owners]\nzeta = ["*"]\n# "x"\nalpha = [\n"RAW.*",\n"x"]\n'})
    lineage = load_tagged([("raw.people", None, "team", "sales")])
    assert owners(lineage) == {"core.people": "zeta", "raw.people": "alpha"}
    assert "The pattern 'x' in [owners], on line 6 of the config, matches no table." in lineage.about["notes"]


@pytest.mark.parametrize("value", ['"a.[b"', '""', '"a,b"', '"+a"', '"a..b"', '"[z-a]"', "3"])
def test_a_malformed_pattern_is_an_error_with_its_line(value):
    write({"lineage-report.toml": f'days = 1\n[owners]\nok = ["a"]\nbad = [{value}]\n'})
    with pytest.raises(LineageError, match="line 4"):
        load(sample=True)


@pytest.mark.parametrize(
    "name",
    ["annlee", "ann_lee", "ALEE2", "ann.lee", "Ann Lee", "@ann", "ann@x.com", "Ann (data team)", "王小明"],
)
def test_a_person_needs_with_users_even_from_a_report_that_has_them(name):
    tags = [("raw.people", None, "OWNER", name), ("core.people", None, "owner", "Data Engineering")]
    shown = load_tagged(tags, with_users=True)
    assert owners(shown)["raw.people"] == name
    for lineage in (load_tagged(tags), load(shown.write_html("with.html"))):
        assert owners(lineage) == {"core.people": "Data Engineering", "raw.people": WITHHELD_OWNER}
        assert name not in lineage.to_html()


@pytest.mark.parametrize("name", ["apollo-team", "GROWTH", "data_platform", "Customer Retention"])
def test_a_name_that_only_a_team_can_have_is_shown(name):
    assert owners(load_tagged([("raw.people", None, "owner", name)])) == {"raw.people": name}


@pytest.mark.parametrize("other", [("team", "Apollo"), ("owner", "@org/apollo")])
def test_one_word_is_a_team_if_another_source_says_so(other):
    lineage = load_tagged([("raw.people", None, "owner", "apollo"), ("core.people", None, *other)])
    assert owners(lineage)["raw.people"].lower() == "apollo"


@pytest.mark.parametrize(("other", "expected"), [("@o/hr", "finance"), ("@p/finance", "@o/finance")])
def test_a_handle_is_the_team_of_its_name_unless_two_fit(other, expected):
    write({"s/a.sql": CHAIN, "s/b.sql": "create table b (id int);"})
    write({"s/CODEOWNERS": f"a.sql @o/finance\nb.sql {other}"})
    write({"lineage-report.toml": '[owners]\nfinance = ["fin.*"]\n"Red Rocket" = ["raw.*"]'})
    lineage = load("s")
    assert [owners(lineage)[name] for name in ("fin.b", "mart.c", "raw.a")] == [
        "finance",
        expected,
        "Red Rocket",
    ]
    assert not any("Skipped" in note for note in lineage.about["notes"])


def test_the_tables_of_a_report_without_owners_are_not_unowned(history, run):
    write({"a.sql": CHAIN, "b.sql": "create table x.a (id int); create table y.a (id int);"})
    Path("old.html").write_text(load("a.sql").to_html().replace('"owners":', '"other":', 1))
    load(history([("raw.a", "fin.b", 5)])).write_html("costs.html")
    assert "has no owners" in run("costs", "costs.html", "--group-by", "owner", status=1).stderr
    write({"lineage-report.toml": '[owners]\nfinance = ["x.*", "fin.*"]'})
    lineage = load("old.html", "b.sql")
    expected = {"x.a": "finance", "fin.b": "finance", "raw.a": UNKNOWN_OWNER, "mart.c": UNKNOWN_OWNER}
    assert owners(lineage) == owners(load(lineage.write_html("new.html"))) == expected


def test_a_team_that_the_config_lists_is_no_person_and_selection_hides_an_owner():
    write({"lineage-report.toml": "[owners]\napollo = []\n"})
    tags = [("raw.people", None, "owner", "apollo"), ("core.people", None, "team", "zephyr")]
    expected = {"raw.people": "apollo", "core.people": "zephyr"}
    page = load_tagged(tags).write_html("all.html")
    Path("lineage-report.toml").unlink()
    assert owners(load(page)) == expected
    assert "zephyr" not in load(page, exclude="core.people").to_html()


@pytest.mark.parametrize(
    ("text", "on_gitlab", "path", "expected"),
    [
        ("* @o/a\n*.sql @ann @o/b # @o/c", False, "x/y.sql", "@o/b"),
        ("/etl/* @o/a", False, "etl/deep/y.sql", None),
        ("etl/ @o/a", False, "x/etl/deep/y.sql", "@o/a"),
        ("etl @o/a", False, "x/etl/y.sql", "@o/a"),
        ("etl/y.sql @o/a", False, "x/etl/y.sql", None),
        ("etl/y.sql @o/a", True, "x/etl/y.sql", "@o/a"),
        ("/a/**/y.sql @o/a", False, "a/y.sql", "@o/a"),
        ("* @o/a\n/etl/", False, "etl/y.sql", None),
        ("/ETL/ @o/a", False, "etl/y.sql", None),
        ("my\\ etl/ ann@x.com\r\n", False, "my etl/y.sql", "ann@x.com"),
        ("^[Data team][2] @o/g/a\netl/", False, "etl/y.sql", "@o/g/a"),
        ("[A]\n* @o/a\n[B]\n!y.sql\n* @o/b", True, "y.sql", "@o/a"),
    ],
)
def test_codeowners_syntax(text, on_gitlab, path, expected):
    assert CodeOwners(text, on_gitlab=on_gitlab).owner_of(path) == expected


@pytest.mark.parametrize("place", [".github/", "", "docs/", ".gitlab/"])
def test_the_file_that_defines_a_table_wins_over_those_that_write_or_read_it(place):
    write(
        {
            ".git/HEAD": "",
            f"{place}CODEOWNERS": "/sql/ @o/z\n/sql/load.sql @o/a\n/sql/own.sql @annlee\n",
            "sql/ddl.sql": "create table t (id int);",
            "sql/load.sql": "insert into t select id from s; insert into u select id from t;",
            "sql/own.sql": "create view v as select id from u;",
        }
    )
    assert owners(load("sql")) == {"t": "@o/z", "u": "@o/a", "v": WITHHELD_OWNER}


def test_a_dbt_project():
    write(
        {
            "p/CODEOWNERS": "/models/ @o/dbt",
            "p/dbt_project.yml": "name: p\nseeds:\n  p:\n    +meta: {team: apollo}\n",
            "p/seeds/seed.csv": "id\n1\n",
            "p/snapshots/s.sql": "{% snapshot snap %}{{ config(group='g2') }}select 1 as id{% endsnapshot %}",
            **{f"p/models/{name}.sql": "select 1 as id" for name in ("grouped", "plain", "personal")},
            "p/models/p.yml": """
sources:
  - {name: raw, meta: {owner: sales}, tables: [{name: one}, {name: two, config: {meta: {owner: hr}}}]}
seeds: [{name: seed, config: {meta: {other: 1}}}]
models:
  - {name: grouped, group: g1, meta: {owner: sales}}
  - {name: personal, meta: {owner: "@ann"}}
exposures: [{name: board, owner: {name: Apollo, email: a@x.com}, depends_on: ["ref('plain')"]}]
""",
        }
    )
    assert {name.rpartition(".")[2]: owner for name, owner in owners(load("p")).items()} == {
        "seed": "apollo",
        "snap": "g2",
        "grouped": "g1",
        "plain": "@o/dbt",
        "personal": WITHHELD_OWNER,
        "one": "sales",
        "two": "hr",
        "board": "apollo",
    }
    assert not any("timings" in note for note in load("p").about["notes"])


def test_a_dbt_manifest():
    node = {"resource_type": "model", "schema": "s"}
    manifest = {
        "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"},
        "nodes": {
            "model.p.a": node | {"name": "a", "group": "g1"},
            "model.p.b": node | {"name": "b", "config": {"meta": {"owner": ["finance", "sales"]}}},
        },
    }
    write({"manifest.json": json.dumps(manifest)})
    assert owners(load("manifest.json")) == {"s.a": "g1", "s.b": "finance"}


def test_impact_ends_with_the_teams_to_tell(run):
    write({"a.sql": CHAIN, "lineage-report.toml": '[owners]\nfinance = ["fin.*"]\n'})
    ending = run("impact", "raw.a", "a.sql").stdout.partition("Teams to tell")[2]
    assert ending.split()[4:] == ["finance", "1", "fin.b", "(no", "owner)", "1", "mart.c"]
    result = run("impact", "raw.a.n", "a.sql", "--format", "json")
    assert [row["owner"] for row in json.loads(result.stdout)] == ["finance", None]
    assert "Teams to tell" in result.stderr


def test_a_tag_has_teams_to_tell_and_unowned_tables_are_listed_by_cost(run):
    assert "data-platform" in run("impact", "--tag", "pii", "--sample").stdout.partition("Teams to tell")[2]
    rows = json.loads(run("costs", "--sample", "--unowned", "--format", "json").stdout)
    names = [row["table_name"].rpartition(".")[2] for row in rows]
    assert names[:3] == ["old_sales", "page_views", "product_views"]


def test_diff_ends_with_the_owners_that_production_knows(run):
    write({"old.sql": CHAIN, "new.sql": CHAIN.replace("id, n from", "id, n + id as n from")})
    write({"c.toml": '[owners]\nfinance = ["fin.*"]\n"ann@x.com" = ["mart.*"]\nplatform = ["raw.*"]\n'})
    load("old.sql", config="c.toml", with_users=True).write_html("night.html")
    command = ("diff", "old.sql", "new.sql", "--with", "night.html", "--format")
    assert json.loads(run(*command, "json").stdout)["teams"] == [
        {"owner": WITHHELD_OWNER, "tables": ["mart.c"]},
        {"owner": "finance", "tables": ["fin.b"]},
    ]
    assert run(*command, "markdown").stdout.endswith("| `finance` | 1 | `fin.b` |\n")
