"""What is kept from Flink's and Doris's DDL, and what must not be. cases/pipelines.toml checks the edges."""

import pytest

from lineage_report import load

FLINK = """
CREATE TABLE src (id BIGINT COMMENT 'Order key', extra ROW<a INT, b INT>, ts TIMESTAMP(3) METADATA VIRTUAL)
WITH ('connector' = 'kafka', 'topic' = 'orders',
  'properties.sasl.jaas.config' = 'Plain required username="u" password="hunter22";');
CREATE TABLE sink (id BIGINT) WITH ('connector' = 'jdbc', 'table-name' = 'orders', 'password' = 'hunter22',
  'url' = 'jdbc:mysql://u:hunter22@db/shop?password=hunter22');
INSERT INTO sink SELECT n FROM src, LATERAL TABLE(parts(id)) AS t(n);
"""
DORIS = """
CREATE TABLE dws.pay (k1 DATE, total DECIMAL(16, 2) SUM COMMENT 'Amount paid')
ENGINE=OLAP AGGREGATE KEY(k1) DISTRIBUTED BY HASH(k1);
"""


def export(text, run, read_csv, tmp_path):
    (tmp_path / "job.sql").write_text(text)
    run("export", str(tmp_path / "job.sql"), "--keep-literals", "--out", str(tmp_path / "out"))
    return {
        (row["table_name"], row["column_name"]): (row["type"].upper(), row["description"])
        for row in read_csv(tmp_path / "out" / "columns.csv")
    }


def test_flink_types_go_to_the_topic_and_credentials_nowhere(run, read_csv, tmp_path):
    columns = export(FLINK, run, read_csv, tmp_path)
    assert columns["KAFKA.orders", "id"] == ("BIGINT", "Order key")
    assert columns["KAFKA.orders", "extra"][0] == "ROW<A INT, B INT>"
    assert "shop.orders,KAFKA.orders" in (tmp_path / "out" / "table_relation.csv").read_text()
    assert [path for path in (tmp_path / "out").iterdir() if "hunter22" in path.read_text()] == []


def test_doris_keeps_types_and_comments(run, read_csv, tmp_path):
    assert export(DORIS, run, read_csv, tmp_path)["dws.pay", "total"] == ("DECIMAL(16, 2)", "Amount paid")


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_flink_pipeline_may_have_any_line_ends(tmp_path, line_end):
    lines = ["source:", "  type: mysql", "  tables: shop.orders", "sink:", "  type: doris"]
    (tmp_path / "copy.yaml").write_bytes(line_end.join(lines).encode())
    assert load(tmp_path / "copy.yaml").edge_count == 1
