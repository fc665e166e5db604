import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest

from lineage_report.errors import LineageError, UsageError
from lineage_report.sqlquerylineage.events import parse_events
from lineage_report.sqlquerylineage.server import Server, sql_server

PROCEDURE = """
CREATE PROCEDURE etl.load @day date AS
SET NOCOUNT ON
DECLARE @rate money
SET @rate = (SELECT rate FROM fx)
IF EXISTS (SELECT 1 FROM stock) PRINT 'é'
SELECT s.sku, CASE WHEN s.kind = 1 THEN s.units * @rate END AS worth INTO #worth FROM stock s
INSERT report.worth (item, amount) SELECT * FROM #worth
UPDATE w SET amount = p.price FROM report.worth w JOIN Shop..prices p ON p.sku = w.item
DELETE FROM stock WHERE units = 0
EXEC etl.notify @day
MERGE totals t USING stock s ON s.sku = t.sku
WHEN MATCHED THEN UPDATE SET units = s.units
WHEN NOT MATCHED THEN INSERT (sku, units) VALUES (s.sku, s.spare);
SELECT COUNT(*) AS n FROM totals
GO
CREATE VIEW v AS SELECT sku FROM totals
"""


def origins(column):
    return sorted(f"{one['tableAlias']['tableName']}.{one['name']}" for one in column["sourceColumns"])


def outline(events):
    return [
        (
            event["Type"],
            event["Target"] and event["Target"]["tableName"],
            {column["alias"]: origins(column) for column in event["Columns"]},
        )
        for event in events
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_procedure(run, encoding):
    Path("p.sql").write_text(PROCEDURE, encoding=encoding, newline="\r\n")
    result = run("parse", "--filepath=p.sql", "-c", "-o", "out.json")
    assert (result.stdout, result.stderr) == ("", "")
    assert outline(json.loads(Path("out.json").read_text())["ProcedureEvents"]) == [
        (1, "#worth", {"sku": [], "worth": ["fx.rate", "stock.kind", "stock.units"]}),
        (2, "worth", {"item": ["#worth.sku"], "amount": ["#worth.worth"]}),
        (3, "worth", {"amount": ["prices.price"]}),
        (4, "notify", {}),
        (5, "totals", {"units": ["stock.spare", "stock.units"], "sku": ["stock.sku"]}),
        (0, None, {"n": []}),
        (0, "v", {"sku": []}),
    ]


def test_a_cte_nests():
    (event,), _ = parse_events("WITH c AS (SELECT S.Id AS k FROM Stock S) SELECT c.k AS n FROM c", "Shop")
    table = {"alias": "s", "tableName": "stock", "schemaName": "dbo", "databaseName": "shop"}
    inner = {"name": "id", "alias": "k", "tableAlias": table, "logic": None, "sourceColumns": []}
    outer = {"name": "k", "alias": "n", "tableAlias": None, "logic": None, "upstreamReferenceAlias": "c"}
    assert event["Columns"] == [outer | {"sourceColumns": [inner | {"upstreamReferenceAlias": "s"}]}]


def test_doubling_ctes_need_compress(monkeypatch):
    monkeypatch.setattr("lineage_report.sqlquerylineage.columns.MAX_ENTRIES", 5000)
    ctes = "".join(f", c{n + 1} AS (SELECT a + b AS a, a - b AS b FROM c{n})" for n in range(40))
    text = f"WITH c0 AS (SELECT a, b FROM t){ctes} SELECT a FROM c40"
    assert outline(parse_events(text, compress=True).events) == [(0, None, {"a": ["t.a", "t.b"]})]
    with pytest.raises(LineageError, match="--compress"):
        parse_events(text)


def test_gaps_and_bad_files(run):
    Path("p.sql").write_text("SELECT a FROM t;\nSELECT b FROM t JOIN u ON t.a = u.a")
    result = run("parse", "-f", "p.sql")
    assert len(json.loads(result.stdout)["ProcedureEvents"]) == 2
    assert result.stderr.startswith("p.sql:2: ")
    assert "one of the sources" in run("parse", "-f", "p.sql", "-o", "p.sql", status=2).stderr
    assert "missing.sql" in run("parse", "-f", "missing.sql", status=1).stderr


@pytest.mark.parametrize("text", ["PRINT 1", "SELECT a + 1 AS é FROM t; INSERT u (b) SELECT 'x\ny' FROM t"])
def test_the_document_is_indented_json(run, text):
    Path("p.sql").write_text(text, encoding="utf-8")
    expected = json.dumps({"ProcedureEvents": parse_events(text).events}, indent=2) + "\n"
    assert run("parse", "-f", "p.sql").stdout == expected


def server_at(postgres):
    return closing(Server(lambda database: psycopg.connect(postgres.url(database)), postgres.password))


def test_the_server_resolves_columns(postgres):
    postgres.execute('CREATE SCHEMA parse; CREATE TABLE parse."It\'s" (k int, "B" int)')
    postgres.execute("CREATE TABLE parse.u (k int, c int); CREATE TABLE parse.goal (x int, y int)")
    text = "INSERT goal SELECT b, c FROM [it's] t JOIN u ON t.k = u.k; SELECT * FROM u"
    with server_at(postgres) as server:
        events, gaps = parse_events(text, "postgres", "parse", server=server)
    assert gaps == []
    assert outline(events) == [(2, "goal", {"x": ["it's.b"], "y": ["u.c"]}), (0, None, {"k": [], "c": []})]


def test_a_refused_login_matters_only_when_needed_and_shows_no_password(postgres):
    with server_at(replace(postgres, user="hunter", password="hunter")) as server:
        assert parse_events("SELECT a FROM t", server=server).gaps == []
        with pytest.raises(LineageError, match="SOURCE_PASS") as error:
            parse_events("SELECT * FROM t", server=server)
    assert "hunter" not in str(error.value)


def test_the_environment_names_a_whole_server_or_none():
    assert sql_server({}) is None
    with pytest.raises(UsageError, match="SOURCE_PORT, SOURCE_PASS"):
        sql_server({"SOURCE_HOST": "127.0.0.1", "SOURCE_USER": "u"})


@pytest.mark.parametrize("target", ["t", "#t", "@t"])
def test_an_insert_of_dynamic_sql_is_an_event_and_a_gap(target):
    events, gaps = parse_events(f"INSERT {target} EXEC(@sql)")
    assert outline(events) == [(2, target, {})]
    assert [reason[:11] for _, reason in gaps] == ["Dynamic SQL"]
