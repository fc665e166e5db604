import json
import os
import pty
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import psycopg
import pytest
import sqlglot
from typer.testing import CliRunner

from lineage_report import LineageError, load
from lineage_report.cli import app
from lineage_report.sources.database.catalog import filtered, read_database
from lineage_report.sources.database.connection import PASSWORD_VARIABLE
from lineage_report.sources.database.document import document_text, read_document
from lineage_report.sources.database.filters import Filters, patterns
from lineage_report.sources.database.model import Server
from lineage_report.sources.database.vendors import VENDORS

pytestmark = pytest.mark.xdist_group("database")

SHOP = """
create schema stg_a; create schema stgxa; create schema mart;
create table orders (id int, customer int, total numeric(10, 2));
create table stg_a."Customers" (id int, "Full Name" text, "Tier" int);
create table stgxa.audit (id int); create table mart.totals (id int, amount numeric);
comment on table orders is 'One row an order'; comment on column orders.total is '含税';
create view mart.named as
  select o.id, c."Full Name", o.total * 2 as twice from orders o join stg_a."Customers" c on c.id = o.customer
  where c."Tier" > 1;
create view mart.ranked (who, place) as
  with t as (select "Full Name" n, sum(twice) s from mart.named group by 1)
  select n, rank() over (order by s) from t
  union all select 'secret-literal', id from orders where exists (select 1 from stgxa.audit a
      where a.id = customer);
create materialized view mart.kept as select * from mart.ranked;
create procedure mart.fill() language plpgsql as
    $$ begin insert into mart.totals select id, total from orders; end $$;
create function note() returns trigger language plpgsql as
  $$ begin insert into stgxa.audit values (new.id); return new; end $$;
create trigger noted after insert on orders for each row execute function note();
"""
MARIA = """
create table orders (id int, total decimal(10, 2) comment '含税') comment 'One row an order';
create table audit (id int); create table totals (id int, amount int);
create view big (no, amount) as select id, total from orders where total > 5;
create procedure fill(in low int, out n decimal(4, 1)) begin
  delete from totals; insert into totals select * from big where amount > low; end;
create function twice(x int) returns int deterministic return x * 2;
create trigger noted after insert on orders for each row insert into audit values (new.id)
"""


@pytest.fixture(scope="module")
def shop(postgres):
    postgres.execute("create database catalog_shop")
    postgres.execute(SHOP, "catalog_shop")
    return postgres.url("catalog_shop")


@pytest.fixture(scope="module")
def maria(mariadb):
    mariadb.execute("create database shop; create database other; create table other.t (x int)")
    mariadb.execute(MARIA, "shop")
    return mariadb.url("shop")


def export(*arguments):
    result = CliRunner().invoke(app, ["metadata", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return read_document(Path("metadata.json"))


def edges(lineage, prefix=""):
    pairs = zip(lineage.relations.upstream, lineage.relations.table_name, strict=True)
    return {f"{upstream} > {table}".replace(prefix, "").lower() for upstream, table in pairs}


def test_postgres_and_its_export_give_the_same_lineage(shop, postgres):
    (server,) = export(shop)
    orders = server.relations["catalog_shop", "public", "orders"]
    assert (orders.comment, orders.columns[2]) == ("One row an order", ("total", "numeric(10,2)", "含税", ""))
    live, saved = load(shop), load("metadata.json")
    assert edges(live, "catalog_shop.") == {
        *("public.orders > mart.named", "stg_a.customers > mart.named", "mart.named > mart.ranked"),
        *("public.orders > mart.ranked", "stgxa.audit > mart.ranked", "mart.ranked > mart.kept"),
        *("public.orders > mart.totals", "public.orders > stgxa.audit"),
    }
    assert live.gaps.empty and live.table_count == 7
    assert live.columns.equals(saved.columns)
    written = "".join(path.read_text() for path in live.export("out"))
    assert "secret-literal" not in written
    assert postgres.password not in written + Path("metadata.json").read_text() + str(live.about)


def test_views_use_the_columns_that_postgres_says(shop):
    with psycopg.connect(shop) as connection:
        expected = connection.execute("""
            select lower(concat_ws('.', view_catalog, view_schema, view_name)),
                   lower(concat_ws('.', table_catalog, table_schema, table_name)), column_name
            from information_schema.view_column_usage where view_schema = 'mart'
        """).fetchall()
    rows = load(shop).columns.itertuples()
    found = {(row.table_name, row.upstream.lower(), row.upstream_column) for row in rows}
    assert {each for each in found if each[0].endswith(("named", "ranked")) and each[2]} == set(expected)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--schemas", "STG_%"], {"Customers"}),
        (["-extractedDbsSchemas", "catalog_shop/stg*", "-excludedDbsSchemas", "*.stg_a"], {"audit"}),
        (["--schemas", "mart", "-extractedViews", "catalog_shop.mart.n*,kept"], {"totals", "named", "kept"}),
    ],
)
def test_filters(shop, flags, expected):
    assert {name.name for name in export(shop, *flags)[0].relations} == expected


def test_filters_reach_other_databases(shop, postgres):
    for url, schemas in [(postgres.url(""), "catalog_sh*"), (postgres.url(), "catalog_shop/*")]:
        assert len(export(url, "--schemas", schemas)[0].relations) == 7


@pytest.mark.parametrize(
    "trigger",
    [
        'after update of x on "a" when new.x > 1 begin insert or replace into [b] values (new."x"); end',
        "delete on a for each row begin select '\\'; update b set y = old.x; end",
    ],
)
def test_sqlites_triggers(trigger):
    with closing(sqlite3.connect("lite.db")) as lite:
        lite.executescript(f"create table a (x); create table b (y); create trigger t {trigger}")
    lineage = load("sqlite:///lite.db")
    assert lineage.gaps.empty and edges(lineage) == {"a > b"}
    assert ("x", "y") in zip(lineage.columns.upstream_column, lineage.columns.column_name, strict=True)


def test_a_filter_is_only_text(shop):
    with pytest.raises(LineageError, match="shows no table"):
        export(shop, "--schemas", "o'brien")


def test_the_exporters_flags_and_a_password_from_the_environment(shop, postgres, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, postgres.password)
    login = ["-host", postgres.host, "-port", postgres.port, "-db", "catalog_shop", "-user", postgres.user]
    assert len(export("-dbVendor", "dbvpostgresql", *login, "-save", ".")[0].relations) == 7


def test_a_refused_login_hides_the_password(shop, maria, postgres):
    for url in (shop, maria):
        for wrong in (":wrong-word", ""):
            with pytest.raises(LineageError, match="login was refused") as caught:
                load(url.replace(f":{postgres.password}", wrong))
            assert "wrong-word" not in str(caught.value) and postgres.user not in str(caught.value)


def test_a_terminal_is_asked_for_the_password(shop, postgres):
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "lineage_report", "metadata", shop.replace(f":{postgres.password}", "")]
    with subprocess.Popen(command, stdin=terminal, stderr=subprocess.PIPE, start_new_session=True) as process:
        assert process.stderr.read(12) == b"Password for"
        os.write(keyboard, f"{postgres.password}\n".encode())
        assert process.wait(60) == 0
    os.close(keyboard)
    os.close(terminal)


def test_mariadb(maria, mariadb):
    (server,) = export(maria)
    assert server.relations["shop", "", "orders"].columns[1] == ("total", "decimal(10,2)", "含税", "")
    (written,) = json.loads(Path("metadata.json").read_text())["servers"]
    assert (written["supportsSchemas"], [each["name"] for each in written["databases"]]) == (False, ["shop"])
    lineage = load(maria)
    assert edges(lineage, "shop.") == {"orders > big", "big > totals", "orders > audit"}
    assert lineage.gaps.empty
    assert {str(name) for name in export(mariadb.url(), "--schemas", "oth*")[0].relations} == {"other.t"}


def test_a_missing_privilege_is_named(maria, mariadb):
    mariadb.execute(f"grant select on shop.* to reader@'127.0.0.1' identified by '{mariadb.password}'")
    export(maria.replace("lineage:", "reader:"))
    lineage = load("metadata.json")
    (reason,) = lineage.gaps.reason
    assert "SQL of this view" in reason and "SHOW VIEW" in reason
    assert lineage.table_count == 4


@pytest.fixture(params=["mysql", "mariadb"])
def either(request):
    return request.getfixturevalue(request.param)


def column_edges(lineage):
    rows = lineage.columns.itertuples()
    return {
        f"{row.upstream_column} > {row.table_name.rpartition('.')[2]}.{row.column_name}"
        for row in rows
        if row.column_name
    }


def test_a_scheduled_event_gives_lineage(either):
    either.execute("create database timed")
    either.execute(
        "create table a (x int); create table b (y int);"
        "create event nightly on schedule every 1 day disable do insert into b select x from a",
        "timed",
    )
    lineage = load(either.url("timed"))
    assert column_edges(lineage) == {"x > b.y"} and lineage.gaps.empty


def test_routines_keep_their_string_escapes_in_any_sql_mode(either):
    either.execute("create database escapes")
    either.execute("".join(f"create table {name} (b text);" for name in "stuvwxyz"), "escapes")
    either.execute(
        r"""
        create procedure `50% :fill`(in n int) comment 'it''s' modifies sql data sql security invoker begin
          insert into t select replace(b, '''', '') from s;
          insert into u select replace(b, '\\', '\'') from s;
          insert into v select replace(b, '''', '') from s;
        end;
        create function f(a text) returns varchar(9) charset utf8mb4 deterministic begin
          insert into z select b from s where b <> 'it''s'; return a; end;
        create trigger noted after insert on s for each row insert into w values (concat('it''s', new.b));
        create view shown as select replace(b, '''', '\\') as b from s;
        set sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES';
        create procedure ansi() begin -- it's
          insert into "x" select replace("b", '\', '"') from "s"; insert into y select b from s; end
        """,
        "escapes",
    )
    lineage = load(either.url("escapes"))
    assert column_edges(lineage) == {f"b > {name}.b" for name in (*"tuvwxyz", "shown")}
    assert lineage.gaps.empty
    assert not any(either.user in each.sql for each in export(either.url("escapes"))[0].definitions)


def test_a_routine_that_may_only_be_run_is_a_gap(either):
    account = "runner@'127.0.0.1'"
    either.execute(f"""
        create database withheld; use withheld; create table a (x int); create table b (x int);
        create procedure fill() insert into b select x from a;
        create user {account} identified by '{either.password}';
        grant select, execute on withheld.* to {account}
    """)
    (reason,) = load(either.url("withheld").replace("lineage:", "runner:")).gaps.reason
    assert "SQL of this procedure" in reason and "SHOW_ROUTINE" in reason


def test_invisible_columns_count_only_when_named(either):
    either.execute("""
        create database unseen; use unseen;
        create table s (a int, secret int invisible, b int);
        create table t (x int, stamp int invisible, y int);
        create table u (p int, q int, r int);
        create procedure fill() begin
          insert into t select * from s; insert into u select * from (select s.*, secret from s) d; end
    """)
    export(either.url("unseen"))
    for lineage in (load(either.url("unseen")), load("metadata.json")):
        assert column_edges(lineage) == {"a > t.x", "b > t.y", "a > u.p", "b > u.q", "secret > u.r"}
        assert lineage.gaps.empty


@pytest.mark.parametrize(("vendor", "connect"), [("sqlite", sqlite3.connect), ("duckdb", duckdb.connect)])
def test_an_insert_by_position_skips_generated_columns(vendor, connect):
    fill = "insert into t select a, b from s"
    with closing(connect("made.db")) as database:
        for sql in ("create table s (a int, b int)", "create table t (x int, g int as (x + 1), y int)", fill):
            database.execute(sql)
    Path("fill.sql").write_text(fill)
    lineage = load(f"{vendor}:///made.db", "fill.sql", dialect=vendor)
    assert column_edges(lineage) == {"a > t.x", "b > t.y"} and lineage.gaps.empty


def test_a_database_that_cannot_be_opened_does_not_stop_the_rest(shop, postgres):
    postgres.execute("create database catalog_locked")
    postgres.execute(f"""
        revoke connect on database catalog_locked from public;
        create user catalog_reader password '{postgres.password}'
    """)
    server = postgres.url("").replace("lineage:", "catalog_reader:")
    export(server, "--schemas", "catalog_*")
    lineage = load("metadata.json")
    (reason,) = lineage.gaps.reason
    assert "cannot open the database catalog_locked" in reason and reason in str(lineage.about)
    assert lineage.table_count == 7
    with pytest.raises(LineageError, match="CONNECT"):
        load(f"{server}catalog_locked")


def test_files_are_read_unchanged_and_merged():
    tables = "create table a (x int); create table b (y int); create view v as select * from a;"
    with closing(sqlite3.connect("lite.db")) as lite:
        lite.executescript(
            f"{tables} create trigger t after insert on a begin insert into b values (new.x); end"
        )
    with duckdb.connect("duck.duckdb") as duck:
        duck.execute(f"{tables} create view w as from a")
    before = Path("lite.db").read_bytes(), Path("duck.duckdb").read_bytes()
    assert edges(load("sqlite:///lite.db")) == {"a > v", "a > b"}
    assert edges(load("duckdb:///duck.duckdb?views=v"), "duck.main.") == {"a > v"}
    Path("parts").mkdir()
    for name, url in [("1", "sqlite:///lite.db"), ("2", "duckdb:///duck.duckdb"), ("3", "sqlite:///lite.db")]:
        export(url)
        Path("metadata.json").rename(f"parts/{name}.json")
    assert [len(server.definitions) for server in export("-merge", "parts")] == [2, 2]
    assert edges(load("metadata.json")) == {"a > v", "a > b", *(f"duck.main.a > duck.main.{v}" for v in "vw")}
    assert before == (Path("lite.db").read_bytes(), Path("duck.duckdb").read_bytes())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("nested", [False, True])
def test_the_old_shape(nested, encoding):
    tables = [
        {
            "name": "[T]",
            "schema": "[dbo]",
            "isView": "false",
            "columns": [{"name": "[Id]", "dataType": "int"}],
        },
        {"name": "`V`", "schema": "dbo", "isView": "true", "columns": [{"name": "no"}]},
    ]
    model = {"databases": [{"name": '"Db"', "tables": tables}]}
    query = {"database": "DB", "schema": "DBO", "name": "v", "type": "view", "sourceCode": "select * from t"}
    root = {"queries": [query], **({"databaseModel": model} if nested else model)}
    Path("old.json").write_text(json.dumps(root), encoding=encoding)
    (edge,) = load("old.json").columns.itertuples()
    assert (edge.upstream, edge.upstream_column, edge.table_name, edge.column_name) == (
        *("db.dbo.t", "id", "db.dbo.v", "no"),
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("cut.json", "not valid JSON"),
        ("odd.json", "shape"),
        ("sqlite:///none.db", "No such database file"),
        ("sqlite:///odd.json", "not a database"),
        ("sqlite://a:p@ss@b/c", "%40"),
    ],
)
def test_bad_input(source, message):
    Path("cut.json").write_text('{"servers": [{"dbVendor": "dbvmysql", ')
    Path("odd.json").write_text('{"servers": [{"dbVendor": "dbvmysql", "databases": [1]}]}')
    with pytest.raises(LineageError, match=message):
        load(source)


@pytest.mark.parametrize(("name", "dialect"), [("mssql", "tsql"), ("oracle", "oracle")])
def test_queries_for_servers_that_cannot_run_here_parse(name, dialect):
    vendor = VENDORS[name]
    filters = Filters(*(patterns(["a/b*,c"], 3),) * 4)
    for query in (*vendor.columns, *vendor.definitions, *vendor.pieces):
        sql, values = filtered(query, vendor, filters)
        tree = sqlglot.parse_one(sql, dialect)
        assert len(tree.selects) == (9 if query in vendor.columns else 5)
        assert {each.name for each in tree.find_all(sqlglot.exp.Placeholder)} == set(values)


def from_rows(vendor, *answers):
    server, answers = Server("host", vendor), iter(answers)
    read_database(server, VENDORS[vendor], Filters(), lambda *_: next(answers))
    Path("metadata.json").write_text(document_text([server]))
    return load("metadata.json")


def test_sql_servers_renamed_and_encrypted_views():
    lineage = from_rows(
        "mssql",
        [("Db", "dbo", "T", "table", None, "Id", "int", None)],
        [
            ("Db", "sales", "New", "view", "-- note\nCREATE VIEW [sales].[Old] AS SELECT Id FROM T"),
            ("Db", "dbo", "Locked", "view", ""),
        ],
        [],
    )
    assert edges(lineage) == {"db.dbo.t > db.sales.new"}
    assert list(lineage.gaps.reason) == ["The catalog does not give the SQL of this view"]


def test_sql_servers_identity_and_computed_columns():
    columns = [("S", "A", None), ("S", "B", None), ("T", "Id", "generated"), ("T", "X", None)]
    columns += [("T", "Twice", "generated"), ("T", "Y", None), ("T", "ValidFrom", "invisible")]
    lineage = from_rows(
        "mssql",
        [("Db", "dbo", table, "table", None, column, "int", None, kind) for table, column, kind in columns],
        [("Db", "dbo", "Fill", "procedure", "CREATE PROCEDURE Fill AS INSERT INTO T SELECT * FROM S")],
        [],
    )
    assert column_edges(lineage) == {"a > t.x", "b > t.y"} and lineage.gaps.empty


def test_oracles_hidden_and_wrapped_bodies_are_gaps():
    source = [
        ("CONSTANTS", "package", "PACKAGE constants IS n CONSTANT NUMBER := 1; /* no procedure */ END;"),
        ("HIDDEN", "package", "PACKAGE hidden IS PROCEDURE fill; END;"),
        ("LISTED", "trigger", None),
        ("SEEN", "package", "PACKAGE seen IS PROCEDURE fill; END;"),
        ("SEEN", "package body", "PACKAGE BODY seen IS PROCEDURE fill IS BEGIN NULL; END; END;"),
        ("WRAP", "procedure", "PROCEDURE wrap wrapped\na000000\n369\nabcd"),
    ]
    table = (None, "HR", "T", "table", None, "ID", "NUMBER", None, None)
    lineage = from_rows("oracle", [table], [], [], [], [(None, "HR", *row) for row in source])
    assert sorted(reason.partition(",")[0] for reason in lineage.gaps.reason) == [
        "The catalog does not give the SQL of this procedure",
        "The user may not see the SQL of this package body",
        "The user may not see the SQL of this trigger",
    ]


def test_oracles_views_and_source_lines():
    lines = ["PROCEDURE fill IS\n", "BEGIN INSERT INTO u SELECT * FROM v; END;"]
    lineage = from_rows(
        "oracle",
        [
            (None, "HR", name, "view" if name == "V" else "table", None, "ID", "NUMBER", None)
            for name in "TUV"
        ],
        [(None, "HR", "V", "view", "SELECT id + 1 FROM t")],
        [],
        [(None, "HR", "S", "synonym", 'CREATE SYNONYM "S" FOR "HR"."T"')],
        [(None, "HR", "FILL", "procedure", line) for line in lines],
    )
    assert edges(lineage) == {"hr.t > hr.v", "hr.v > hr.u", "hr.t > hr.s"}
    assert set(lineage.columns.column_name) == {"id"}
