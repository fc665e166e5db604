"""Snowflake's history gives the same right figures live, as the printed query's result, and as exports."""

import csv
import json
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest
import sqlglot

from benchmarks.warehouse_history import (
    DAYS,
    END,
    LITERAL,
    SNOWFLAKE_COLUMNS,
    START,
    USER,
    VIEWS,
    full,
    snowflake_objects,
    write_snowflake,
)
from lineage_report import LineageError, load
from lineage_report.errors import WarehouseTimeout
from lineage_report.sources.snowflake import by_hand, live
from lineage_report.sources.snowflake.connection import Account
from lineage_report.window import Span

FILES = [f"{view}.csv" for view in SNOWFLAKE_COLUMNS]
VIEW_EDGES = {(full(table), full(view)) for view, table in VIEWS.items()}


@pytest.fixture
def expected(tmp_path):
    return write_snowflake(tmp_path, 200)


@pytest.fixture
def account(snowflake, expected, tmp_path):
    for view in SNOWFLAKE_COLUMNS:
        snowflake.fill(view, tmp_path / f"{view}.csv")
    sides = [f"{side}_{part}" for side in ("referencing", "referenced") for part in ("database", "schema")]
    snowflake.fill(
        "object_dependencies",
        [
            dict(zip(sides, "DSDS", strict=True))
            | {"referencing_object_name": view.upper(), "referencing_object_domain": "VIEW"}
            | {"referenced_object_name": table.upper()}
            | {"referenced_object_domain": "VIEW" if table in VIEWS else "TABLE"}
            for view, table in VIEWS.items()
        ],
    )
    return snowflake


def read(*sources, **options):
    return load(*sources, **{"days": DAYS, "until": str(END)} | options)


def edges(found):
    return set(zip(found.relations.upstream, found.relations.table_name, strict=True))


def column_edges(found):
    direct = found.columns[found.columns.kind == "direct"]
    return set(direct[["upstream", "upstream_column", "table_name", "column_name"]].itertuples(False, None))


def costs(found):
    tables = found.tables[found.tables.dml_cru > 0]
    return dict(zip(tables.table_name, tables.dml_cru * found.window.days, strict=True))


def check(found, expected, unit="credits", total=None):
    right = getattr(expected, unit)
    assert (found.about["unit"], found.about["jobs"]["total"]) == (unit, expected.jobs)
    assert costs(found) == pytest.approx({table: cost for table, cost in right.items() if table}, abs=0.01)
    total = total or (expected.billed if unit == "credits" else sum(right.values()))
    assert found.about["cost"]["total"] * DAYS == pytest.approx(total, abs=0.01)
    assert edges(found) >= expected.edges
    of_plain_tables = {(a, "id", b, "id") for a, b in expected.edges if a[0] != "@"}
    assert column_edges(found) == of_plain_tables


def save(name, rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return name


def test_live_figures_are_right_and_nothing_private_is_shown(account, expected, read_csv):
    name = {"object_database": "D", "object_schema": "S", "object_name": "CALLED", "domain": "TABLE"}
    account.fill("tag_references", [name | {"tag_name": "TEAM", "tag_value": "finance"}])
    found = read(account.url)
    check(found, expected)
    assert edges(found) == expected.edges | VIEW_EDGES
    assert not found.tables[found.tables.table_name.str.contains("behind")].unread.any()
    found.export("out")
    assert "finance" in {row["table_name"]: row for row in read_csv("out/tables.csv")}["d.s.called"]["tags"]
    exported = "".join(path.read_text() for path in Path("out").iterdir())
    assert USER not in exported and LITERAL not in exported
    for sql in account.seen("queries"):
        sqlglot.parse_one(sql, "snowflake")


def test_the_saved_result_of_the_printed_query_is_a_source(account, expected):
    sql = by_hand.query(Span(START, END), (), with_users=False)
    sqlglot.parse_one(sql, "snowflake")
    session = Account(None)
    names, rows = session.run(sql)
    session.close()
    assert USER not in str(rows)
    save("result.csv", [[name.upper() for name in names], *rows])
    duckdb.connect().execute("copy (from 'result.csv') to 'result.parquet'")
    Path("result.json").write_text(
        json.dumps([dict(zip(names, row, strict=True)) for row in rows], default=str)
    )
    for name in ("result.csv", "result.json", "result.parquet"):
        found = load(name)
        check(found, expected)
        assert edges(found) == expected.edges | VIEW_EDGES


def test_exports_of_the_views_are_right_apart_and_joined(expected):
    apart = read(*FILES)
    check(apart, expected)
    # Without the catalog, a table is known to be behind a view only if a statement reads that view alone.
    behind = {("behind_one", "v_one"), ("behind_nested", "v_outer")}
    beside = {("behind_one", "from_views"), ("behind_two", "from_views")}
    assert edges(apart) - expected.edges == {(full(a), full(b)) for a, b in behind | beside}
    duckdb.connect().execute("""
        copy (
            select * from 'query_history.csv' left join 'access_history.csv' using (query_id)
            left join (select * exclude (start_time) from 'query_attribution_history.csv') using (query_id)
        ) to 'joined.parquet'
    """)
    joined = read("joined.parquet", *FILES[3:])
    check(joined, expected)
    assert edges(joined) == edges(apart)


def test_elapsed_time_leaves_out_queues_and_the_children_of_calls(account, expected):
    check(read("query_history.csv"), expected, "seconds")
    account.revoke("query_attribution_history")
    found = read(account.url)
    check(found, expected, "seconds")
    assert "GRANT DATABASE ROLE SNOWFLAKE.USAGE_VIEWER TO ROLE REPORTER" in " ".join(found.about["notes"])


def test_standard_edition_without_metering_uses_the_sql_and_says_so(account, expected):
    account.revoke("access_history")
    account.revoke("warehouse_metering_history")
    found = read(account.url)
    check(found, expected, total=sum(expected.credits.values()))
    assert edges(found) == expected.edges | VIEW_EDGES
    notes = " ".join(found.about["notes"])
    assert "Enterprise edition" in notes and "WAREHOUSE_METERING_HISTORY" in notes


def test_unreadable_query_history_names_the_grant(snowflake):
    snowflake.revoke("query_history")
    with pytest.raises(
        LineageError, match=r"GRANT DATABASE ROLE SNOWFLAKE\.GOVERNANCE_VIEWER TO ROLE REPORTER"
    ):
        read(snowflake.url)


def test_slices_after_a_timeout_give_the_same_figures(account, expected, monkeypatch):
    run, attempts = Account.run, []

    def slow_at_first(self, sql):
        if "grouped_runs" in sql:
            attempts.append(sql)
            if len(attempts) <= 2:
                raise WarehouseTimeout("Timed out.")
        return run(self, sql)

    monkeypatch.setattr(Account, "run", slow_at_first)
    check(read(account.url), expected)
    assert len(attempts) > 4


def test_a_day_that_may_be_incomplete_is_not_stored(account, expected, monkeypatch):
    monkeypatch.setattr(live, "now", lambda: END + timedelta(hours=2))
    assert read(account.url).window.end == END - timedelta(hours=6)
    late = "snowflake.account_usage.query_attribution_history where start_time >= '2026-12-02 18:00:00Z'"
    account.duckdb(f"create or replace table snowflake.account_usage.late as from {late}; delete from {late}")
    read(account.url, history="kept.duckdb")
    account.duckdb(
        "insert into snowflake.account_usage.query_attribution_history from snowflake.account_usage.late"
    )
    monkeypatch.setattr(live, "now", lambda: END + timedelta(hours=9))
    check(read(account.url, history="kept.duckdb"), expected)


def exported(*jobs):
    """Read (text, objects read, objects written) as a joined export of one session, at a second each."""
    columns = SNOWFLAKE_COLUMNS["access_history"].split()
    more = ["query_text", "start_time", "database_name", "schema_name", "session_id", "total_elapsed_time"]
    rows = []
    for number, (sql, reads, writes) in enumerate(jobs):
        start = START + timedelta(minutes=number)
        rows.append([number, start, *map(json.dumps, (reads, reads, writes)), sql, start, "D", "S", 1, 1000])
    width = None if jobs[0][0] else len(columns)
    return read(save("export.csv", [row[:width] for row in (columns + more, *rows)]))


def test_access_history_alone_keeps_apart_jobs_that_use_the_same_tables():
    def copy(source, target, column):
        (table,), (written,) = snowflake_objects(source), snowflake_objects(target)
        columns = [{"columnName": column, "directSources": [table | {"columnName": column}]}]
        return None, [table], [written | {"columns": columns}]

    found = exported(copy("a", "b", "X"), copy("a", "b", "Y"), copy("b", "a", "X"))
    assert column_edges(found) == {
        ("d.s.a", "x", "d.s.b", "x"),
        ("d.s.a", "y", "d.s.b", "y"),
        ("d.s.b", "x", "d.s.a", "x"),
    }


def test_a_temporary_table_does_not_hide_a_table_of_the_same_name():
    real = [{"objectDomain": "Table", "objectName": "D.RAW.ORDERS"}]
    fill = "create temp table orders as select o.id from d.raw.orders o join shops using (id)"
    found = exported(
        (fill, real + snowflake_objects("shops"), snowflake_objects("orders")),
        (
            "insert into totals select id from orders",
            snowflake_objects("orders"),
            snowflake_objects("totals"),
        ),
        ("select id from d.raw.orders join shops using (id)", real + snowflake_objects("shops"), []),
    )
    assert edges(found) == {("d.raw.orders", "d.s.totals"), ("d.s.shops", "d.s.totals")}
    assert costs(found) == pytest.approx({"d.s.totals": 2})


def test_a_manual_refresh_is_charged_to_the_full_name():
    found = exported(*((f"alter dynamic table {name} refresh", [], []) for name in ("t", "s.t", "d.s.t")))
    assert costs(found) == pytest.approx({"d.s.t": 3})


def test_cut_text_and_truncated_lists_are_gaps_and_invent_no_table():
    start, end = "insert into wide select a.id from whole a /*", "*/ join half_a_na"
    truncated = [*snowflake_objects("first"), {"objectDomain": "TRUNCATED", "objectName": "TRUNCATED"}]
    found = exported(
        (start.ljust(100_000 - len(end), "x") + end, [], []),
        ("insert into many select 1 from first, second", truncated, snowflake_objects("many")),
    )
    pairs = [("whole", "wide"), ("first", "many"), ("second", "many")]
    assert edges(found) == {(full(a), full(b)) for a, b in pairs}
    assert len(found.gaps) == 2


def test_a_dbt_view_and_a_renamed_working_table_count_as_their_models():
    listed = snowflake_objects
    view = [{"objectDomain": "View", "objectName": "D.S.MERGED__DBT_TMP"}]
    merge = (
        "merge into merged t using merged__dbt_tmp s on t.id = s.id when matched then update set id = s.id"
    )
    found = exported(
        ("create or replace temporary view merged__dbt_tmp as select id from a", [], []),
        (merge, view, listed("merged")),
        ("drop view if exists merged__dbt_tmp cascade", [], []),
        ("create table built__dbt_tmp as select id from b", listed("b"), listed("built__dbt_tmp")),
        ("alter table built rename to built__dbt_backup", [], []),
        ("alter table built__dbt_tmp rename to built", [], []),
    )
    assert edges(found) == {("d.s.a", "d.s.merged"), ("d.s.b", "d.s.built")}
    assert costs(found).keys() == {"d.s.merged", "d.s.built"}
    assert "view" not in set(found.tables.kind)


def test_a_query_that_lists_too_many_edges_is_refused():
    reads, writes = (snowflake_objects(" ".join(f"{side}{n}" for n in range(1001))) for side in "rw")
    with pytest.raises(LineageError, match="1,002,001 edges"):
        exported(("call everything()", reads, writes))
