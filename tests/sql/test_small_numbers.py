"""Which numbers stay in redacted SQL."""

import csv
import re

import pytest

from lineage_report import load
from lineage_report.archive.masking import storable
from lineage_report.sql.dialects import dialect_names
from lineage_report.sql.redact import redact

# The numbers in «» must be hidden, and all others must stay.
CASES = [
    "cents / 100 + a * 100.0 - b / 1e6 + c * 1000000 + 0.01 * d + e * -1",
    "a * «365» + b * «1.5» + c * «101» + d * «2000» + e * .«5»",
    "round(a, 2), coalesce(a, -1), substring(a from 1 for 3), a * (7), a * cast(7 as float), 100::float * a",
    "cast(a as decimal(18, 2)), cast(b as varchar(«255»)), d + interval 7 day, d - interval '7' day",
    "select «5», -«5», («5»), cast(«5» as int), a + 1 from t group by «1», «2» order by «1» limit «10»",
    "select top «10» * from t",
    "a = «5» or a > -«5» or a = cast(«5» as int) or a < b + «5» or abs(a - «5») >= round(b, «2»)",
    "a between «1» + b and «2» * c, a is distinct from b + «1», a like f(«1»), a + 1",
    "a in («1», f(«2»), «3» + «4»), («1» + a, «2»), array(«1», a * «2»), decode(a, «1», «2»)",
    "a = (select max(b) + «1» from t), a = case when b then c + «1» end",
    "case a + «1» when «2» + b then c * 100 else «0» end, if(a > «5», b / 10, 0)",
    "insert into t (a, b) values («1» + «2», f(«3»)), (cast(«4» as decimal(«9», «2»)), -«5»); select a + 1",
    "update t set a = a * 10, b = «5», c = d = e + «1» where f(g, «5») and d > now() - interval «7» day",
    "call p(«42»)",
    "select aes_encrypt(a, «42»), b * «2» from t",
    "select a * «42» as password",
    "select token_count / 100 from t",
]


@pytest.mark.parametrize("case", CASES)
def test_every_dialect_keeps_the_same_numbers(case):
    for dialect in (None, *dialect_names()):
        assert redact(re.sub("[«»]", "", case), dialect) == re.sub("«.*?»", "?", case), dialect


def expressions(lineage):
    return set(lineage.columns["expression"].str.lower()) - {""}


def test_an_expression_hides_what_its_statement_hides(tmp_path):
    (tmp_path / "a.sql").write_text("""
        create table a as select x * 42 as y, 'hunter2' as password from s;
        create table b as select x / 100 as y from s;
        merge into c using s on c.id = s.id when not matched then insert (y) values (s.x + 43);
    """)
    found = expressions(load(tmp_path, dialect="postgres"))
    assert {"x * ?", "x / 100", "s.x + ?"} <= found


@pytest.mark.parametrize("is_older_file", [False, True])
def test_a_history_file_never_shows_a_placeholder(tmp_path, monkeypatch, is_older_file):
    if is_older_file:
        monkeypatch.setattr("lineage_report.archive.masking.holds_credential", lambda *_: True)
    sql = "insert into db.s.b select x * 365 as p, x + 1 as q, x / 100 as r from db.s.a"
    with (tmp_path / "jobs.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["input_objects", "output_objects", "cru", "start_time", "job_text"])
        writer.writerows(["db.s.a", "db.s.b", 1, f"2026-03-04 {hour:02}:30:00", sql] for hour in range(24))
    expected = {"x * ?", "x + ?", "x / ?"} if is_older_file else {"x * ?", "x + 1", "x / 100"}
    history = tmp_path / "history.duckdb"
    assert expressions(load(tmp_path / "jobs.csv", history=history, days=1)) == expected
    assert expressions(load(history=history, days=1, keep_literals=True)) == expected


def test_a_history_file_stores_no_number_beside_a_credential():
    assert "42" not in storable("select a * 42, 'hunter2' as password from t", "spark")
