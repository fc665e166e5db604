"""Exports of SYS_QUERY_HISTORY and SYS_QUERY_TEXT, in their documented shape."""

import csv
import pathlib

import pytest

from lineage_report import load
from lineage_report.errors import LineageError

COPY = "insert into core.sales select id from raw.sales"


def query(number, sql, seconds=1, status="success", session=7, **more):
    return {
        "user_id": 100,
        "query_id": number,
        "session_id": session,
        "database_name": "dev".ljust(128),
        "status": status.ljust(10),
        "result_cache_hit": "f",
        "start_time": f"2026-12-01 01:{number:02}:00.123456",
        "elapsed_time": (seconds + 5) * 10**6,
        "execution_time": seconds * 10**6,
        "query_text": sql[:4000].ljust(4000),
    } | more


def pieces(number, sql, pad=str.rstrip):
    return [
        {"query_id": number, "sequence": start // 4000, "text": pad(sql[start : start + 4000])}
        for start in range(0, len(sql), 4000)
    ][::-1]


def split_after(start, rest):
    """SQL whose first piece ends with `start`."""
    return f"/*{'x' * (3996 - len(start))}*/{start}{rest}"


def save(name, rows):
    with pathlib.Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return name


def edges(lineage):
    pairs = lineage.relations[["upstream", "table_name"]].itertuples(index=False)
    return {tuple(name.removeprefix("dev.") for name in pair) for pair in pairs}


def figure(lineage, table, name):
    return lineage.tables.set_index(lineage.tables.table_name.str.removeprefix("dev."))[name][table]


def test_edges_and_costs_of_finished_queries():
    rows = [
        query(1, r"-- from C:\\new\r\ninsert into core.sales\n\tselect id from raw.sales", 30),
        query(2, "insert into core.later select id from raw.sales", status="running"),
        query(3, "select id from core.sales", 0, result_cache_hit="t", execution_time=""),
        query(4, "insert into core.typo select id from raw.typo", status="failed"),
    ]
    lineage = load(save("history.csv", rows))
    assert edges(lineage) == {("raw.sales", "core.sales")}
    assert figure(lineage, "core.sales", "dml_cru") == 30
    assert not figure(lineage, "core.sales", "unread")


def test_times_are_utc_whatever_the_timezone():
    file = save("history.csv", [query(1, "insert into core.sales select id from raw.sales")])
    written = figure(load(file, timezone="Asia/Shanghai"), "core.sales", "last_write")
    assert f"{written:%d %H:%M}" == "01 01:01"


def test_temporary_tables_belong_to_their_session():
    rows = [
        query(1, "create temp table t as select id from raw.a"),
        query(2, "create temp table t as select id from raw.b", session=8),
        query(3, "insert into core.a select id from t"),
        query(4, "insert into core.b select id from t", session=8),
    ]
    assert edges(load(save("history.csv", rows))) == {("raw.a", "core.a"), ("raw.b", "core.b")}


def test_a_procedure_counts_once():
    lineage = load(save("history.csv", [query(1, "call core.fill()", 100), query(2, COPY, 30)]))
    assert lineage._analysis.cost.total == 30


@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize("pad", [str.rstrip, lambda text: text.ljust(4000)])
def test_pieces_are_put_together(joined, pad):
    texts = {
        1: split_after("insert into core.a select id from ", "raw.a"),
        2: split_after("insert into core.b select id from raw.sa", "les"),
        3: split_after("insert into core.c select id from\\", "nraw.c"),
        4: split_after("insert into core.d select id from", " raw.d"),
    }
    history = {number: query(number, sql) for number, sql in texts.items()}
    parts = [part for number, sql in texts.items() for part in pieces(number, sql, pad)]
    if joined:
        lineage = load(save("joined.csv", [history[part["query_id"]] | part for part in parts]))
    else:
        lineage = load(save("history.csv", list(history.values())), save("text.csv", parts))
    assert edges(lineage) == {("raw.sales", "core.b"), *((f"raw.{x}", f"core.{x}") for x in "acd")}
    assert lineage._analysis.cost.total == 4


def test_pieces_alone_are_refused():
    with pytest.raises(LineageError, match="SYS_QUERY_HISTORY"):
        load(save("text.csv", pieces(1, COPY)))


def test_a_missing_column_is_named_once():
    row = query(1, COPY)
    del row["query_text"]
    with pytest.raises(LineageError, match="has no query_text column"):
        load(save("history.csv", [row]))


@pytest.mark.parametrize("kept", [(), (0,), (0, 2)])
def test_a_cut_text_is_a_gap_and_names_no_half_table(kept):
    sql = split_after("insert into core.b select id from raw.sa", f"les /*{'x' * 4000}*/")
    files = [save("history.csv", [query(1, COPY), query(2, sql)])]
    if kept:
        files.append(save("text.csv", [part for part in pieces(2, sql) if part["sequence"] in kept]))
    lineage = load(*files)
    assert edges(lineage) == {("raw.sales", "core.sales")}
    assert len(lineage.gaps) == 1


@pytest.mark.parametrize(
    ("last", "status", "health"),
    [("commit", "success", "ok"), ("rollback", "success", "failing"), ("select 1 / 0", "failed", "failing")],
)
def test_a_write_counts_as_failed_if_its_transaction_was_rolled_back(last, status, health):
    rows = [query(1, COPY, transaction_id=5), query(2, last, status=status, transaction_id=5)]
    lineage = load(save("history.csv", rows))
    assert edges(lineage) == {("raw.sales", "core.sales")}
    assert figure(lineage, "core.sales", "status") == health


def test_short_names_follow_the_search_path_of_their_session():
    rows = [
        query(1, "set search_path to etl;", transaction_id=1),
        query(2, "insert into b select id from a", transaction_id=2),
        query(3, "insert into c select id from a", transaction_id=3, session=8),
        query(4, "set local search_path = '$user', mart", transaction_id=4),
        query(5, "insert into d select id from a", transaction_id=4),
        query(6, "insert into e select id from a", transaction_id=5),
        query(7, "reset search_path", transaction_id=6),
        query(8, "insert into f select id from a", transaction_id=7),
    ]
    written = {"b": "etl", "c": "public", "d": "mart", "e": "etl", "f": "public"}
    wanted = {(f"{schema}.a", f"{schema}.{name}") for name, schema in written.items()}
    assert edges(load(save("history.csv", rows))) == wanted
