"""An Oracle package's variables are never taken for constants or columns, in whichever file they are."""

import pytest

from lineage_report.sql.analyze import analyze_scripts
from lineage_report.sql.result import Script

SPECIFICATIONS = """
CREATE PACKAGE other AS vat CONSTANT NUMBER := 2; rate NUMBER; loaded CONSTANT NUMBER := load_rate(); END;
/
CREATE PACKAGE p AS shared NUMBER; factor CONSTANT NUMBER := 2; END;
/
CREATE FUNCTION latest RETURN NUMBER IS v NUMBER; BEGIN SELECT z INTO v FROM rates; RETURN v; END;
/
"""
BODY = """
CREATE PACKAGE BODY p AS
  PROCEDURE fill IS BEGIN SELECT z INTO shared FROM rates; END;
  PROCEDURE run IS v NUMBER; BEGIN {}; END;
END;
/
"""


@pytest.mark.parametrize(
    "statements",
    [
        "INSERT INTO t (x) SELECT s.a * {} FROM s",
        "SELECT a INTO v FROM s; v := v * {}; INSERT INTO t (x) VALUES (v)",
    ],
)
@pytest.mark.parametrize(
    ("name", "gap"),
    [
        ("other.vat", None),
        ("factor", None),
        ("p.factor", None),
        ("run.v", None),
        ("dbms_random.value", None),
        ("other.rate", "other.rate is not a column or a known constant"),
        ("other.loaded", "other.loaded is not a column or a known constant"),
        ("missing.rate", "missing.rate is not a column or a known constant"),
        ("shared", "The package variable shared gets its value in another routine"),
        ("p.shared", "The package variable shared gets its value in another routine"),
    ],
)
def test_a_variable_is_a_gap_unless_it_is_constant(statements, name, gap):
    result = analyze(statements.format(name))
    assert {edge.ends for edge in result.column_edges} == {("s", "a", "t", "x")}
    assert [one.reason.partition(",")[0] for one in result.gaps] == ([gap] if gap else [])


def test_a_function_without_parentheses_is_followed():
    result = analyze("INSERT INTO t (x, y) VALUES (latest, undeclared)")
    assert {edge.ends for edge in result.column_edges} == {("rates", "z", "t", "x")}
    assert [one.reason.split()[0] for one in result.gaps] == ["undeclared"]


def test_filling_a_variable_of_another_package_is_a_gap():
    result = analyze("SELECT a INTO other.rate FROM s; INSERT INTO t (x) VALUES (other.rate)")
    assert {edge.ends for edge in result.column_edges} == {("s", "a", "t", "x")}
    assert [one.reason for one in result.gaps] == [
        "The package variable other.rate is not followed into other routines"
    ]


def analyze(statements):
    return analyze_scripts(
        [Script(text, dialect="oracle") for text in (BODY.format(statements), SPECIFICATIONS)]
    )
