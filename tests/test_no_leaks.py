"""Plants a marker in the text fields of each source, and searches every output for it, unpacked."""

import base64
import gzip
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from lineage_report import load
from lineage_report.pseudonyms import public_text
from lineage_report.scrub import scrub

MARKER = "Zq7marker"
# Each form in which free text may hold a credential or a user.
PRIVATE = [
    f"postgres://{MARKER}:{MARKER}@db/shop",
    f"mysql://etl:a/{MARKER}@b@db:3306/shop",
    f"https://{MARKER}@example.com/repo.git",
    f"https://b.example.com/f?X-Amz-Credential={MARKER}&X-Amz-Signature={MARKER}",
    f"https://a.example.com/f?sv={MARKER}&sig={MARKER}",
    f"https://example.com/d?id=7&api_key={MARKER}#access_token={MARKER}",
    f"jdbc:sqlserver://db;password={MARKER};encrypt=true",
    f"password: {MARKER}",
    f"**Password**: `{MARKER}`",
    f"the password is {MARKER}.",
    f"log in with password {MARKER}",
    f"密码：{MARKER}",
    f'{{"client_secret": "a {MARKER}"}}',
    f"Authorization: Bearer {MARKER}",
    f"curl -s -u etl:{MARKER} https://example.com",
    f"mysql -uroot -p{MARKER}",
    f"wget --password {MARKER}",
    f"sqlplus etl/{MARKER}@prod",
    f"ghp_{MARKER}0123456789",
    f"hdfs://nn/user/{MARKER}/x",
    f"/Workspace/Users/{MARKER}@example.com/x",
    f"C:\\Users\\{MARKER}\\x",
    f"/home/{MARKER}/x",
]
PROSE = "\n".join(PRIVATE)
PATH = f"hdfs://nn/user/{MARKER}/x"
QUOTED = PROSE.replace("\\", "/")
QUERY = f"select x || '{QUOTED}' as x from s.a where y = 'password={MARKER}' /* {QUOTED} */"
SQL = f"insert into s.b {QUERY}"
JOB_COLUMNS = ["job_id", "job_creator", "job_type", "job_text", "start_time", "status", "cru"]
JOB_COLUMNS += ["input_objects", "output_objects"]


def unpacked(path):
    if path.suffix == ".duckdb":
        with duckdb.connect(path, read_only=True) as db:
            return str(
                [db.execute(f"from {name}").fetchall() for (name,) in db.execute("show tables").fetchall()]
            )
    text = path.read_text(encoding="utf-8")
    parts = re.findall(r'data-part="\w+">(H4sI[^<]*)<', text)
    return text + "".join(gzip.decompress(base64.b64decode(part)).decode() for part in parts)


def outputs(*sources, **options):
    lineage = load(*sources, **options)
    files = [
        lineage.write_html("out.html"),
        *lineage.export("out", openlineage=True),
        *Path().glob("*.duckdb"),
    ]
    frames = (lineage.tables, lineage.relations, lineage.columns, lineage.gaps)
    assert lineage.edge_count
    return "\n".join([*map(unpacked, files), *(frame.to_csv() for frame in frames), str(lineage.about)])


def leaks(text):
    return re.findall(f"(?i).{{0,40}}{MARKER}", text)


def write(name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return name


def job_history(history):
    job = {"job_id": PRIVATE[0], "job_creator": MARKER, "job_type": PROSE, "job_text": SQL}
    times = [{"start_time": f"2026-12-0{day} 00:00:00"} for day in "123"]
    jobs = [
        (f"s.a,{PATH}", "s.b", 1, job | time | {"job_id": f"{PRIVATE[0]}{n}"}) for n, time in enumerate(times)
    ]
    return history(jobs, columns=JOB_COLUMNS)


def dbt_project(_):
    column = {"x": {"name": "x", "description": PROSE}}
    common = {"schema": "s", "description": PROSE, "columns": column, "meta": {"note": PROSE}}
    model = {"resource_type": "model", "name": "b", "original_file_path": f"/home/{MARKER}/b.sql"}
    model |= {"compiled_code": QUERY, "depends_on": {"nodes": ["source.p.s.a"]}}
    exposures = {
        f"exposure.p.e{n}": {"resource_type": "exposure", "name": f"e{n}", "url": url, "description": PROSE}
        | {"owner": {"name": MARKER}, "depends_on": {"nodes": ["model.p.b"]}}
        for n, url in enumerate(PRIVATE)
    }
    schema = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    manifest = {
        "metadata": {"dbt_schema_version": schema, "adapter_type": "postgres", "project_name": "p"},
        "nodes": {"model.p.b": common | model},
        "sources": {"source.p.s.a": common | {"resource_type": "source", "name": "a", "identifier": "a"}},
        "exposures": exposures,
    }
    return write("manifest.json", manifest)


def openlineage_events(_):
    step = {"type": "DIRECT", "description": f"concat(x, 'password={MARKER}')"}
    source = {"namespace": "hdfs://nn", "name": f"/user/{MARKER}/x"}
    facets = {
        "documentation": {"description": PROSE},
        "schema": {"fields": [{"name": "x", "type": "text", "description": PROSE}]},
        "columnLineage": {
            "fields": {"x": {"inputFields": [source | {"field": "x", "transformations": [step]}]}}
        },
    }
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2026-12-01T00:00:00Z",
        "producer": PRIVATE[2],
        "run": {"runId": "1"},
        "job": {
            "namespace": PRIVATE[0],
            "name": f"load {PRIVATE[0]} {PATH}",
            "facets": {"sql": {"query": SQL}},
        },
        "inputs": [source, {"namespace": "file", "name": f"/home/{MARKER}/x"}],
        "outputs": [{"namespace": PRIVATE[0], "name": "s.b", "facets": facets}],
    }
    return write("events.jsonl", event)


def sqlite_database(_):
    with closing(sqlite3.connect("shop.sqlite")) as db:
        db.executescript(
            f"create table a (x default '{QUOTED}', y); create view b as {QUERY.replace('s.a', 'a')}"
        )
    return "sqlite:///shop.sqlite"


SOURCES = [
    job_history,
    dbt_project,
    openlineage_events,
    sqlite_database,
    lambda _: write(
        "etl.sql", f"{SQL};\ncopy s.a from '{PATH}';\ncopy s.a from '{PRIVATE[3]}';\nselect from ( '{QUOTED}'"
    ),
    lambda _: write("etl.sh", f'curl -u etl:{MARKER} x\npsql {PRIVATE[0]} <<"END"\n{SQL}\nEND\n'),
    lambda _: write("table_relation.csv", f"table_name,upstream\ns.b,{PATH}\ns.b,{PRIVATE[3]}\n"),
    lambda _: write(
        "postgresql.log",
        f"2026-12-01 00:00:00.000 UTC [7] {MARKER}@shop LOG:  statement: {' '.join(SQL.split())}\n",
    ),
]


@pytest.mark.parametrize("keep_literals", [False, True])
@pytest.mark.parametrize("source", SOURCES)
def test_no_source_leaks(history, source, keep_literals):
    assert leaks(outputs(source(history), keep_literals=keep_literals)) == []


@pytest.mark.parametrize("keep_literals", [False, True])
def test_the_history_file_does_not_leak(history, keep_literals):
    assert leaks(outputs(job_history(history), history="kept.duckdb", keep_literals=keep_literals)) == []


def test_the_terminal_and_a_published_site_do_not_leak(history, run):
    sources = [dbt_project(history), job_history(history)]
    results = [
        run("publish", *sources, "--to", "site", "--name", "n"),
        run("impact", "s.b", *sources, "--upstream"),
    ]
    assert "hdfs://nn/user/~" in results[1].stdout
    files = [path for folder in ("site", "log") for path in Path(folder).rglob("*") if path.is_file()]
    assert leaks("".join([*map(unpacked, files), *(each.stdout + each.stderr for each in results)])) == []


def test_a_report_with_users_does_not_hand_them_on(history):
    jobs = history([(f"{PATH},hdfs://nn/user/zzz/x", "s.b", 1), ("s.b", "hdfs://nn/user/zzz/y", 2)])
    assert leaks(unpacked(load(jobs, with_users=True).write_html("old.html")))
    assert leaks(outputs("old.html")) == []
    new = load(jobs)
    assert load("old.html").tables.dml_share.tolist() == new.tables.dml_share.tolist()
    assert not new.compare("old.html").structure_differs


@pytest.mark.parametrize("folder", ["hdfs://nn/user", "/home", "dbfs:/Users", "s3://b/home"])
def test_two_users_paths_stay_apart(folder):
    write("a.sql", f"copy s.a from '{folder}/ann/x'; copy s.b from '{folder}/bob/x'")
    upstreams = set(load("a.sql", dialect="postgres").relations.upstream)
    assert len(upstreams) == 2
    assert not re.search("ann|bob", str(upstreams))


@pytest.mark.parametrize("text", PRIVATE)
def test_each_form_is_scrubbed_once_and_for_all(text):
    assert leaks(scrub(text)) == []
    assert scrub(scrub(text)) == scrub(text)


@pytest.mark.parametrize(
    "text",
    [
        "The password is hashed with bcrypt. Token: the session's id. Basic information on a user.",
        "password authentication failed (using password: YES)",
        "https://example.com:8443/d?id=7&tab=sales#top, or write to ann@example.com",
        "hdfs://nn/user/hive/warehouse/t and s3://lake/users/2026/part-0 and models/users/daily.sql",
        "abfss://raw@lake.dfs.core.windows.net/orders",
        "sk_customer_address_id joins to the dimension",
    ],
)
def test_harmless_text_stays(text):
    assert scrub(text) == text


PIVOTED = "(select a, b, c from s) x pivot (sum(a) for b in ({0}))  p"


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("tsql", 'insert into t (a, b) select a, "{0}" from s where n = "{0}"'),
        ("tsql", 'set quoted_identifier off; update t set a = s.a + "{0}" from s where b in ("{0}", "x")'),
        ("tsql", 'insert into t (a) select a from s; select "{0}", a from s where b = "{0}"'),
        ("tsql", f"insert into t (a) select a from s; select c, [{{0}}] from {PIVOTED.format('[{0}]')}"),
        ("tsql", "insert into t (a) select a from s; insert into t exec p {0}, @a = [{0} x], 1, {0}"),
        ("tsql", f"insert into t (c, x) select c, [{{0}}] + 1 from {PIVOTED.format('[{0}]')}"),
        ("spark", "insert into t (c, x) select c, {0} + 1 from s pivot (sum(a) for b in ('{0}'))"),
        ("snowflake", "insert into t (x) select \"'{0}'\" + 1 from s pivot (sum(a) for b in ('{0}'))"),
        ("snowflake", 'create table t as select v:{0}.{0}::string as a, v:"{0}"[0].{0} as b from s'),
        ("databricks", "create table t as select v:{0} as a, named_struct('{0}', a).{0} as b from s"),
        ("duckdb", "create table t as select {{{0}: a}} as a, struct_pack({0} := a) as b from s"),
        ("bigquery", "create table t as select struct(cast(a as string) as {0}) as a from s"),
    ],
)
def test_values_that_look_like_names_do_not_leak(dialect, sql):
    assert leaks(outputs(write("a.sql", sql.format(MARKER)), dialect=dialect)) == []


@pytest.mark.parametrize(
    "sql",
    [
        f"insert into s.b (x) select named_struct('{MARKER}', x) from s.a",
        f"insert into s.b (k, x) select * from s.a pivot (sum(x) for y in ('{MARKER}'))",
    ],
)
def test_the_history_file_keeps_no_key_or_value_that_names_no_column(history, sql):
    jobs = [("s.a", "s.b", 1, {"job_text": sql, "start_time": f"2026-12-0{day} 00:00:00"}) for day in "123"]
    assert leaks(outputs(history(jobs, columns=JOB_COLUMNS), history="kept.duckdb")) == []


def test_the_history_file_keeps_the_column_lineage_of_a_path_in_a_home_folder(history):
    sql = f"insert into s.b select x from parquet.`{PATH}`"
    jobs = [(PATH, "s.b", 1, {"job_text": sql, "start_time": f"2026-12-0{day} 00:00:00"}) for day in "123"]
    text = outputs(history(jobs, columns=JOB_COLUMNS), history="kept.duckdb", dialect="spark")
    assert f"s.b,x,{public_text(PATH)},x,direct" in text
    assert leaks(text) == []


def test_a_pivots_value_stays_where_it_names_a_column():
    write("a.sql", f"select * into t from {PIVOTED.format('[paris]')}")
    assert "in ([paris])" in outputs("a.sql", dialect="tsql")


@pytest.mark.parametrize(
    "command", ["'curl -u etl:{0} https://h/x'", "'curl --user ' + 'etl:{0}'", "'curl -u etl:' + '{0}'"]
)
def test_a_password_for_curl_goes_even_with_literals(command):
    sql = f"insert into t (a) select {command.format(MARKER)} + a from s"
    assert leaks(outputs(write("a.sql", sql), dialect="tsql", keep_literals=True)) == []


def test_redaction_uses_the_dialect_that_was_detected():
    write(
        "a.sql", "select a into #temp from s\ngo\ninsert into t (b) select #temp.a + 1 from #temp where a > 2"
    )
    assert "from #temp where a > ?" in outputs("a.sql")
    write("a.sql", 'create table t as select "Net"::numeric + "Tax" as b from s where c ilike $$x$$')
    assert '"Tax"' in "".join(load("a.sql").columns.expression)


def test_a_withheld_expression_does_not_read_as_a_copy():
    write("a.sql", "insert into t (a) select a from s; insert into t (a) select s.a + h.b from s, hr.h as h")
    assert load("a.sql", exclude="hr.*").columns.expression.isna().tolist() == [True]
    assert "t,a,s,a,direct,?" in outputs("a.sql", exclude="hr.*")


def told(source, **options):
    """Every output, with how the column s.b.x is computed."""
    return outputs(source, **options) + load(source, **options).explain("s.b.x").to_csv()


def test_steps_and_earlier_statements_hold_no_literal_or_comment():
    script = f"""
        create temp table t as select x || '{MARKER}' as y /* {MARKER} */ from s.a where z = '{MARKER}';
        insert into s.b with c as (select concat(y, '{MARKER}') as w from t)
        select upper(w) as x, '{MARKER}' as k from c where w <> '{MARKER}'
    """
    text = told(write("a.sql", script), dialect="postgres")
    assert "temporary table" in text
    assert not leaks(text)
    full = load("a.sql", dialect="postgres", keep_literals=True).write_html("full.html")
    assert leaks(unpacked(full))
    assert not leaks(told(full))


@pytest.mark.parametrize(
    "script",
    [
        "insert into s.b with c as (select x + (select max(p) from hr.{0}) as y from s.a) "
        "select -y as x from c",
        "insert into s.b with {0} as (select x * x as y from s.a) select -y as x from {0}",
        "create temp table {0} as select x * x as y from s.a; insert into s.b select -y as x from {0}",
        "create temp table t as select x * x as y, (select 1 from hr.{0}) as unused from s.a;"
        "insert into s.b select -y as x from t",
        "create temp table t as select x * {0}.p as y from s.a, hr.{0}; insert into s.b select y as x from t",
        "create temp table t as select x from s.a where x in (select p from hr.{0});"
        "insert into s.b select x from t",
    ],
)
def test_no_step_names_a_table_that_is_left_out(script):
    write("a.sql", f"create table hr.{MARKER} (p int); create table s.a (x int); {script.format(MARKER)}")
    whole = load("a.sql", dialect="postgres").write_html("whole.html")
    assert not leaks(told("a.sql", dialect="postgres", exclude="hr.*"))
    assert not leaks(told(whole, select="s.*"))


def test_a_guess_at_the_user_in_a_path_cannot_be_checked(history, monkeypatch, tmp_path):
    sql = f"insert into s.b select x from parquet.`{PATH}`"
    jobs = history([(PATH, "s.b", 1, {"job_text": sql})], columns=JOB_COLUMNS)
    plain_hash = scrub(PATH).split("/")[-2]
    monkeypatch.delenv("LINEAGE_REPORT_KEY")
    names = []
    for machine in ("one", "two"):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / machine))
        assert plain_hash not in outputs(jobs, dialect="spark")
        names.append(load(jobs).relations.upstream[0])
    key = tmp_path / "two/lineage-report/key"
    assert key.stat().st_mode & 0o077 == 0
    monkeypatch.setenv("LINEAGE_REPORT_KEY", key.read_text())
    assert names[0] != names[1] == load(jobs).relations.upstream[0]
    assert load(jobs, exclude=scrub(PATH)).table_count == load(jobs, exclude=PATH).table_count == 1


def test_a_report_that_was_built_with_another_key_has_the_same_paths(history, monkeypatch):
    jobs = [(f"/home/{user}/x", f"s.t{number}", 1) for number, user in enumerate(("ann", "bob", "eve"))]
    load(history(jobs)).write_html("old.html")
    monkeypatch.setenv("LINEAGE_REPORT_KEY", "another")
    changes = load(history([*jobs, ("/home/kim/x", "s.t0", 1)])).compare("old.html").summary
    assert [changes[f"{what}_{how}"] for what in ("tables", "edges") for how in ("added", "removed")] == [
        1,
        0,
        1,
        0,
    ]


def test_a_diff_of_two_reports_with_users_names_none(history, run):
    for name, jobs in (("old.html", [(PATH, "s.b", 1)]), ("new.html", [(PATH, "s.b,s.c", 1)])):
        load(history(jobs), with_users=True).write_html(name)
    text = run("diff", "old.html", "new.html").stdout
    assert text.startswith("1 table added, 1 edge added") and leaks(text) == []
