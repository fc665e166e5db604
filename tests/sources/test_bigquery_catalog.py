"""BigQuery's catalog, read with the real client from the stand-in."""

from contextlib import closing

import pytest

from lineage_report.options import Naming, Options, Rewrite
from lineage_report.resolve.scripts import add_script_lineage
from lineage_report.sources.bigquery.catalog import add_catalog
from lineage_report.sources.bigquery.connection import Project
from lineage_report.sql.shards import shard_family
from lineage_report.store import Source, Store
from tests.standins import bigquery_server as standin

bigquery, bigquery_server = standin.bigquery, standin.bigquery_server


@pytest.fixture
def store():
    with closing(Store()) as store:
        yield store


def row(table, dataset="Shop", **more):
    return {"table_catalog": "acme-prod", "table_schema": dataset, "table_name": table, **more}


def column(table, name, position, hidden="NO"):
    return row(table, column_name=name, ordinal_position=position, data_type="INT64", is_hidden=hidden)


def read(store, **options):
    source = store.add(Source("job history", "bigquery://acme-prod/us"))
    add_catalog(store, source, Project("acme-prod", "us", 1), Options(**options))


def select(store, columns, table):
    return store.db.execute(f"select distinct {columns} from {table} order by all").fetchall()


def test_tables_columns_labels_and_views(bigquery, store):
    view = 'CREATE VIEW `acme-prod.Shop.v`\nOPTIONS(\n  description="x"\n)\nAS SELECT * FROM Shop.Orders;'
    stored = "CREATE MATERIALIZED VIEW `acme-prod.Shop.m`\nAS SELECT sum(id) n FROM `acme-prod.Shop.Orders`;"
    tables = [row("Orders", table_type="BASE TABLE"), row("v", table_type="VIEW", ddl=view)]
    tables += [row("m", table_type="MATERIALIZED VIEW", ddl=stored)]
    bigquery.fill("TABLES", [*tables, row("anon1", "_" + "a1" * 20), row("t", "_script" + "b2" * 20)])
    labels = '[STRUCT("team", "sales"), STRUCT("gold", "")]'
    options = {"description": r'"It\'s \"all\"\n订单"', "labels": labels}
    bigquery.fill("TABLE_OPTIONS", [row("Orders", option_name=k, option_value=v) for k, v in options.items()])
    columns = [column("Orders", "ID", 1), column("Orders", "buyer", 2)]
    bigquery.fill("COLUMNS", [*columns, column("Orders", "_PARTITIONTIME", None, "YES")])
    paths = [
        row("Orders", column_name="buyer", field_path="buyer", description="Who", policy_tags=["p/1", "p/2"]),
        row("Orders", column_name="buyer", field_path="buyer.name", description="Nested"),
    ]
    bigquery.fill("COLUMN_FIELD_PATHS", paths)
    read(store)
    orders, v, m = (f"acme-prod.shop.{name}" for name in ("orders", "v", "m"))
    assert store.notes == []
    assert select(store, "table_name, kind, description", "objects") == [
        (m, "view", None),
        (orders, None, 'It\'s "all"\n订单'),
        (v, "view", None),
    ]
    assert select(store, "ordinal, column_name, data_type, description", "table_columns") == [
        (0, "id", "INT64", None),
        (1, "buyer", "INT64", "Who"),
    ]
    assert select(store, "name, value, column_name", "tags") == [
        ("gold", None, None),
        ("policy_tag", "p/1", "buyer"),
        ("policy_tag", "p/2", "buyer"),
        ("team", "sales", None),
    ]
    add_script_lineage(store, Options())
    assert select(store, "table_name, column_name, upstream, upstream_column", "column_edges") == [
        (m, "n", orders, "id"),
        (v, "buyer", orders, "buyer"),
        (v, "id", orders, "id"),
    ]


def test_shards_are_collapsed_before_the_download(bigquery, store):
    names = [f"events_202601{day:02}" for day in range(1, 29)]
    names += ["ga20251231", "20260101", "t_120260101", "t_20261301", "t_2026"]
    bigquery.fill("TABLES", [row(name, table_type="BASE TABLE") for name in names])
    bigquery.fill("COLUMNS", [column(name, f"c{name[-2:]}", 1) for name in names[:28]])
    bigquery.fill("COLUMN_FIELD_PATHS", [], without=["policy_tags"])
    read(store)
    expected = sorted({(shard_family(f"acme-prod.shop.{name}"),) for name in names})
    assert select(store, "table_name", "objects") == expected
    assert select(store, "table_name, column_name", "table_columns") == [("acme-prod.shop.events_*", "c28")]
    assert [query.rows for query in bigquery.queries if not query.dry_run] == [6, 1]


def test_the_naming_rules_apply(bigquery, store):
    bigquery.fill("TABLES", [row("a"), row("tmp_b")])
    read(store, naming=Naming(drop=("tmp_",), rewrite=(Rewrite("^acme-prod", "prod"),)))
    assert select(store, "table_name", "edges") == [("prod.shop.a",)]


def test_a_catalog_that_may_not_be_read_gives_a_note(bigquery, store):
    bigquery.fail("denied")
    read(store)
    (note,) = store.notes
    assert "--role=roles/bigquery.metadataViewer" in note
