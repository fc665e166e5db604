from pathlib import Path

import pytest

from lineage_report import load

NAMES = ["hr.tmp", "prod.hr.salaries", "prod.sales.orders", "prod.shr.x", "sales.hr"]


@pytest.fixture(autouse=True)
def script(own_folder):
    Path("a.sql").write_text("".join(f"create table {name} (a int);" for name in NAMES))


def left_out(**options):
    return sorted(set(NAMES) - set(load("a.sql", **options).tables.table_name))


@pytest.mark.parametrize(
    ("exclude", "expected"),
    [
        ("hr.*", ["hr.tmp", "prod.hr.salaries"]),
        ("prod.hr.*", ["hr.tmp", "prod.hr.salaries"]),
        ("*.hr.*", ["hr.tmp", "prod.hr.salaries"]),
        ("prod.*.*", ["prod.hr.salaries", "prod.sales.orders", "prod.shr.x"]),
        ("hr", ["sales.hr"]),
    ],
)
def test_an_exclusion_takes_every_table_that_it_could_mean(exclude, expected):
    assert left_out(exclude=exclude) == expected


def test_a_flag_adds_to_the_configs_exclusions():
    Path("lineage-report.toml").write_text('exclude = ["salaries"]')
    assert left_out(exclude="orders") == ["prod.hr.salaries", "prod.sales.orders"]


def test_a_path_is_excluded_by_the_name_that_the_sql_gives_it():
    Path("b.sql").write_text("copy t from 'hdfs://nn/user/bob/x'")
    assert list(load("b.sql", dialect="postgres", exclude="hdfs://nn/user/bob/*").tables.table_name) == ["t"]


def test_an_exclusion_that_matches_nothing_is_noted_in_the_terminal_alone(run):
    said = run("build", "a.sql", "--exclude", "hr.*,layoffs.*", "-o", "page.html").stderr
    assert "'layoffs.*' matches no table" in said
    assert "hr.*" not in said
    assert "layoffs" not in Path("page.html").read_text(encoding="utf-8")


def test_only_the_statement_that_reads_a_left_out_table_loses_its_steps():
    Path("b.sql").write_text("""
        insert into mart.t with c as (select o.a * s.a as b from prod.sales.orders o, prod.hr.salaries s)
        select -b as x from c;
        insert into mart.t with c as (select a * a as b from prod.sales.orders) select -b as x from c;
    """)
    rows = load("a.sql", "b.sql", dialect="postgres", exclude="salaries").explain("mart.t.x")
    withheld = rows[rows.withheld == "not selected"]
    assert len(withheld) == 1
    assert withheld[["expression", "step_name", "step_expression"]].isna().all(axis=None)
    assert rows[rows.withheld.isna()].step_expression.tolist() == ["a * a", "-b"]
