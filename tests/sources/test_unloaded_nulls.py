import duckdb
import pytest

from lineage_report.formats import open_table


@pytest.mark.parametrize("rows", [1, 40_000])
@pytest.mark.parametrize("delimiter", [",", "\t"])
@pytest.mark.parametrize("marker", [r"\N", r"\\N", r'"\N"', r'"\\N"'])
def test_an_unloaded_null_is_an_empty_cell(tmp_path, marker, delimiter, rows):
    lines = [("id", "name", "cost", "time"), *[("1", r"a\N", "1.5", "2026-01-01 00:00:00")] * rows]
    lines.insert(len(lines) // 2 + 1, ("2", marker, marker, marker))
    path = tmp_path / "unloaded.csv"
    path.write_text("".join(delimiter.join(line) + "\n" for line in lines))
    db = duckdb.connect()
    table = open_table(db, path, known_columns={"id", "name"}, timezone="UTC", scratch=tmp_path)
    values = (table.text("id"), table.text("name"), table.number("cost"), table.time("time") + "::date::text")
    found = db.sql(f"select distinct {', '.join(values)} from {table.relation} order by 1").fetchall()
    assert found == [("1", r"a\N", 1.5, "2026-01-01"), ("2", None, None, None)]
