from contextlib import closing

import pytest

from lineage_report.options import Options
from lineage_report.resolve.scripts import add_script_lineage
from lineage_report.sources.snowflake.catalog import add_catalog
from lineage_report.sources.snowflake.connection import Account
from lineage_report.store import Source, Store

DROPPED = "2027-01-01 00:00:00"


def table(number, name, **more):
    return {"table_id": number, "table_catalog": "DB", "table_schema": "S", "table_name": name} | more


def dependency(name, domain, upstream, upstream_domain):
    sides = {"referencing": (name, domain), "referenced": (upstream, upstream_domain)}
    parts = ("database", "schema", "object_name", "object_domain")
    return {
        f"{side}_{part}": value
        for side, named in sides.items()
        for part, value in zip(parts, ("DB", "S", *named), strict=True)
    }


@pytest.fixture
def catalog(snowflake):
    tables = [
        table(1, "ORDERS", table_type="BASE TABLE", comment="One row an order"),
        table(2, "ORDERS", table_type="TEMPORARY TABLE"),
        table(3, "OLD", table_type="BASE TABLE", deleted=DROPPED),
        table(4, "RECENT", table_type="VIEW"),
        table(5, "TABLES", table_type="VIEW", table_schema="INFORMATION_SCHEMA"),
    ]
    snowflake.fill("tables", tables)
    columns = [
        table(1, "ORDERS", column_name="Net", ordinal_position=10, data_type="FLOAT", comment="No tax"),
        table(1, "ORDERS", column_name="ID", ordinal_position=2, data_type="NUMBER"),
        table(1, "ORDERS", column_name="GONE", ordinal_position=1, deleted=DROPPED),
        table(2, "ORDERS", column_name="SCRATCH", ordinal_position=1),
    ]
    snowflake.fill("columns", columns)
    definition = "create or replace secure view old_name as select * from orders"
    snowflake.fill("views", [table(4, "RECENT", view_definition=definition)])
    dependencies = [
        dependency("RECENT", "VIEW", "ORDERS", "TABLE"),
        dependency("RECENT", "VIEW", "TAX", "FUNCTION"),
        dependency("FILES", "EXTERNAL TABLE", "LANDING", "STAGE"),
    ]
    snowflake.fill("object_dependencies", dependencies)
    tagged = {"object_database": "DB", "object_schema": "S", "object_name": "ORDERS", "object_id": 1}
    tags = [
        tagged | {"domain": "TABLE", "tag_name": "TEAM", "tag_value": "Sales"},
        tagged | {"domain": "COLUMN", "column_name": "ID", "tag_name": "PII", "tag_value": ""},
        tagged | {"domain": "TABLE", "tag_name": "OLD", "object_deleted": DROPPED},
    ]
    snowflake.fill("tag_references", tags)
    return snowflake


def read():
    store, options = Store(), Options()
    with closing(Account(None)) as account:
        add_catalog(store, store.add(Source("live warehouse", "Snowflake")), account, options)
    add_script_lineage(store, options)
    return store


def rows(store, sql):
    return set(store.db.execute(sql).fetchall())


@pytest.mark.parametrize("columns_at_once", [1, 100])
def test_the_objects_that_exist_become_facts(catalog, monkeypatch, columns_at_once):
    monkeypatch.setattr("lineage_report.sources.snowflake.catalog._COLUMNS_AT_ONCE", columns_at_once)
    store = read()
    assert rows(store, "select table_name, kind, description from objects") == {
        ("db.s.orders", None, "One row an order"),
        ("db.s.recent", "view", None),
        ("db.s.files", None, None),
    }
    assert rows(store, "select table_name, upstream, evidence from edges where upstream is not null") == {
        ("db.s.recent", "db.s.orders", "view"),
        ("db.s.files", "@db.s.landing", "view"),
    }
    columns = "select column_name, ordinal, data_type, description from table_columns"
    assert rows(store, f"{columns} where table_name = 'db.s.orders'") == {
        ("id", 0, "NUMBER", None),
        ("net", 1, "FLOAT", "No tax"),
    }
    assert rows(store, "select table_name, column_name, name, value from tags") == {
        ("db.s.orders", None, "team", "Sales"),
        ("db.s.orders", "id", "pii", None),
    }
    assert rows(store, "select table_name, column_name, upstream, upstream_column from column_edges") == {
        ("db.s.recent", name, "db.s.orders", name) for name in ("id", "net")
    }
    assert not rows(store, "from gaps") and not store.notes


def test_a_view_that_is_not_granted_gives_a_note(catalog):
    catalog.revoke("object_dependencies")
    catalog.duckdb("alter table snowflake.account_usage.columns drop column comment")
    store = read()
    (note,) = store.notes
    assert note.endswith("GRANT DATABASE ROLE SNOWFLAKE.OBJECT_VIEWER TO ROLE REPORTER")
    assert rows(store, "select table_name, upstream, evidence from edges where upstream is not null") == {
        ("db.s.recent", "db.s.orders", "view")
    }
