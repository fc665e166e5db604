"""Reads the artifacts that real dbt-duckdb makes from a small project."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest

from lineage_report import LineageError, load
from tests import parts

pytestmark = pytest.mark.xdist_group("dbt")

PROJECT = {
    "dbt_project.yml": "{name: shop, profile: shop, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}",
    "seeds/regions.csv": "region_id,query\n1,north\n",
    "macros/euros.sql": "{% macro euros(cents) %}{{ cents }} / 100{% endmacro %}",
    "models/paid.sql": "{{ config(materialized='ephemeral') }} "
    "select * from {{ source('raw', 'orders') }} where state = 'a-literal'",
    "models/orders.sql": "{{ config(alias='Clean_Orders') }} "
    "select id, region_id, {{ euros('cents') }} as amount from {{ ref('paid') }} -- the end",
    "models/sales.sql": "{{ config(materialized='table') }} select query as region, sum(amount) as total "
    "from {{ ref('orders') }} join {{ ref('regions') }} using (region_id) group by 1",
    "snapshots/history.sql": "{% snapshot history %}{{ config(unique_key='id', strategy='check', "
    "check_cols='all') }} select * from {{ ref('orders') }}{% endsnapshot %}",
    "models/schema.yml": """
sources: [{name: raw, tables: [{name: orders, identifier: order_rows, columns: [{name: id}]}]}]
models:
  - name: sales
    description: Sales by region
    columns: [{name: total, description: In euros, data_tests: [not_null]}]
exposures:
  - name: board
    type: dashboard
    url: https://me:hunter2@bi.example.com/d?id=7&token=hunter2
    owner: {name: Owner Name}
    depends_on: ["ref('sales')"]
""",
}
EDGES = {
    ("shop.main.clean_orders", "shop.raw.order_rows"),
    ("shop.main.sales", "shop.main.clean_orders"),
    ("shop.main.sales", "shop.main.regions"),
    ("shop.main.history", "shop.main.clean_orders"),
    ("exposure.shop.board", "shop.main.sales"),
}


# More of dbt's features, in a project that is only compiled.
FEATURES = PROJECT | {
    "dbt_project.yml": """
name: shop
profile: shop
vars: {ways: [card, cash], shop: {rate: 2}}
models:
  +schema: everywhere
  shop: {marts: {+schema: "{{ 'mart' }}", hidden: {+enabled: "{{ var('more', false) | as_bool }}"}}}
""",
    "macros/names.sql": "{% macro generate_schema_name(custom, node) %}{{ custom or 'plain' }}{% endmacro %}"
    "{% macro pick() %}{{ return(adapter.dispatch('pick')()) }}{% endmacro %}"
    "{% macro default__pick() %}id{% endmacro %}{% macro duckdb__pick() %}amount{% endmacro %}",
    "models/marts/hidden.sql": "select * from {{ ref('orders') }}",
    "models/marts/ways_v1.sql": "select {{ pick() }} * {{ var('rate') }} as x from {{ ref('orders') }}",
    "models/marts/ways.sql": "with o as (select * from {{ ref('paid') }}) select "
    "{% for way in var('ways') %}cents as {{ way }}, {% endfor %}"
    "{{ dbt.hash('state') }} as h, {{ dbt.dateadd('day', 'id', 'region_id') }} as d from o",
    "models/marts/both.sql": "{{ config(schema='own') }} "
    "select x, card from {{ ref('ways', v=1) }}, {{ ref('ways') }}",
    "models/marts/docs.md": "{% docs ways %}Ways to pay{% enddocs %}",
    "models/marts/marts.yml": """
models:
  - {name: both, config: {schema: from_yaml, alias: joined}}
  - {name: ways, description: "{{ doc('ways') }}", latest_version: 2, versions: [{v: 1}, {v: 2}]}
""",
    "snapshots/more.yml": """
snapshots:
  - name: past
    relation: ref('sales')
    config: {schema: old, unique_key: region, strategy: check, check_cols: all}
""",
}


def run_dbt(root, files, *commands):
    dbt = parts.DBT.find()
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    with duckdb.connect() as db:
        db.execute(f"attach '{root}/shop.duckdb' (storage_version 'v1.0.0'); create schema shop.raw")
        db.execute("create table shop.raw.order_rows as select 1 id, 1 region_id, 250 cents, 'x' state")
    for command in commands:
        environment = {**os.environ, "DO_NOT_TRACK": "1"}
        done = subprocess.run([dbt, *command], cwd=root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    run_dbt(root, PROJECT, ["build"], ["docs", "generate", "--target-path", ".docs"])
    shutil.copy(root / ".docs/catalog.json", root / "target")
    return root


@pytest.fixture
def target(built):
    return Path(shutil.copytree(built, "shop"), "target")


def edges(lineage):
    return set(lineage.relations.itertuples(index=False, name=None))


def direct(lineage, table):
    rows = lineage.columns.query("kind == 'direct' and table_name == @table").itertuples()
    return {(row.column_name, f"{row.upstream.split('.')[-1]}.{row.upstream_column}") for row in rows}


@pytest.mark.parametrize("given", ["shop", "shop/target", "shop/target/manifest.json", "shop/target/*.json"])
def test_every_way_to_name_a_project_gives_its_graph_once(target, given):
    lineage = load(given)
    assert edges(lineage) == EDGES
    assert lineage.table_count == 6
    assert lineage.gaps.empty
    assert direct(lineage, "shop.main.sales") == {
        ("region", "regions.query"),
        ("total", "clean_orders.amount"),
    }
    assert ("amount", "order_rows.cents") in direct(lineage, "shop.main.clean_orders")
    assert ("amount", "clean_orders.amount") in direct(lineage, "shop.main.history")


def test_kinds_descriptions_and_links_come_with_nothing_private(target):
    lineage = load(target)
    kinds = dict(zip(lineage.tables.table_name, lineage.tables.kind, strict=True))
    assert (kinds["exposure.shop.board"], kinds["shop.main.clean_orders"]) == ("dashboard", "view")
    facts = str(
        [
            lineage._store.records(f"from resolved.{name}")
            for name in ("objects", "table_columns", "statements")
        ]
    )
    assert all(text in facts for text in ("Sales by region", "In euros", "DOUBLE", "example.com/d?id=7'"))
    assert not any(text in facts for text in ("hunter2", "Owner Name", "a-literal"))


def test_timings_are_the_cost_and_reads_are_unknown(target):
    results = json.loads((target / "run_results.json").read_text())["results"]
    (seconds,) = (each["execution_time"] for each in results if each["unique_id"] == "model.shop.sales")
    tables = load(target).tables.set_index("table_name")
    assert tables.dml_cru["shop.main.sales"] == pytest.approx(seconds)
    assert tables.query_cru.isna().all()


@pytest.mark.parametrize(
    ("status", "cost"), [("warn", 7), ("partial success", 7), ("error", 7), ("skipped", 0)]
)
def test_every_model_that_ran_costs_its_time(target, status, cost):
    run = json.loads((target / "run_results.json").read_text())
    (sales,) = (each for each in run["results"] if each["unique_id"] == "model.shop.sales")
    sales.update(status=status, execution_time=7)
    (target / "run_results.json").write_text(json.dumps(run))
    assert load(target).tables.set_index("table_name").dml_cru.fillna(0)["shop.main.sales"] == cost


def test_a_failed_model_counts_as_a_job_and_its_edges_are_failing(target):
    run = json.loads((target / "run_results.json").read_text())
    (sales,) = (each for each in run["results"] if each["unique_id"] == "model.shop.sales")
    sales["status"] = "error"
    (target / "run_results.json").write_text(json.dumps(run))
    lineage = load(target)
    row = lineage.tables.set_index("table_name").loc["shop.main.sales"]
    assert (row.write_cnt, row.failed_cnt) == (1, 1)
    failing = lineage._store.db.execute("select table_name, upstream from relations where failing").fetchall()
    assert set(failing) == {edge for edge in EDGES if edge[0] == "shop.main.sales"}


@pytest.mark.parametrize(
    ("hook", "edge_count", "gap_count"),
    [
        ("insert into shop.audit.log (total) select total from {{ this }}", 1, 0),
        ("insert into {{ ref('regions') }} select 1", 0, 1),
        ("{{ archive(this) }}", 0, 1),
        ("grant select on {{ this }} to {{ var('role') }}", 0, 0),
        ("{{ euros('x') }}", 0, 0),
    ],
)
def test_a_manifest_alone_accounts_for_its_hooks(target, hook, edge_count, gap_count):
    manifest = json.loads((target / "manifest.json").read_text())
    manifest["nodes"]["model.shop.sales"]["config"]["post-hook"] = [{"sql": hook, "transaction": True}]
    manifest["macros"]["macro.shop.archive"] = manifest["macros"]["macro.shop.euros"] | {
        "name": "archive",
        "macro_sql": "{% macro archive(t) %}insert into old select * from {{ t }}{% endmacro %}",
    }
    (target / "manifest.json").write_text(json.dumps(manifest))
    lineage = load(target / "manifest.json")
    assert edges(lineage) - EDGES == set([("shop.audit.log", "shop.main.sales")] * edge_count)
    assert len(lineage.gaps) == gap_count


def test_a_model_that_failed_makes_those_below_it_stale(target):
    assert load(target).health().empty
    run = json.loads((target / "run_results.json").read_text())
    for result in run["results"]:
        result["status"] = "error" if result["unique_id"].startswith("seed.") else "skipped"
    (target / "run_results.json").write_text(json.dumps(run))
    health = load(target).health()
    assert set(health.status[health.root_cause]) == {"failing"}
    assert set(health.status[~health.root_cause]) == {"stale"}


def test_the_timings_of_docs_generate_are_no_cost(target):
    shutil.copy("shop/.docs/run_results.json", target)
    assert load(target).tables.dml_cru.isna().all()


def test_a_history_has_the_last_word_on_cost(target, history):
    tables = load(target, history([("shop.main.regions", "shop.main.sales", 5)])).tables
    assert (len(tables), tables.dml_cru.sum()) == (6, 5)


def test_documented_columns_are_not_taken_for_all_columns(target):
    (target / "catalog.json").unlink()
    lineage = load(target)
    assert ("amount", "order_rows.cents") in direct(lineage, "shop.main.clean_orders")
    assert lineage.table_count == 6
    assert "In euros" in str(lineage._store.records("from shown_columns"))


def test_a_model_with_no_compiled_sql_keeps_its_edges_and_is_a_gap(target):
    manifest = json.loads((target / "manifest.json").read_text())
    del manifest["nodes"]["model.shop.sales"]["compiled_code"]
    (target / "manifest.json").write_text(json.dumps(manifest, indent=1, sort_keys=True), "utf-16")
    lineage = load(target)
    assert edges(lineage) == EDGES
    assert list(lineage.gaps.source) == [str(Path("models/sales.sql"))]


@pytest.mark.parametrize("name", ["manifest.json", "catalog.json", "run_results.json"])
@pytest.mark.parametrize("length", [0, 900])
def test_a_cut_artifact_is_an_error(target, name, length):
    (target / name).write_bytes((target / name).read_bytes()[:length])
    with pytest.raises(LineageError, match=f"{name} is not valid JSON"):
        load(target)


def test_a_project_read_from_its_files_agrees_with_dbt_compile(tmp_path):
    run_dbt(tmp_path / "shop", FEATURES, ["compile"])
    compiled = load(tmp_path / "shop/target")
    shutil.rmtree(tmp_path / "shop/target")
    ours = load(tmp_path / "shop")
    assert list(ours.tables.table_name) == list(compiled.tables.table_name)
    assert edges(ours) == edges(compiled)
    assert ("shop.own.joined", "shop.mart.ways_v1") in edges(ours)
    for table in ours.tables.table_name:
        assert direct(ours, table) == direct(compiled, table)
    assert "Ways to pay" in str(ours._store.records("from objects"))
    assert ours.gaps.empty


def test_an_old_target_hides_no_edit(target):
    Path("shop/profiles.yml").unlink()
    Path("shop/snapshots/history.sql").unlink()
    Path("shop/models/sales.sql").write_text("select id as newer from {{ ref('orders') }}")
    Path("shop/models/added.sql").write_text("select * from {{ ref('sales') }}")
    lineage = load("shop")
    removed = {("shop.main.history", "shop.main.clean_orders"), ("shop.main.sales", "shop.main.regions")}
    assert edges(lineage) == EDGES - removed | {("shop.main.added", "shop.main.sales")}
    assert direct(lineage, "shop.main.added") == {("newer", "sales.newer")}
    assert lineage.tables.dml_cru.sum() > 0


def test_an_edit_to_vars_alone_outdates_the_catalog(tmp_path):
    root, project = tmp_path / "shop", "{name: shop, profile: shop, vars: {kept: [%s]}}"
    files = {
        "dbt_project.yml": project % "id, cents",
        "models/picked.sql": "select {{ var('kept') | join(', ') }} from {{ source('raw', 'orders') }}",
        "models/later.sql": "select * from {{ ref('picked') }}",
    }
    run_dbt(root, PROJECT | files, ["run", "-s", "+later"], ["docs", "generate"])
    for kept in (["id", "cents"], ["id"], ["id", "state"]):
        (root / "dbt_project.yml").write_text(project % ", ".join(kept))
        assert direct(load(root), "shop.main.later") == {(name, f"picked.{name}") for name in kept}
