"""Types, descriptions and letter case from DDL. The expected values are model-labelled."""

import pytest

from lineage_report import load


def read(tmp_path, dialect, *texts, **options):
    for number, text in enumerate(texts):
        (tmp_path / f"s{number}.sql").write_text(text, encoding="utf-8")
    return load(tmp_path, dialect=dialect, **options)


def details(lineage):
    found = {
        row.table_name: row.description for row in lineage.tables.fillna({"description": ""}).itertuples()
    }
    for row in lineage.table_columns.fillna("").itertuples():
        found[f"{row.table_name}.{row.column_name}"] = f"{row.type}|{row.description}"
    return found


CASES = {
    "postgres": (
        """create table t (a int4 not null, b timestamp(3) with time zone default now(), c text[], d int,
             constraint k primary key (a));
           comment on table public.t is 'It''s'; comment on column t.d is 'D'; comment on column t.a is 'x';
           comment on column t.a is null; alter table t rename column d to e;
           alter table t alter column e type numeric(10, 2) using e, alter column a set not null;
           alter table t add column if not exists f double precision; alter table t drop column c;""",
        {"t": "It's", "t.a": "int4|", "t.b": "timestamp(3) with time zone|", "t.e": "numeric(10, 2)|D"}
        | {"t.f": "double precision|"},
    ),
    "mysql": (
        """create table t (`key` bigint(20) unsigned comment 'K', s enum('secret','b') comment 'S', c int,
             key i (c)) engine=InnoDB comment='T';
           alter table t modify s enum('secret') not null, change c d char(2) comment 'D';""",
        {"t": "T", "t.key": "bigint(20) unsigned|K", "t.s": "enum(?)|", "t.d": "char(2)|D"},
    ),
    "hive": (
        """use dw; create external table t (m map<string,array<int>> comment '映射',
           s struct<x:int comment 'x'>)
           comment '表' partitioned by (dt string comment '日期') stored as orc;
           alter table t add columns (n int comment 'N');
           create view v (k comment 'K') comment 'V' as select n from t;""",
        {"dw.t": "表", "dw.t.m": "map<string,array<int>>|映射", "dw.t.s": "struct<x:int>|"}
        | {"dw.t.dt": "string|日期", "dw.t.n": "int|N", "dw.v": "V", "dw.v.k": "|K"},
    ),
    "bigquery": (
        """create table `p-1.d.t` (a array<struct<x int64, y string>> options(description="A"), b date)
           options(description='T'); alter table p-1.d.t alter column b set options(description='B');""",
        {"p-1.d.t": "T", "p-1.d.t.a": "array<struct<x int64, y string>>|A", "p-1.d.t.b": "date|B"},
    ),
    "tsql": (
        """create table [dbo].[T] ([A] [nvarchar](max) null, B int identity(1,1), C as B + 1)
           alter table dbo.T add D money, E bit
           exec sys.sp_addextendedproperty @name=N'MS_Description', @value=N'Text', @level0type=N'SCHEMA',
             @level0name=N'dbo', @level1type=N'TABLE', @level1name=N'T',
             @level2type=N'COLUMN', @level2name=N'A'
           exec sp_addextendedproperty 'MS_Description', 'Table', 'SCHEMA', dbo, 'TABLE', T""",
        {"dbo.t": "Table", "dbo.t.a": "nvarchar(max)|Text", "dbo.t.b": "int|", "dbo.t.c": "|"}
        | {"dbo.t.d": "money|", "dbo.t.e": "bit|"},
    ),
    "oracle": (
        """create table t (a varchar2(10 char), b number); alter table t modify (b number(5) not null);
           comment on column t.a is 'A';""",
        {"t": "", "t.a": "varchar2(10 char)|A", "t.b": "number(5)|"},
    ),
    "snowflake": (
        "create or replace table t (a variant comment 'A') comment = 'x'; alter table t set comment = 'T';",
        {"t": "T", "t.a": "variant|A"},
    ),
    "clickhouse": (
        """create table t (a Nullable(String), b Enum8('x' = 1)) engine = Memory comment 'T';
           alter table t comment column a 'A';""",
        {"t": "T", "t.a": "Nullable(String)|A", "t.b": "Enum8(? = ?)|"},
    ),
}


@pytest.mark.parametrize("dialect", CASES)
def test_types_and_descriptions(tmp_path, dialect):
    text, expected = CASES[dialect]
    assert details(read(tmp_path, dialect, text)) == expected


def test_a_comment_in_another_file_applies_and_is_scrubbed(tmp_path):
    comment = "comment on column t.a is 'From postgres://ann:hunter2@db/x'"
    lineage = read(tmp_path, "postgres", comment, "create table t (a int)")
    assert details(lineage)["t.a"].startswith("int|From postgres://")
    assert "hunter2" not in lineage.to_html()


def test_a_live_catalog_wins(tmp_path, postgres):
    postgres.execute("create database described")
    postgres.execute("create table t (a int8, b int); comment on column t.a is 'Live'", "described")
    ddl = "create table public.t (a text, b text); comment on column t.a is 'Z'; comment on column t.b is 'B'"
    (tmp_path / "t.sql").write_text(ddl)
    found = details(load(tmp_path / "t.sql", postgres.url("described"), dialect="postgres"))
    assert found["described.public.t.a"].lower() == "bigint|live"
    assert found["described.public.t.b"].lower() == "integer|b"


def test_names_keep_their_case_and_case_is_no_change(tmp_path):
    texts = (
        "insert into DBO.FACTSALES (ORDERID) select orderID from Stage.Orders",
        "create table dbo.FactSales (OrderID int)",
        "create view dbo.Everything as select * from dbo.factsales",
        "select OrderId from Stage.Orders; select OrderId from stage.ORDERS",
    )
    lineage = read(tmp_path, "tsql", *texts)
    page = lineage.write_html(tmp_path / "report.html")
    for one in (lineage, load(page)):
        assert list(one.tables.table_name) == ["dbo.everything", "dbo.factsales", "stage.orders"]
        assert list(one.tables.display_name) == ["dbo.Everything", "dbo.FactSales", "Stage.Orders"]
        assert list(one.table_columns.display_name) == ["OrderID", "OrderID", "OrderId"]
    page.unlink()
    assert list(lineage.impact("DBO.FactSales").table_name) == ["dbo.everything"]
    assert not read(tmp_path, "tsql", *map(str.lower, texts)).compare(lineage).structure_differs
