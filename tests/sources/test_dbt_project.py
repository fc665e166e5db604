"""Reads dbt projects from their own files, with no dbt."""

from pathlib import Path

import pytest

from lineage_report import LineageError, load

BASE = {
    "dbt_project.yml": "{name: shop, profile: shop}",
    "seeds/people.csv": "\ufeffid,query,email\n1,select 1,a@example.com\n",
    "models/sources.yml": "sources: [{name: raw, tables: [{name: a}, {name: b}]}]",
}
A, B, PEOPLE = "{{ source('raw', 'a') }}", "{{ source('raw', 'b') }}", "{{ ref('people') }}"


def read(files, **options):
    for name, text in (BASE | files).items():
        path = Path("repo", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return load("repo", **options)


def edges(lineage):
    return {f"{row.upstream} -> {row.table_name}" for row in lineage.relations.itertuples()}


def columns(lineage, table="shop.m"):
    rows = lineage.columns.query("kind == 'direct' and table_name == @table").itertuples()
    return {f"{row.upstream.split('.')[-1]}.{row.upstream_column} -> {row.column_name}" for row in rows}


@pytest.mark.parametrize(
    "sql",
    [
        "select {{ x.y() }} as k, email from T",
        "select {{ x.y() }}, email from T",
        "select email, {{ x.y() }} from T",
        "select {{ x.y() }} p.email from T p",
        "select email from T {{ x.y() }}",
        "select email from T where id > 1 {{ x.y() }} order by id",
        "with {{ x.y() }} select email from T",
        "with c as ({{ x.y() }}) select email from T",
        "with c as (select * from T), {{ x.y() }} select email from c",
        "{{ x.y() }}, c as (select * from T) select email from c",
        "{{ x.y() }}\nselect email from T",
    ],
)
def test_an_unknown_macro_is_a_gap_and_the_other_columns_survive(sql):
    lineage = read({"models/m.sql": sql.replace("T", PEOPLE)})
    assert columns(lineage) == {"people.email -> email"}
    assert any("x.y" in reason for reason in lineage.gaps.reason)
    assert set(lineage.tables.table_name) == {"shop.m", "shop.people", "raw.a", "raw.b"}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("m.sql", "{{ config(alias='n') }}{{ x.y(ref('people')) }}"),
        ("m.sql", "{{ 1 / 0 }}{{ config(alias='n') }} select * from {{ ref('people') }}"),
        ("m.sql", "{% if %}{{ config(alias='n') }} {{ ref('people') }} {# {{ source('raw', 'a') }} #}"),
        ("m.sql", "{{ 'a' * 10**9 }}{{ config(alias='n') }}{{ ref('people') }}"),
        ("m.sql", "{{ config(alias='n') }}{{ ref('people') }}{% do model.clear() %}{{ 1 / 0 }}"),
        ("m.py", "def model(dbt, session):\n    dbt.config(alias='n')\n    return dbt.ref('people')\n"),
    ],
)
def test_edges_survive_when_a_model_has_no_sql_to_read(name, code):
    lineage = read({f"models/{name}": code})
    assert edges(lineage) == {"shop.people -> shop.n"}
    assert {Path(source).name for source in lineage.gaps.source} == {name}


def test_both_sides_of_is_incremental_are_followed_and_a_gap_counts_once():
    sql = "{{ config(materialized='incremental') }}\nselect x.id,\n{{ x.y() }} as k from "
    sql += f"{{% if is_incremental() %}} {A} {{% else %}} {B} {{% endif %}} x join other.t on true"
    lineage = read({"models/m.sql": sql})
    assert columns(lineage) == {"a.id -> id", "b.id -> id"}
    assert "other.t -> shop.m" in edges(lineage)
    assert list(lineage.gaps.line) == [3]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "select {{ dbt_utils.star(ref('up'), except=['QUERY', 'n'], prefix='p_') }} from {{ ref('up') }}",
            {"up.id -> p_id", "up.email -> p_email"},
        ),
        (
            "{{ dbt_utils.union_relations([ref('people'), ref('up')], include=['id', 'n']) }}",
            {"people.id -> id", "up.id -> id", "up.n -> n"},
        ),
        (
            "select {% for c in adapter.get_columns_in_relation(ref('up'))[:1] %}{{ c.name }}{% endfor %} "
            "from {{ ref('up') }}",
            {"up.id -> id"},
        ),
        (
            "select {{ dbt_utils.generate_surrogate_key(['id', 'n']) }} as k, "
            "{{ dbt.datediff('query', 'email', 'day') }} as d from {{ ref('up') }}",
            {"up.id -> k", "up.n -> k", "up.query -> d", "up.email -> d"},
        ),
    ],
)
def test_common_macros_have_lineage_without_their_package(sql, expected):
    lineage = read({"models/up.sql": f"select *, id as n from {PEOPLE}", "models/m.sql": sql})
    assert columns(lineage) == expected
    assert lineage.gaps.empty


def test_a_list_of_some_columns_is_not_taken_for_all_of_them():
    sql = "select id from (select {{ dbt_utils.star(ref('up')) }} from {{ ref('up') }}) as t"
    assert columns(read({"models/up.sql": f"select *, 1 as n from {A}", "models/m.sql": sql})) == {
        "up.id -> id"
    }


def test_star_of_unknown_columns_does_not_take_those_of_a_joined_table():
    sql = f"select {{{{ dbt_utils.star(source('raw', 'a')) }}}} from {A} join {PEOPLE} on true"
    lineage = read({"models/m.sql": sql})
    assert columns(lineage) == set()
    assert len(lineage.gaps) == 1


def test_a_cte_named_after_a_model_does_not_hide_it():
    lineage = read({"models/m.sql": f"with people as (select 1 as id) select id from {PEOPLE}"})
    assert columns(lineage) == {"people.id -> id"}


def test_database_and_schema_give_the_real_names():
    lineage = read(
        {"models/m.sql": f"{{{{ config(schema='x') }}}} select id from {A}"}, database="d", schema="s"
    )
    assert edges(lineage) == {"d.raw.a -> d.s_x.m"}


def test_nothing_private_comes_from_a_profile_or_the_environment(monkeypatch):
    monkeypatch.setenv("SCHEMA", "from_environment")
    profile = "shop: {outputs: {o: {type: postgres, dbname: d, password: hunter2, "
    profile += "schema: \"{{ env_var('SCHEMA', 's') }}\"}}}"
    files = {"profiles.yml": profile, "models/m.sql": f"select id as {{{{ target.password }}}} from {A}"}
    lineage = read(files, keep_literals=True)
    assert edges(lineage) == {"d.raw.a -> d.s.m"}
    assert "hunter2" not in str(lineage._store.records("from statements"))


def test_packages_count_as_dbt_counts_them():
    lineage = read(
        {
            ".gitignore": "dbt_packages/\n",
            "dbt_project.yml": "{name: shop, models: {fetched: {unwanted: {+enabled: false}}}}",
            "packages.yml": "packages: [{local: common}, {package: someone/fetched}]",
            "common/dbt_project.yml": "name: common",
            "common/models/shared.sql": "select id from {{ ref('extra') }}",
            "common/integration_tests/dbt_project.yml": "name: common_tests",
            "common/integration_tests/packages.yml": "packages: [{local: ..}]",
            "common/integration_tests/models/fixture.sql": "select * from {{ ref('shared') }}",
            "dbt_packages/fetched/dbt_project.yml": "name: fetched\nvars: {input: \"{{ ref('people') }}\"}",
            "dbt_packages/fetched/models/extra.sql": "select id from {{ var('input') }}",
            "dbt_packages/fetched/models/unwanted.sql": "select id from {{ var('input') }}",
            "other/dbt_project.yml": "name: other",
            "other/models/m.sql": "select id from {{ ref('shop', 'people') }}",
            "analyses/scratch.sql": "create table no.such as select 1 from no.other",
            "etl/load.sql": "insert into raw.a select * from landing.a",
        }
    )
    assert edges(lineage) == {
        "shop.people -> shop.extra",
        "shop.extra -> shop.shared",
        "shop.people -> other.m",
        "landing.a -> raw.a",
    }


def test_a_hook_that_moves_data_has_lineage():
    hooks = "['grant select on {{ this }} to x', 'insert into audit.ids (id) select id from {{ this }}']"
    lineage = read({"models/m.sql": f"{{{{ config(post_hook={hooks}) }}}} select id from {A}"})
    assert edges(lineage) == {"raw.a -> shop.m", "shop.m -> audit.ids"}


@pytest.mark.parametrize("text", ["a: [", "[" * 100_000, "a: &a [*a]"], ids=["cut", "deep", "endless"])
def test_a_bad_yaml_file_costs_no_other_file(text):
    lineage = read({"models/bad.yml": text, "models/m.sql": f"select id from {A}"})
    assert columns(lineage) == {"a.id -> id"}
    assert [Path(source).name for source in lineage.gaps.source] == ["bad.yml"]


def test_a_model_is_found_by_its_dbt_name():
    files = {
        "models/m.sql": f"{{{{ config(alias='n') }}}} select id from {A}",
        "models/z.sql": "select id from {{ ref('m') }}",
    }
    assert "shop.z" in read(files).impact("m").to_string()
    assert edges(read(files, select=["+m"])) == {"raw.a -> shop.n"}


def test_the_sample_repository_has_no_gaps():
    lineage = load(Path(__file__).parents[2] / "sample_data/repository")
    assert {"raw.orders -> analytics.stg_orders", "analytics.stg_orders -> analytics.revenue"} < edges(
        lineage
    )
    assert lineage.gaps.empty


def test_a_model_is_not_taken_for_its_namesake_in_another_database():
    sources = "sources: [{name: raw, database: lake, schema: shop, tables: [{name: a}]}]"
    lineage = read({"models/sources.yml": sources, "models/a.sql": f"select id from {A}"})
    assert edges(lineage) == {"lake.shop.a -> ${database}.shop.a"}
    assert columns(lineage, "${database}.shop.a") == {"a.id -> id"}


def test_a_ref_built_from_a_query_result_invents_no_table():
    sql = "{% if execute %}select * from {{ ref((run_query('').a.b ~ '').split('.')[1]) }}{% endif %}"
    lineage = read({"packages.yml": "packages: [{package: someone/other}]", "models/m.sql": sql})
    assert edges(lineage) == set()
    assert not lineage.gaps.empty


def test_a_built_report_and_diff_know_a_model_by_its_dbt_name(run):
    read({"models/m.sql": f"{{{{ config(alias='n') }}}} select id from {A}"})
    run("build", "repo", "-o", "old.html")
    assert edges(load("old.html", select=["+m"])) == {"raw.a -> shop.n"}
    run("diff", "old.html", "old.html", "--select", "m")


def test_a_seed_may_end_its_lines_with_carriage_returns():
    lineage = read({"seeds/people.csv": "id,email\r1,a\r", "models/m.sql": f"select * from {PEOPLE}"})
    assert columns(lineage) == {"people.id -> id", "people.email -> email"}


@pytest.mark.parametrize("table", ["legacy.t", "t"])
def test_a_table_named_without_ref_is_an_edge(table):
    lineage = read({"models/m.sql": f"select x.id from {table} x"})
    assert edges(lineage) == {f"{table} -> shop.m"}
    assert columns(lineage) == {"t.id -> id"}
    assert lineage.gaps.empty


@pytest.mark.parametrize("options", [{}, {"database": "db", "schema": "shop"}])
@pytest.mark.parametrize(
    "sql",
    [
        "with {{ x.y() }} select id from made_by_the_macro",
        "{{ x.y() }}",
        "select 1 as n {% for name in run_query('') %}, 2 as {{ name }}{% endfor %}",
    ],
)
def test_one_unknown_call_is_one_gap_and_no_table(sql, options):
    lineage = read({"models/m.sql": sql}, **options)
    assert edges(lineage) == set()
    assert len(lineage.gaps) == 1


def test_a_folders_hook_is_one_gap():
    project = "{name: shop, models: {+pre-hook: '{{ x.y() }}'}}"
    lineage = read({"dbt_project.yml": project, "models/m.sql": "select 1", "models/n.sql": "select 1"})
    assert [Path(source).name for source in lineage.gaps.source] == ["dbt_project.yml"]


@pytest.mark.parametrize("title", ["", "All people\n\n", "sep=X\n", "All peopleX\n"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_seed_may_have_another_separator_or_a_title(title, separator):
    seed = f"{title}idXemail\n1Xa\n".replace("X", separator)
    lineage = read({"seeds/people.csv": seed, "models/m.sql": f"select * from {PEOPLE}"})
    assert columns(lineage) == {"people.id -> id", "people.email -> email"}


def test_the_values_of_a_seed_with_one_column_are_not_its_header():
    lineage = read({"seeds/people.csv": "tags\na;b\nc;d\n", "models/m.sql": f"select * from {PEOPLE}"})
    assert columns(lineage) == {"people.tags -> tags"}


@pytest.mark.parametrize("name", ["shop", "other"])
def test_two_projects_keep_their_models_apart(name):
    files = {"models/m.sql": "select id from old.a", "two/models/m.sql": "select id from old.b"}
    files["two/dbt_project.yml"] = f"name: {name}"
    lineage = read(files, **({"schema": "shared"} if name == "other" else {}))
    assert lineage.relations.table_name.nunique() == 2


def test_a_stray_artifact_is_skipped_unless_it_is_named():
    stray = '{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/catalog/v1.json"}}'
    lineage = read({"docs/catalog.json": stray, "models/m.sql": f"select id from {A}"})
    assert edges(lineage) == {"raw.a -> shop.m"}
    for given in ("repo/docs", "repo/docs/catalog.json"):
        with pytest.raises(LineageError, match="is not beside it"):
            load(given)


def test_dbtignore_leaves_models_out():
    sql = f"select id from {A}"
    lineage = read({".dbtignore": "old/\n", "models/old/n.sql": sql, "models/m.sql": sql})
    assert edges(lineage) == {"raw.a -> shop.m"}


def test_a_project_overrides_a_packages_source():
    files = {
        "dbt_packages/p/dbt_project.yml": "name: p",
        "dbt_packages/p/models/s.yml": "sources: [{name: s, tables: [{name: t}]}]",
        "dbt_packages/p/models/m.sql": "select id from {{ source('s', 't') }}",
        "models/s.yml": "sources: [{name: s, overrides: p, schema: own, tables: [{name: t, identifier: u}]}]",
    }
    assert edges(read(files)) == {"own.u -> shop.m"}


def test_unpivot_reads_the_columns_that_are_not_kept_or_removed():
    lineage = read(
        {"models/m.sql": "{{ dbt_utils.unpivot(ref('people'), exclude=['id'], remove=['query']) }}"}
    )
    assert columns(lineage) == {"people.id -> id", "people.email -> value"}


def test_a_project_hook_has_lineage():
    project = f'name: shop\non-run-end: ["insert into audit.ids (id) select id from {PEOPLE}"]'
    assert edges(read({"dbt_project.yml": project})) == {"shop.people -> audit.ids"}


@pytest.mark.parametrize(
    "call", ["union_connections('raw_sources', 'raw', 'a')", "union_data('a', 'd', 's', none, 'raw', 'a')"]
)
def test_fivetrans_staging_macros_have_lineage_without_their_package(call):
    staged = """{{ config(enabled=fivetran_utils.enabled_vars(['wanted'])) }}
        select {{ fivetran_utils.fill_staging_columns(
            adapter.get_columns_in_relation(ref('tmp')), [{'name': 'id', 'alias': 'a_id'}]) }}
        {{ fivetran_utils.apply_source_relation('raw') }} from {{ ref('tmp') }}"""
    files = {"models/tmp.sql": f"{{{{ fivetran_utils.{call} }}}}", "models/m.sql": staged}
    lineage = read(files)
    assert edges(lineage) == {"raw.a -> shop.tmp", "shop.tmp -> shop.m"}
    assert columns(lineage) == {"tmp.id -> a_id"}
    assert edges(read(files, vars={"wanted": False})) == {"raw.a -> shop.tmp"}


@pytest.mark.parametrize(
    ("adapter", "upstream"), [("snowflake", "dw.mart.people"), ("postgres", "people")], ids=lambda each: each
)
def test_a_bare_name_is_the_model_in_the_schema_that_the_warehouse_searches(adapter, upstream):
    profile = f"shop: {{outputs: {{prod: {{type: {adapter}, database: dw, schema: mart}}}}}}"
    lineage = read({"profiles.yml": profile, "models/m.sql": "select email from people"})
    assert edges(lineage) == {f"{upstream} -> dw.mart.m"}
    assert set(lineage.columns.upstream) == {upstream}


@pytest.mark.parametrize(
    ("body", "has_gap"),
    [
        ("cast({{ c.name }} as {{ c.dtype }}) as {{ c.name }},", False),
        ("{% if c.dtype | lower == 'integer' %}{{ c.name }},{% endif %}", True),
        ("{% if c.is_string() %}{{ c.name }},{% endif %}", True),
    ],
)
def test_a_condition_on_a_columns_type_is_a_gap(body, has_gap):
    loop = "{% for c in adapter.get_columns_in_relation(ref('people')) %}" + body + "{% endfor %}"
    lineage = read({"models/m.sql": f"select {loop} 1 as one from {PEOPLE}"})
    assert "people.id -> id" in columns(lineage)
    assert ["types of columns" in reason for reason in lineage.gaps.reason] == [True] * has_gap


def test_seeds_and_tests_are_not_counted_as_skipped():
    lineage = read({"tests/positive.sql": f"select * from {PEOPLE} where id < 0"})
    assert not [note for note in lineage.about["notes"] if "Skipped" in note]
