import csv
import gzip
import io
import json
import subprocess
import sys
from datetime import datetime, timedelta

import duckdb
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lineage_report.errors import LineageError
from lineage_report.formats import is_tabular, open_table, read_errors
from lineage_report.sqltext import identifier, literal

HEADER = ["job_id", "cru", "start_time", "input_objects"]
CLEAN = (
    "job_id,cru,start_time,input_objects\n"
    'j1,0.5,2026-01-31 10:00:00,"a.b,销售.订单明细"\n'
    "j2,NULL,2026-02-01 11:30:00,\n"
)
ROWS = [
    ("j1", 0.5, datetime(2026, 1, 31, 10), "a.b,销售.订单明细"),
    ("j2", None, datetime(2026, 2, 1, 11, 30), None),
]
TOP, FIRST, SECOND = CLEAN.splitlines(keepends=True)
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
# Enough rows that the middle of a file lies outside the two sampled ends.
BULK = "j0,1.5,2026-01-01 00:00:00,a.b\n" * 20_000


@pytest.fixture(scope="module")
def db():
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        yield connection


@pytest.fixture
def opened(db, tmp_path):
    def run(content, name="jobs.csv", timezone="UTC"):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(db, path, known_columns=HEADER, timezone=timezone, scratch=tmp_path)

    return run


@pytest.fixture
def read(db, opened):
    def run(*args, **options):
        table = opened(*args, **options)
        cells = [table.text("job_id"), table.number("cru"), table.time("start_time")]
        with read_errors([table]):
            query = f"SELECT {', '.join(cells)}, {table.text('input_objects')} FROM {table.relation}"
            return db.sql(query).fetchall()

    return run


@pytest.fixture
def column(db, opened):
    def run(kind, values, timezone="UTC"):
        table = opened("job_id,v\n" + "".join(f'j,"{value}"\n' for value in values), timezone=timezone)
        with read_errors([table]):
            return [
                v for (v,) in db.sql(f"SELECT {getattr(table, kind)('v')} FROM {table.relation}").fetchall()
            ]

    return run


def dumps(value, **options):
    return json.dumps(value, default=str, **options)


def separated(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"a.b{delimiter}", "a.b,")


FORMS = {
    "clean": CLEAN,
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "pipes": separated("|"),
    "padded": separated(", "),
    "sep line": "sep=;\n" + separated(";"),
    "bom": CLEAN.encode("utf-8-sig"),
    "bom and quoted header": ('"job_id"' + CLEAN[6:]).encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "gbk": CLEAN.encode("gbk"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "titles": "Job history\n\nExported,today\n\n" + CLEAN,
    "titles and crlf": ("\n\nJob history\n\n" + CLEAN).replace("\n", "\r\n"),
    "quoted title": '"Job\nhistory" of 5" disks\n' + CLEAN,
    "empty rows": TOP + "\n,,,\n" + FIRST + "  \n,,,,,,\n" + SECOND + "\n\n",
    "rows of separators": CLEAN + ",,,\n,,,\n",
    "repeated header": TOP + FIRST + "\ufeff" + TOP + SECOND,
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters in data": TOP + (FIRST + SECOND).replace("\n", ",\n"),
    "trailing delimiter in header": CLEAN.replace("\n", ",\n", 1),
    "header in words": "Job ID , CRU,Start-Time,INPUT_OBJECTS\n" + FIRST + SECOND,
    "json lines": "".join(dumps(row) + "\n" for row in OBJECTS),
    "json lines with bom": "\r\n\r\n".join(map(dumps, OBJECTS)).encode("utf-8-sig"),
    "json array": dumps(OBJECTS, indent=2),
    "json lists": dumps([{**OBJECTS[0], "input_objects": ["a.b", "销售.订单明细"]}, OBJECTS[1]]),
    "envelope": dumps({"columns": HEADER, "rows": ROWS, "count": 2}),
    "envelope of objects": dumps({"columns": HEADER, "rows": OBJECTS, "count": 2}, indent=2),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(read, form):
    assert read(FORMS[form]) == ROWS


@pytest.mark.parametrize(
    "name", ["a[1].csv", "*.csv", "it's ?.CSV", "{a,b}.csv", "a\\b[1].csv", "cru=9/a.csv"]
)
def test_a_file_name_is_only_a_name(read, tmp_path, name):
    (tmp_path / "cru=9").mkdir()
    (tmp_path / "a1.csv").write_text(TOP + FIRST * 3, encoding="utf-8")
    assert is_tabular(tmp_path / name)
    assert read(CLEAN, name) == ROWS


def test_gzip(read):
    packed = gzip.compress(CLEAN.encode())
    assert read(packed, "jobs.csv.gz") == ROWS
    with pytest.raises(LineageError, match="cut short"):
        read(packed[:-9], "jobs.csv.gz")


def test_parquet_keeps_types_and_drops_empty_rows(db, read, tmp_path):
    db.execute(f"""COPY (FROM (VALUES
        ('j1', 0.5, TIMESTAMPTZ '2026-01-31 18:00:00+08', ['a.b', '销售.订单明细']), (NULL, NULL, NULL, NULL),
        ('j2', NULL, TIMESTAMPTZ '2026-02-01 11:30:00Z', [])) t("Job ID", cru, start_time, input_objects))
        TO {literal(str(tmp_path / "jobs.parquet"))}""")
    assert read(None, "jobs.parquet", timezone="Asia/Tokyo") == ROWS


def test_parquet_nan_is_refused(db, read, tmp_path):
    db.execute(f"""COPY (FROM (VALUES ('j1', 1, DATE '2026-01-31', 'a'), ('j2', 'nan'::DOUBLE, NULL, 'a'))
        t({", ".join(HEADER)})) TO {literal(str(tmp_path / "jobs.parquet"))}""")
    with pytest.raises(LineageError, match='data row 2, column cru: "nan" is not a number'):
        read(None, "jobs.parquet")


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_workbook_uses_the_sheet_with_the_header(read):
    assert read(workbook(notes=[["cru", "a unit"]], jobs=[["Title"], [], HEADER, *ROWS]), "j.xlsx") == ROWS


@pytest.mark.parametrize("bad", ["n/a", "#DIV/0!"])
def test_workbook_names_the_bad_cell(read, bad):
    with pytest.raises(LineageError, match=f'sheet "jobs", row 4, column cru: "{bad}"'):
        read(workbook(jobs=[[], HEADER, ROWS[0], ["j2", bad]]), "j.xlsx")


def test_a_header_alone_is_an_empty_table(read, opened):
    assert read(TOP) == read(TOP.rstrip()) == read(dumps({"columns": HEADER, "rows": [], "count": 0})) == []
    assert opened(TOP).likely_newest("start_time") is None


def test_the_first_row_is_the_header_when_no_name_is_known(opened):
    assert opened("\nA b;c\n1;2\n").columns == ("a_b", "c")


def test_a_json_key_may_first_appear_late(opened):
    assert opened('{"job_id":"j"}\n' * 80_000 + '{"cru":1}\n').columns in {
        ("job_id", "cru"),
        ("cru", "job_id"),
    }


def test_cz_cli_nulls_and_lone_carriage_returns(read):
    rows = read(TOP + 'j1,,,NULL\nj2,,,"NULL"\nj3,,,""\nj4,,,a\rb\n')
    assert [row[3] for row in rows] == [None, "NULL", None, "a\rb"]


def test_a_cell_of_megabytes(read):
    text = "select 1,\n'x' from t\n" * 200_000
    assert [row[3] for row in read(TOP + f'j1,,,"{text}"\n' + SECOND)] == [text, None]


def test_lines_inside_a_cell_may_look_like_rows(read):
    text = "select a,b,c,d\n" * 100
    assert {row[3] for row in read(TOP + f'j,,,"{text}"\n' * 25_000)} == {text}


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    texts=st.lists(st.text('a ,;|\t"\n\r表\\\0#', min_size=1), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    titles=st.lists(st.sampled_from([[], ["Jobs"], ["a", "b"]]), max_size=3),
)
def test_text_comes_back_unchanged(db, opened, texts, delimiter, line_end, titles):
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=delimiter, lineterminator=line_end)
    writer.writerows([*titles, ["job_id", "input_objects"]])
    writer = csv.writer(saved, delimiter=delimiter, lineterminator=line_end, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(enumerate(texts))
    table = opened(saved.getvalue())
    assert db.sql(f"SELECT {table.text('input_objects')} FROM {table.relation}").fetchall() == [
        (text,) for text in texts
    ]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1.234", " 2 ", "1e-3", "-.5", "", " ", "１２.５"], [1.234, 2, 0.001, -0.5, None, None, 12.5]),
        (
            ["0,5", "1,234", "1.234", "1.234,5", "1 234,5", "1,5E-3"],
            [0.5, 1.234, 1234, 1234.5, 1234.5, 0.0015],
        ),
        (["0.5", "1,234", "1,234,567.5", "1'234.5"], [0.5, 1234, 1234567.5, 1234.5]),
    ],
)
def test_numbers(column, values, expected):
    assert column("number", values) == expected


LOCAL = [
    *["2026-01-31 22:05:00", "2026-01-31T22:05:00.000", " 2026-01-31 22:05 ", "2026/1/31 22:05"],
    *["31/01/2026 22:05", "31.01.2026 22:05:00", "31 Jan 2026 22:05", "31-JAN-2026 10:05 pm"],
    *["January 31, 2026 at 10:05 PM", "2026-01-31 10:05:00 PM", "2026年1月31日 22:05:00", "20260131220500"],
    *["2026年01月31日22时05分00秒", "2026/1/31 下午10:05:00", "46053.920139"],
]
ZONED = [
    *[
        "2026-01-31T14:05:00Z",
        "2026-01-31 22:05:00+08:00",
        "2026-01-31 22:05+08",
        "2026-01-31 09:05:00 -0500",
    ],
    *["2026-01-31 19:35:00.0+0530", "2026-01-31 14:05:00 UTC", "2026-01-31 23:05:00 Asia/Tokyo"],
    *["2026-01-31 22:05:00 GMT+8", "2026-01-31 06:05:00 PST", "Sat, 31 Jan 2026 14:05:00 GMT"],
    *["1769868300", "1769868300000", "1769868300000000"],
]


@pytest.mark.parametrize(("timezone", "ahead"), [("UTC", 0), ("Asia/Shanghai", 8), ("America/New_York", -5)])
def test_times(column, timezone, ahead):
    local = datetime(2026, 1, 31, 22, 5) - timedelta(hours=ahead)
    expected = dict.fromkeys(LOCAL, local) | dict.fromkeys(ZONED, datetime(2026, 1, 31, 14, 5))
    assert dict(zip(expected, column("time", expected, timezone), strict=True)) == expected


def test_times_without_separators(column):
    values = [
        "20261101",
        "2026110101",
        "202611010130",
        "202611010130.0",
        "20261101013000",
        "20261101013000250",
    ]
    clocks = [(0,), (1,), (1, 30), (1, 30), (1, 30), (1, 30, 0, 250_000)]
    expected = [datetime(2026, 11, 1, *clock) - timedelta(hours=8) for clock in clocks]
    assert column("time", values, "Asia/Shanghai") == expected


def test_a_bad_value_is_quoted_whatever_it_holds(column):
    with pytest.raises(LineageError, match=r'line 2, column v: "a\\\\ \\"表\\"\\nb" is not a number'):
        column("number", ['a\\ ""表""\nb'])


def test_the_middle_of_a_big_file_settles_the_decimal_mark(db, opened):
    bulk = "j0;1;7\n" * 100_000
    table = opened("job_id;cru;other\n" + bulk + "j1;12.400;1.234,5\n" + bulk)
    assert db.sql(f"SELECT max({table.number('cru')}) FROM {table.relation}").fetchall() == [(12400,)]


def test_other_values_settle_the_order_of_day_and_month(column):
    assert column("time", ["01/02/2026", "13/02/2026"])[0] == datetime(2026, 2, 1)
    assert column("time", ["1/2/2026 9:05", "1/13/2026 0:00"])[0] == datetime(2026, 1, 2, 9, 5)
    assert column("time", ["1/2/26 12:30 AM", "1/13/26"])[0] == datetime(2026, 1, 2, 0, 30)


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        *[("number", value, "is not a number") for value in ["NaN", "inf", "1e999", "n/a", "1,2,3", "-"]],
        ("number", "1,234", "is ambiguous"),
        ("time", "01/02/2026 10:00", "is ambiguous"),
        *[
            ("time", value, "is not a clear date")
            for value in [
                *["infinity", "2026-02-30 10:00:00", "24/11/26", "2026-01-31 10:00:00 CST", "12", "10:00"],
                *["2026-01-31 25:00", "2026-01-31 10:00:00 Mars/Base"],
            ]
        ],
    ],
)
def test_unreadable_values_name_their_place(column, kind, value, cause):
    with pytest.raises(LineageError, match=f'jobs.csv: line 3, column v: "{value}" {cause}'):
        column(kind, ["", value])


@pytest.mark.parametrize("day", ["1/31/2026", "31/01/2026"])
def test_a_twelve_hour_clock(column, day):
    times = column("time", [f"{day} {clock}" for clock in ("12:00:01 AM", "9:05:00 AM", "12:30:00 PM")])
    assert times == [datetime(2026, 1, 31, *clock) for clock in ((0, 0, 1), (9, 5), (12, 30))]


def test_a_json_text_may_start_with_a_bracket(db, opened):
    table = opened('{"job_id": "[dbo].[a]"}\n{"job_id": ["b", "c"]}\n{"job_id": 12345678901234567890123}\n')
    rows = db.sql(f"SELECT {table.text('job_id')} FROM {table.relation}").fetchall()
    assert rows == [("[dbo].[a]",), ("b,c",), ("12345678901234567890123",)]


def test_a_big_file_may_change_spelling_between_its_ends(read):
    rows = read(TOP + BULK + TOP + ',,,\nj1,"1,234.5",2026-01-31 18:00+08,x\n' + BULK)
    assert len(rows) == 40_001
    assert rows[20_000] == ("j1", 1234.5, datetime(2026, 1, 31, 10), "x")


@pytest.mark.parametrize(("line", "parallel"), [("from a, b", True), ("j9,1,2030-01-01 00:00:00,x", False)])
def test_cells_of_many_lines_are_read_in_parallel_unless_they_pass_for_rows(db, opened, line, parallel):
    cell = f"{line}\n" * (20_000 // len(line)) + "end"
    table = opened(TOP + f'j0,1,2026-01-02 00:00:00,"{cell}"\n' * 2_000)
    assert f"parallel = {parallel}" in table.relation
    query = f"SELECT {table.text('input_objects')}, count(*) FROM {table.relation} GROUP BY ALL"
    assert db.sql(query).fetchall() == [(cell, 2_000)]


def test_a_filter_never_sees_a_repeated_header(db, opened):
    table = opened(CLEAN + CLEAN)
    query = f"SELECT count(*) FROM {table.relation} WHERE {table.time('start_time')} > '2026-02-01'"
    assert db.sql(query).fetchall() == [(2,)]


def test_likely_newest_looks_at_the_ends_and_never_inside_a_cell(opened):
    decoy = "j9,1,2030-01-01 00:00:00,x\n" * 9_000
    table = opened(TOP + BULK + SECOND + BULK + f'j0,1,2026-01-02 00:00:00,"{decoy}"\n' + FIRST)
    assert table.likely_newest("start_time") == datetime(2026, 1, 31, 10)
    assert opened(TOP + SECOND + FIRST).likely_newest("start_time") == datetime(2026, 2, 1, 11, 30)


BROKEN = {
    "empty": ("", "is empty"),
    "blank": ("\ufeff \n\n", "is empty"),
    "code fence": (f"```csv\n{CLEAN}```", "code fence"),
    "binary": (bytes(range(256)) * 4, "not text"),
    "saved text error": ("ERROR AUTH_ERROR: bad login\n", "saved error message.*AUTH_ERROR: bad login"),
    "saved json error": ('{"error":{"code":"JOB_TIMEOUT","message":"slow"}}', "saved error.*JOB_TIMEOUT"),
    "duplicate columns": ("cru,CRU\n1,2\n", '2 columns are named "cru"'),
    "cut row": (CLEAN + "secret,1", "line 4: the row has 2 cell"),
    "cut cell": (CLEAN + 'j3,1,,"secret', "line 4: a quoted cell"),
    "shifted row": (CLEAN + "j3,1,,secret,\n", "line 4: the row has 5 cell"),
    "big cut row": (TOP + BULK * 2 + "secret,1", "row 40002: the row has 2 cell"),
    "big cut cell": (TOP + BULK * 2 + 'j3,1,,"secret', "line 40002: a quoted cell"),
    "big shifted row": (TOP + BULK + "j3,1,,secret,\n" + BULK, "row 20002: the row has 5 cell"),
    "big with a bad byte": ((TOP + BULK * 2 + "j,,,secret").encode() + b"\xff\n" + BULK.encode(), "not text"),
    "truncated envelope": (dumps({"columns": HEADER, "rows": ROWS, "count": 3}), "truncated"),
    "ragged envelope": (dumps({"columns": HEADER, "rows": [["secret"]]}), "row 1 does not match"),
    "cut envelope": ('{"columns": ["secret', "malformed or cut short"),
    "cut json lines": (FORMS["json lines"] + '{"job_id": "secret', "malformed or cut short"),
    "cut json array": (dumps(OBJECTS)[:-1], "malformed or cut short"),
    "json of arrays": ('[["secret"]]', "must be a JSON object"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_broken_files_get_a_short_error_without_the_row(read, fault):
    content, cause = BROKEN[fault]
    with pytest.raises(LineageError, match=f"jobs.csv: .*{cause}") as raised:
        read(content)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (None, "gone.csv", "no such file"),
        ("// note\n[]", "jobs.json", "does not begin with a JSON"),
        (CLEAN, "jobs.parquet", "not of the kind"),
        (CLEAN, "jobs.xlsx", "not an Excel workbook"),
        (workbook(a=[HEADER], b=[HEADER]), "jobs.xlsx", "both hold"),
    ],
    ids=["missing", "json", "parquet", "xlsx", "two sheets"],
)
def test_files_that_cannot_be_opened(opened, content, name, cause):
    with pytest.raises(LineageError, match=cause):
        opened(content, name)


def test_errors_go_to_the_right_table_or_pass_through(db, opened):
    good, bad = opened(CLEAN), opened(TOP + BULK + "j,,,a\r\n" + BULK, "bad.csv")
    with pytest.raises(LineageError, match=r"bad\.csv: .*line end"), read_errors([good, bad]):
        db.sql(f"FROM {good.relation} UNION ALL FROM {bad.relation}").fetchall()
    with pytest.raises(duckdb.InvalidInputException, match="mine"), read_errors([good]):
        db.sql(f"SELECT error('mine') FROM {good.relation}").fetchall()


def test_reading_a_csv_does_not_import_pandas(tmp_path):
    (tmp_path / "jobs.csv").write_text(CLEAN, encoding="utf-8")
    script = """if True:
        import sys, pathlib, duckdb
        from lineage_report.formats import open_table
        here = pathlib.Path(sys.argv[1])
        db = duckdb.connect()
        table = open_table(db, here / "jobs.csv", known_columns=[], timezone="UTC", scratch=here)
        print(table.likely_newest("start_time"), {"pandas", "numpy"} & set(sys.modules))"""
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True
    )
    assert result.stdout == "2026-02-01 11:30:00 set()\n"


def test_quoting_keeps_text_as_text(db):
    text = 'it\'s "x" \\ ; --'
    result = db.sql(f"SELECT {literal(text + chr(0))} AS {identifier(text)}")
    assert (result.columns, result.fetchall()) == ([text], [(text + "\0",)])
