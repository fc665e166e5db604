"""Many files of one layout, such as hourly exports, give the same result as their rows in one file."""

import gzip
import random
from datetime import datetime, timedelta

import duckdb
import pytest

from lineage_report import LineageError, load
from lineage_report.sources import job_history

HEADER = "job_id,start_time,status,cru,input_objects,output_objects"
HOURS = 48


def hourly_rows(seed=1, time_format="%Y-%m-%d %H:%M:%S"):
    rng = random.Random(seed)

    def row(hour, minute):
        start = datetime(2026, 11, 12) + timedelta(hours=hour, minutes=minute)
        objects = f'"a.b.in_{rng.randrange(9)},a.b.表",a.b.out_{rng.randrange(5)}'
        return f"j{hour}-{minute},{start:{time_format}},SUCCEED,{rng.randrange(1, 900) / 100},{objects}"

    return [[row(hour, minute) for minute in range(rng.randrange(1, 60))] for hour in range(HOURS)]


def text_of(rows):
    return "\n".join([HEADER, *rows, ""])


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "hours"
    folder.mkdir()
    for hour, rows in enumerate(hourly_rows()):
        (folder / f"{hour:02}.csv").write_text(text_of(rows), encoding="utf-8")
    return folder


def figures(*sources):
    lineage = load(*sources, days=2)
    columns = ["table_name", "dml_cru", "dml_job_cnt", "last_write"]
    tables = lineage.tables[columns].round({"dml_cru": 9}).astype(str)
    return tables.values.tolist(), lineage.relations.values.tolist()


@pytest.fixture
def expected(tmp_path):
    (tmp_path / "one.csv").write_text(text_of([row for rows in hourly_rows() for row in rows]), "utf-8")
    return figures(tmp_path / "one.csv")


def test_the_files_are_read_as_one_table(folder, expected, monkeypatch):
    tables = []
    job_files = job_history._job_files
    monkeypatch.setattr(
        job_history,
        "_job_files",
        lambda store, table, *more: tables.append(table) or job_files(store, table, *more),
    )
    assert figures(folder) == expected
    assert [len(table.parts) for table in tables] == [HOURS]


def test_untidy_files_among_them_change_nothing(folder, expected):
    changes = {
        3: lambda text: text.replace("\n", "\r\n").encode(),
        9: lambda text: (text + " , , , , , \n\n").encode(),
        17: lambda text: (text + " \n").encode(),
        20: lambda text: text.encode("utf-16"),
        31: lambda text: ("Jobs of one hour\n" + text).encode(),
        40: lambda text: text.replace("\n", "\r\n", 2).replace("\r\n", "\n", 1).encode(),
        41: lambda text: text.rstrip().encode(),
    }
    for hour, change in changes.items():
        path = folder / f"{hour:02}.csv"
        path.write_bytes(change(path.read_text(encoding="utf-8")))
    (folder / "empty.csv").write_text(HEADER + "\n")
    assert figures(folder) == expected


@pytest.mark.parametrize("ending", ["csv.gz", "parquet", "jsonl"])
def test_other_formats(folder, expected, ending):
    with duckdb.connect() as db:
        for path in sorted(folder.iterdir()):
            if ending == "csv.gz":
                path.with_suffix(".csv.gz").write_bytes(gzip.compress(path.read_bytes()))
            else:
                db.execute(f"copy (from '{path}') to '{path.with_suffix('.' + ending)}'")
            path.unlink()
    assert figures(folder) == expected


def test_a_job_in_two_of_the_files_counts_once(folder, expected):
    rows = hourly_rows()
    (folder / "30.csv").write_text(text_of(rows[29] + rows[30] + rows[30][:1]), encoding="utf-8")
    assert figures(folder) == expected


def test_one_file_shows_the_order_of_day_and_month_for_all(folder, expected):
    for hour, rows in enumerate(hourly_rows(time_format="%d/%m/%Y %H:%M")):
        (folder / f"{hour:02}.csv").write_text(text_of(rows), encoding="utf-8")
    assert figures(folder) == expected


def test_files_that_show_different_decimal_marks_each_keep_their_own(tmp_path):
    for name, costs in (("a", ("0,5", "1,250")), ("b", ("0.5", "1.250"))):
        rows = [f"{name}{cost};2026-11-12 01:00:00;SUCCEED;{cost};x;{name}" for cost in costs]
        (tmp_path / f"{name}.csv").write_text("\n".join([HEADER.replace(",", ";"), *rows]))
    costs = load(tmp_path).tables.set_index("table_name")["dml_cru"]
    assert (costs["a"], costs["b"]) == (1.75, 1.75)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("x,2026-11-12 00:00:00,SUCCEED,lots,a,b", r'25.csv: line 2, column cru: "lots" is not a number'),
        ("x,2026-11-12 00:00:00,SUCCEED,-2.50,a,b", r"25.csv: .*column cru: .* is negative"),
        ("x,soon,SUCCEED,1,a,b", r'25.csv: line 2, column start_time: "soon"'),
        ("x,2026-11-12 00:00:00,SUCCEED", r"25.csv: line 2: the row has 3 cell"),
        ("x,2026-11-12 00:00:00,SUCCEED,1,a,b,NULL", r"25.csv: line 2: the row has 7 cell"),
        (f"x,2026-11-12 00:00:00,SUCCEED,1,{'a' * 3000},b", r"25.csv has a list of objects that stops"),
    ],
    ids=["number", "negative", "time", "width", "extra null", "cut"],
)
def test_an_error_names_the_file_that_caused_it(folder, row, message):
    (folder / "25.csv").write_text(text_of([row, *hourly_rows()[25]]), encoding="utf-8")
    with pytest.raises(LineageError, match=message):
        load(folder, days=2)


@pytest.mark.parametrize("copies", [1, 30, 8_000], ids=["tiny", "small", "big"])
def test_a_file_that_is_cut_inside_a_quoted_cell_is_refused(folder, copies):
    path = folder / "25.csv"
    path.write_text(text_of(hourly_rows()[25][:1] * copies * 3) + 'x,2026-11-12 00:00:00,,1,a,"b,', "utf-8")
    for source in (folder, path):
        with pytest.raises(LineageError, match=r"25.csv: line \d+: a quoted cell is not closed"):
            load(source, days=2)


def test_a_negative_cost_with_a_decimal_comma_is_found_in_its_file(tmp_path):
    for name, cost in (("a", "0,5"), ("b", "-1,250")):
        row = f"{name};2026-11-12 01:00:00;SUCCEED;{cost};x;y"
        (tmp_path / f"{name}.csv").write_text(f"{HEADER.replace(',', ';')}\n{row}")
    with pytest.raises(LineageError, match=r"b.csv: .* is negative"):
        load(tmp_path)


def test_names_that_share_duckdbs_hash_stay_apart(history):
    names = [f"db.ods_{a}.order_{b}.events_{c}" for a in range(10) for b in range(10) for c in range(10)]
    assert (
        duckdb.execute("select count(distinct hash(name)) from unnest(?) t(name)", [names]).fetchone()[0]
        < 1000
    )
    tables = load(history([("", name, number) for number, name in enumerate(names)])).tables
    assert tables.set_index("table_name")["dml_cru"].to_dict() == {name: n for n, name in enumerate(names)}
