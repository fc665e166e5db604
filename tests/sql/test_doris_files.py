"""Doris's queries share much of Spark's syntax, so they follow the DDL beside them."""

from lineage_report import load


def test_queries_follow_the_ddl_and_its_tables_are_no_short_names(tmp_path):
    ddl = "CREATE TABLE dw.a (id INT) ENGINE=OLAP DUPLICATE KEY(id) DISTRIBUTED BY HASH(id);"
    (tmp_path / "ddl.sql").write_text(ddl)
    for name in "abc":
        query = f"INSERT OVERWRITE TABLE dw.{name} SELECT collect_set(id) FROM lake.dw.{name};"
        (tmp_path / f"{name}.sql").write_text(query)
    notes = " ".join(load(str(tmp_path)).about["notes"])
    assert "starrocks" in notes
    assert "spark" not in notes
    assert "short table name" not in notes
