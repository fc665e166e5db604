"""Logs that real PostgreSQL and MariaDB servers write."""

import csv
import gzip
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

from lineage_report import load
from lineage_report.errors import LineageError
from lineage_report.sources.logs import batches, records

pytestmark = pytest.mark.xdist_group("logs")

WORK = [
    "create table orders (id int, total int, note text)",
    "create table refunds (id int, total int)",
    "create table daily (id int, total int)",
    "insert into orders values (1, 5, 'hunter2')",
    *(f"insert into daily\nselect id, total\n\tfrom orders where id > {n}" for n in range(3)),
    "create temporary table work as select id, total from orders",
    "insert into work select id, total from refunds",
    "create table net as select id, total from work",
    "create view recent as select id from daily",
    "select count(*) from information_schema.tables",
]
EDGES = {("daily", "orders"), ("net", "orders"), ("net", "refunds"), ("recent", "daily")}
FAILING = {("refunds", "orders")}
TABLES = {"orders", "refunds", "daily", "net", "recent"}


def edges(lineage, prefix=""):
    return {tuple(name.removeprefix(prefix) for name in row) for row in lineage.relations.values}


def figures(lineage, prefix=""):
    return {row.table_name.removeprefix(prefix): row for row in lineage.tables.itertuples()}


@pytest.fixture(scope="module", params=["none", "all"], ids=["durations inline", "durations apart"])
def postgres_logs(request, start_postgres, tmp_path_factory):
    import psycopg

    server = start_postgres(
        logging_collector="on",
        log_destination="stderr,csvlog,jsonlog",
        log_filename="pg.log",
        log_line_prefix="%m [%p] %q%u@%d ",
        log_statement=request.param,
        log_min_duration_statement=0,
        log_timezone="Asia/Kathmandu",
        shared_preload_libraries="pg_stat_statements",
    )
    server.execute("create database shop")
    folder = tmp_path_factory.mktemp("postgres")
    with psycopg.connect(server.url("shop"), autocommit=True) as connection:
        for sql in WORK:
            connection.execute(sql)
        connection.execute("select pg_sleep(0.2), id from orders where id = %s", [1])
        for sql in ("insert into refunds select id, total / 0 from orders", "select * from misspelled"):
            with suppress(psycopg.Error):
                connection.execute(sql)
    server.execute("create extension pg_stat_statements")
    with psycopg.connect(server.url()) as connection:
        export = "select datname, s.* from pg_stat_statements s join pg_database d on d.oid = dbid"
        with connection.cursor().copy(f"copy ({export}) to stdout csv header") as rows:
            (folder / "statistics.csv").write_bytes(b"".join(rows))
        connection.execute("select 'the end'")
    (folder / "log").mkdir()
    for name in ("pg.log", "pg.csv", "pg.json"):
        written, deadline = server.folder / "data" / "log" / name, time.monotonic() + 10
        while "the end" not in written.read_text() and time.monotonic() < deadline:
            time.sleep(0.05)
        shutil.copy(written, folder / "log")
    return folder


@pytest.mark.parametrize("name", ["log/pg.log", "log/pg.csv", "log/pg.json", "log", "statistics.csv"])
def test_postgres(postgres_logs, name):
    lineage = load(postgres_logs / name)
    tables = figures(lineage, "shop.public.")
    # The statistics hold no statement that failed.
    assert edges(lineage, "shop.public.") == EDGES | (set() if name == "statistics.csv" else FAILING)
    assert set(tables) == TABLES
    assert tables["daily"].dml_job_cnt == 4
    assert tables["orders"].query_job_cnt == 1
    assert 0.2 <= tables["orders"].query_cru < 10
    assert tables["recent"].kind == "view"
    assert lineage.about["unit"] == "seconds"
    assert lineage.gaps.empty
    totals = lineage.columns.query("table_name == 'shop.public.net' and column_name == 'total'")
    assert set(totals.upstream) == {"shop.public.orders", "shop.public.refunds"}


@pytest.mark.parametrize("name", ["pg.log", "pg.csv", "pg.json"])
def test_damaged_lines_are_gaps(postgres_logs, name):
    lines = (postgres_logs / "log" / name).read_text().splitlines(keepends=True)
    lines[2:2] = [lines[1][:30] + "\n", "\0\0 hunter2\n"]
    Path(f"{name}.gz").write_bytes(gzip.compress("".join(lines).encode()))
    lineage = load(f"{name}.gz")
    assert list(lineage.gaps.line) == [3, 4]
    assert edges(lineage, "shop.public.") == EDGES | FAILING
    assert not any("hunter2" in path.read_text() for path in lineage.export("out"))


def assert_same(lineage, clean):
    assert_frame_equal(lineage.tables, clean.tables)
    assert_frame_equal(lineage.columns, clean.columns)
    assert lineage.gaps.empty


@pytest.mark.parametrize(
    ("dialect", "encoding"),
    [
        ({"delimiter": ";"}, "utf-8-sig"),
        ({"delimiter": "\t"}, "utf-16"),
        ({"quoting": csv.QUOTE_ALL}, "utf-8"),
    ],
)
def test_a_csvlog_that_a_spreadsheet_saved(postgres_logs, dialect, encoding):
    with (postgres_logs / "log/pg.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    rows[0][0] = rows[0][0].replace(" ", "\xa0")
    with Path("saved.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(
            [["Server log", ""], ["log_time", "user_name"], *rows, [""] * len(rows[0])]
        )
    assert_same(load("saved.csv"), load(postgres_logs / "log/pg.csv"))


@pytest.mark.parametrize("name", ["pg.log", "pg.csv", "pg.json"])
def test_where_a_log_is_cut_into_blocks_changes_nothing(postgres_logs, monkeypatch, name):
    whole = load(postgres_logs / "log" / name)
    monkeypatch.setattr(records, "BLOCK_CHARACTERS", 1)
    monkeypatch.setattr(batches, "_BATCH_CHARACTERS", 500)
    assert_same(load(postgres_logs / "log" / name), whole)


@pytest.fixture(scope="module")
def mariadb_logs(start_mariadb, tmp_path_factory):
    server = start_mariadb(
        general_log=1,
        general_log_file="general.log",
        slow_query_log=1,
        slow_query_log_file="slow.log",
        long_query_time=0,
    )
    server.execute("create database shop")
    with server.connect() as connection, connection.cursor() as cursor:
        connection.select_db("shop")
        for sql in [*WORK, "select sleep(0.2), id from orders", "select 1"]:
            cursor.execute(sql)
    folder = tmp_path_factory.mktemp("mariadb")
    for name in ("general.log", "slow.log"):
        shutil.copy(server.folder / "data" / name, folder)
    return folder


@pytest.mark.parametrize("name", ["general.log", "slow.log"])
def test_mariadb(mariadb_logs, name):
    lineage = load(mariadb_logs / name)
    tables = figures(lineage, "shop.")
    assert edges(lineage, "shop.") == EDGES
    assert set(tables) == TABLES
    assert tables["daily"].dml_job_cnt == 4
    assert lineage.gaps.empty
    assert lineage.about["unit"] == ("seconds" if name == "slow.log" else None)
    assert name == "general.log" or 0.2 <= tables["orders"].query_cru < 10


def test_mysql_spellings_count_once_across_its_two_logs():
    Path("general.log").write_text(
        "2026-12-01T08:00:00.100000Z\t    8 Connect\tann@localhost on shop using Socket\n"
        "2026-12-01T08:00:01.100000Z\t    8 Query\tinsert into b select x\nfrom a\n"
    )
    Path("slow.log").write_text(
        "# Time: 2026-12-01T08:00:03.600000Z\n# User@Host: ann[ann] @ localhost []  Id:     8\n"
        "# Query_time: 2.500000  Lock_time: 0.000002 Rows_sent: 0  Rows_examined: 1\n"
        "use shop;\nSET timestamp=1796112001;\ninsert into b select x\nfrom a;\n"
    )
    built = figures(load("general.log", "slow.log"))["shop.b"]
    assert (built.dml_job_cnt, built.dml_cru) == (1, 2.5)


def write_log(*entries, zone="UTC"):
    lines = (
        f"2026-12-{day:02} 08:00:00.000 {zone} [{pid}] ann@db LOG:  duration: 1000.0 ms  statement: {sql}\n"
        for day, pid, sql in entries
    )
    Path("pg.log").write_text("".join(lines), encoding="utf-8")
    return "pg.log"


@pytest.mark.parametrize("distinct", [3, 300])
def test_each_run_keeps_its_own_text_and_session(distinct):
    entries = [(1, n % 3, f"set search_path to s{n}") for n in range(3)]
    sql = "insert into t{} select x from a where y = '\x1e{}'"
    entries += [(1, n % 3, sql.format(n % 3, n % distinct)) for n in range(301)]
    tables = figures(load(write_log(*entries)), "db.")
    counts = {name: row.dml_job_cnt for name, row in tables.items() if row.dml_job_cnt}
    assert counts == {"s0.t0": 101, "s1.t1": 100, "s2.t2": 100}


def test_sessions_keep_their_own_temporary_tables_and_search_path():
    log = write_log(
        (1, 1, "create temp table t as select x from a"),
        (1, 2, "set search_path to etl"),
        (1, 2, "create temp table t as select x from b"),
        (1, 1, "insert into public.c select x from t"),
        (1, 2, "insert into public.d select x from t"),
        (1, 1, "drop table t"),
        (1, 1, "insert into e select x from t"),
    )
    assert edges(load(log), "db.public.") == {("c", "a"), ("d", "db.etl.b"), ("e", "t")}


@pytest.mark.parametrize("name", ["临时", "Итог", "één", '"一時"'])
def test_a_temporary_table_may_be_named_in_any_script(name):
    log = write_log(
        (1, 1, f"create temp table {name} as select x from a"),
        (1, 1, f"insert into {name} select x from b"),
        (1, 1, f"insert into c select x from {name}"),
    )
    assert edges(load(log), "db.public.") == {("c", "a"), ("c", "b")}


def test_window_and_edges_of_several_statements():
    both = "insert into b select x from a; insert into d select x from c"
    lineage = load(write_log((1, 1, "insert into old select x from a"), (8, 1, both), (9, 1, both)), days=2)
    assert edges(lineage, "db.public.") == {("b", "a"), ("d", "c")}
    built = figures(lineage)["db.public.b"]
    assert (built.dml_cru, built.dml_share) == (1, 0.5)


def test_sql_files_give_columns_and_procedures():
    Path("ddl.sql").write_text(
        "create table a (x int, y int);\n"
        "create procedure p() language sql as $$ insert into c select x from a $$;"
    )
    log = write_log((1, 1, "create table b as select * from a"), (1, 1, "call p()"))
    lineage = load(log, "ddl.sql", database="db", schema="public", dialect="postgres")
    assert set(lineage.columns.query("table_name == 'db.public.b'").column_name) == {"x", "y"}
    assert figures(lineage)["db.public.c"].dml_cru == 1


def test_bytes_that_are_no_text_never_reach_a_name():
    log = Path(
        write_log((1, 1, "insert into größe select x from a where y = '?'"), (1, 1, "select x from m?"))
    )
    log.write_bytes(log.read_bytes().replace(b"?", b"\xfc"))
    lineage = load(log)
    assert set(figures(lineage, "db.public.")) == {"größe", "a"}
    assert [(gap.line, "UTF-8" in gap.reason) for gap in lineage.gaps.itertuples()] == [(2, True)]


@pytest.mark.parametrize(
    ("engine", "sql", "is_kept"),
    [
        ("postgres", "select $$caf?$$, $a$ $$ ? $a$ from a", True),
        ("postgres", r"select 'c:\', 'caf?', e'\'?' from a", True),
        ("postgres", """select "it's", 'caf?' from a""", True),
        ("postgres", 'select x from "m--?"', False),
        ("postgres", r"select 'c:\' from m?", False),
        ("postgres", "do $$ begin insert into m? select x from a; end $$", False),
        ("mysql", 'select "caf?" from a # caf?', True),
        ("mysql", r"select _binary'\'?' from a", True),
        ("mysql", """select "it's" from m?""", False),
        ("mysql", "select x from `m#?`", False),
    ],
)
def test_bytes_that_are_no_text_may_be_in_any_string_or_comment(engine, sql, is_kept):
    prefix = {"postgres": "LOG:  statement: ", "mysql": "2026-12-01T08:00:01.1Z\t 8 Query\t"}[engine]
    text = f"{prefix}{sql}\n{prefix}select x from b where y = 'für'\n"
    Path("db.log").write_bytes(text.encode().replace(b"?", b"\xe9"))
    lineage = load("db.log")
    assert set(figures(lineage, "public.")) == ({"a", "b"} if is_kept else {"b"})
    assert lineage.gaps.empty == is_kept


def test_a_csvlog_whose_times_a_spreadsheet_changed_names_the_cause():
    cells = ["12/1/26 8:00", "u", "d", "7.0", "", "6.5E+11", "1", "", "", "", "0", "LOG", "0", "statement: x"]
    Path("pg.csv").write_text(";".join(cells + [""] * 9) + "\n")
    with pytest.raises(LineageError, match=r"PostgreSQL log .* Line 1: .* as the server wrote it"):
        load("pg.csv")


def test_an_ambiguous_zone_needs_the_option():
    log = write_log((1, 1, "select x from a"), zone="CST")
    with pytest.raises(LineageError, match="--timezone"):
        load(log)
    assert str(load(log, timezone="Asia/Shanghai").window.end) == "2026-12-01 00:00:00"


def test_a_log_with_no_statements_names_the_setting():
    Path("pg.log").write_text("2026-12-01 08:00:00.000 UTC [1] LOG:  database system is ready\n")
    with pytest.raises(LineageError, match="log_min_duration_statement"):
        load("pg.log")


@pytest.mark.parametrize("zeros", [5, 500, 2**17 + 1])
@pytest.mark.parametrize("name", ["pg.log", "pg.log.gz"])
def test_a_log_that_was_emptied_under_its_server_loses_no_run(name, zeros):
    content = bytes(zeros) + Path(write_log((1, 1, "insert into b select x from a"))).read_bytes()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    lineage = load(name)
    assert edges(lineage, "db.public.") == {("b", "a")}
    assert lineage.gaps.empty


def test_a_cut_archive_is_an_error():
    text = Path(write_log(*((1, n, "select x from a") for n in range(5000)))).read_bytes()
    Path("pg.log.1.gz").write_bytes(gzip.compress(text)[:-200])
    with pytest.raises(LineageError, match=re.escape("pg.log.1.gz: cannot be read")):
        load("pg.log.1.gz")


@pytest.fixture(scope="module")
def transactions_log(start_postgres, tmp_path_factory):
    import psycopg

    server = start_postgres(log_min_duration_statement=0, log_line_prefix="%t [%p]: [%l-1] db=%d,user=%u ")
    server.execute("create schema etl; create table a (x int); create table etl.a (x int)")
    with psycopg.connect(server.url(), autocommit=True) as connection:
        for sql in [
            *("begin", "create table kept as select x from a", "commit"),
            *("BEGIN", "create table undone as select x from a", "select x from kept", "ROLLBACK"),
            *("begin", "create table aborted as select x from a", "select 1 / 0", "commit"),
            *("begin", "create table before_point as select x from a", "savepoint p"),
            *("create table after_point as select x from a", "select 1 / 0", "rollback to p", "end"),
            *("begin", "set search_path to etl", "rollback"),
            *("select '; set search_path to etl;'", "create table in_public as select x from a"),
            *("/* setup */ set search_path to etl", "create table in_etl as select x from a"),
        ]:
            with suppress(psycopg.Error):
                connection.execute(sql)
    return load(shutil.copy(server.folder / "server.log", tmp_path_factory.mktemp("transactions")))


def test_a_write_that_was_rolled_back_has_failed(transactions_log):
    tables = figures(transactions_log, "postgres.public.")
    failing = {name for name, row in tables.items() if row.status == "failing"}
    assert failing == {"undone", "aborted", "after_point"}
    assert {(name, "a") for name in failing} < edges(transactions_log, "postgres.public.")
    assert tables["kept"].query_job_cnt == 1
    # The three writes and the two divisions. The read that was rolled back did not fail.
    assert transactions_log.about["jobs"]["failed"] == 5


def test_only_a_search_path_that_took_effect_counts(transactions_log):
    wanted = {("public.in_public", "public.a"), ("etl.in_etl", "etl.a")}
    assert wanted < edges(transactions_log, "postgres.")


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "größe_münchen"), ("gbk", "订单明细表")])
def test_a_log_in_another_encoding(encoding, name):
    log = Path(write_log((1, 1, f"insert into {name} select x from a")))
    log.write_bytes(log.read_text(encoding="utf-8").encode(encoding))
    assert edges(load(log), "db.public.") == {(name, "a")}
