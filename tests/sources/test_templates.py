"""What tests/cases/templates.toml cannot check: lines, descriptions, and that values stay private."""

import pytest

from lineage_report import load
from lineage_report.templating import TemplateFailure
from lineage_report.templating.airflow import render_sql


@pytest.fixture
def export(run, read_csv, tmp_path):
    def exported(files, *args):
        (tmp_path / "in").mkdir()
        for name, text in files.items():
            (tmp_path / "in" / name).write_text(text, encoding="utf-8")
        run("export", str(tmp_path / "in"), *args, "--out", str(tmp_path / "out"))
        return lambda name: read_csv(tmp_path / "out" / f"{name}.csv")

    return exported


def test_a_gap_has_its_line_in_the_file_and_is_reported_once(export):
    text = (
        "{% for n in range(5) %}\nINSERT INTO t{{ n }} (a) SELECT a FROM s;\n{% endfor %}\n"
        "INSERT INTO u SELECT * FROM s {% if is_init() %}WHERE a > 1{% endif %};\n"
        "INSERT INTO v (a) SELECT\n{{ key('a') }} FROM s WHERE a > 0;"
    )
    gaps = export({"a.sql": text})("gaps")
    assert {gap["line"] for gap in gaps} == {"4", "6"}
    assert [gap["line"] for gap in gaps].count("4") == 1


def test_values_stay_out_of_the_report(export):
    text = (
        "SET hivevar:own=hunter3;\n"
        "INSERT INTO b (x) SELECT concat(x, '${key}', '{{ key }}') FROM a\n"
        "WHERE p = ${key} AND q = {{ params.key }} AND r = ${own} AND s = \"${key}\" AND t = '${own}';"
    )
    rows = export({"a.sql": text}, "--var", "key=hunter2", "--keep-literals")
    assert rows("column_lineage")
    assert "hunter" not in str([rows(name) for name in ("column_lineage", "columns", "gaps")])


def test_descriptions_of_dataform_and_sqlmesh(export, tmp_path):
    rows = export(
        {
            "d.sqlx": 'config { type: "view", description: "Daily", columns: {a: "Key"} } SELECT a FROM s',
            "m.sql": "MODEL (name x.m, description 'Monthly', columns (a INT), "
            "column_descriptions (a = 'Month'));\nSELECT a FROM s",
        }
    )
    lineage = load(tmp_path / "in")
    details = lineage._store.db.execute(
        "select table_name, description from resolved.objects where description is not null"
    )
    described = dict(details.fetchall())
    assert (described["d"], described["x.m"]) == ("Daily", "Monthly")
    assert {"Key", "Month"} <= {row["description"] for row in rows("columns")}


def test_settings_that_double_are_refused():
    with pytest.raises(TemplateFailure):
        render_sql("SET a=xx;" + "SET a=${a}${a};" * 60, {})
