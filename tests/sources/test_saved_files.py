"""Histories and exports as people bring them back."""

import json
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

from lineage_report import LineageError, load


def costs(*sources):
    return load(*sources).tables.set_index("table_name").loc["a.b", ["dml_cru", "dml_job_cnt"]].tolist()


def runs(*jobs):
    return [("a.a", "a.b", cru, {"job_id": job_id}) for job_id, cru in jobs]


def test_exports_joined_in_one_file_count_each_job_once_at_its_highest_cost(history):
    joined = history(runs(("j1", 1), ("j2", ""), ("", 10), ("j3", 100), (" j1", 5), ("j2", 2), ("", 10)))
    assert costs(joined) == [127, 5]
    assert costs(joined, history(runs(("j1", 3), ("j3", 200), ("j3", 200)), "more.csv")) == [227, 5]


def test_ids_that_a_spreadsheet_rounded_are_not_taken_for_one_job(history):
    with pytest.raises(LineageError, match=r"rounded, such as 2\.02612E\+22"):
        load(history(runs(("2.02612E+22", 1), ("2.02612E+22", 2))))


def test_a_negative_cost_is_refused(history):
    with pytest.raises(LineageError, match=r'line 3, column cru: "-2.5" is negative'):
        load(history(runs(("j1", 1), ("j2", -2.5))))


def test_a_list_that_cz_cli_cut_is_refused_unless_a_longer_one_is_whole(history):
    names = ",".join(f"db.t{number:04}" for number in range(400))
    with pytest.raises(LineageError, match="--no-truncate"):
        load(history([(names[:3000], "a.b", 1)]))
    assert costs(history([(names[:3000], "a.b", 1), (names, "a.b", 2)])) == [3, 2]


def test_json_that_says_its_cells_were_cut_is_refused():
    result = {"columns": ["job_text"], "rows": [["select"]], "ai_message": "Field(s) truncated to 3000 chars"}
    Path("jobs.json").write_text(json.dumps(result))
    with pytest.raises(LineageError, match="--no-truncate"):
        load("jobs.json")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("größe", "cp1252"), ("café", "cp1252"), ("王喆的订单", "gbk"), ("заказы", "cp1251")],
)
def test_common_encodings_need_no_option(name, encoding):
    Path("relation.csv").write_text(f"table_name,upstream\ns.{name},s.a\n", encoding=encoding)
    assert load("relation.csv").relations.table_name.tolist() == [f"s.{name}"]


@pytest.mark.parametrize("name", ["訂單", "王喆"])
def test_a_file_of_unclear_encoding_is_read_once_that_is_named(name):
    Path("relation.csv").write_text(f"table_name,upstream\ns.{name},s.a\n", encoding="gbk")
    with pytest.raises(LineageError, match="--encoding"):
        load("relation.csv")
    assert load("relation.csv", encoding="gbk").relations.table_name.tolist() == [f"s.{name}"]


@pytest.mark.parametrize("name", ["größe", "журнал", "订单"])
@pytest.mark.parametrize("damage", [b"caf\xe9", b"\xe4\xb8\xad\xe6"])
def test_utf8_with_a_damaged_letter_does_not_pass_for_another_encoding(name, damage):
    Path("relation.csv").write_bytes(f"table_name,upstream\ns.{name},s.".encode() + damage + b"\n")
    with pytest.raises(LineageError, match="Save it as UTF-8"):
        load("relation.csv")


@pytest.mark.parametrize("column", ["calls", "total_slot_ms"])
def test_a_point_in_a_whole_number_is_not_taken_for_a_decimal(column):
    Path("runs.csv").write_text(f"query;{column}\ninsert into s.b select * from s.a;12.345\n")
    with pytest.raises(LineageError, match=f'{column}: "12.345" is ambiguous'):
        load("runs.csv")


def test_spaces_around_a_database_or_schema_make_no_new_table():
    Path("runs.csv").write_text("query,database,schema\ninsert into b select * from a, db , s \n")
    assert load("runs.csv").tables.table_name.tolist() == ["db.s.a", "db.s.b"]


def test_a_folder_scan_skips_the_log_and_pages_of_earlier_runs(history):
    first = load(history([("a.a", "a.b", 1)]))
    for name in ("log/lineage-report.log", "log/lineage-report.log.1", "site/daily/latest.html"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(first.to_html() if "site" in name else "Started\n", encoding="utf-8")
    assert load(".").about["notes"] == first.about["notes"]


SQL = """
create table s.alone (id int);
create view s.v as select * from s.t;
create materialized view s.m as select * from s.v;
copy s.t from 's3://bucket/In/t.csv';
"""
TIMED = "start_time,query,seconds\n2026-12-01,insert into s.t select * from s.raw,3\n"


@pytest.mark.parametrize(
    "sources", [["a.sql"], ["timed.csv"], ["a.sql", "timed.csv"], ["job_history.csv"]], ids=" ".join
)
def test_an_export_keeps_kinds_lone_tables_units_and_unknown_costs(history, sources):
    Path("a.sql").write_text(SQL)
    Path("timed.csv").write_text(TIMED)
    history([("a.a", "a.b", ""), ("a.b", "a.c", 2), ("a.c", "", ""), ("", "", 4)])
    first = load(*sources, dialect="postgres")
    first.export("out")
    second = load("out")
    # The files hold no runs, so health is unknown.
    assert second.tables.status.isna().all()
    assert_frame_equal(second.tables.drop(columns="status"), first.tables.drop(columns="status"))
    assert_frame_equal(second.relations, first.relations)
    assert [second.about[key] for key in ("unit", "cost")] == [first.about[key] for key in ("unit", "cost")]


def test_an_export_with_no_table_keeps_its_unattributed_cost(history):
    load(history([("", "", 4), ("", "", 2)])).export("out")
    again = load("out")
    assert again.tables.empty
    assert (again.about["cost"]["unattributed"], again.about["cost"]["total"]) == (6, 6)


@pytest.mark.parametrize("is_cut", [True, False])
def test_sql_that_cz_cli_cut_is_a_gap_although_its_start_is_valid(history, is_cut):
    text = "insert into a.b select x as y from a.c".ljust(2988) + " where amount"[:12]
    jobs = [
        ("a.c", "a.b", 1, {"job_text": text}),
        ("a.c", "", 1, {"job_text": "x" * (9 if is_cut else 3001)}),
    ]
    lineage = load(history(jobs, columns=["cru", "input_objects", "output_objects", "job_text"]))
    assert lineage.relations.values.tolist() == [["a.b", "a.c"]]
    assert ("amoun" in set(lineage.columns["upstream_column"])) is not is_cut
    assert len(lineage.gaps) == is_cut
    assert any("--no-truncate" in note for note in lineage.about["notes"]) is is_cut
