"""SQL inside shell scripts."""

import random
from contextlib import suppress

import pytest

from lineage_report import load
from lineage_report.errors import LineageError
from lineage_report.page_format import BuiltReport
from lineage_report.sources.shell.clients import find_call
from lineage_report.sources.shell.syntax import Text
from lineage_report.sources.shell.variables import UNKNOWN, Expander
from lineage_report.sources.shell.wrappers import unwrapped

SQL = "insert into a select i from b"


def calls(script):
    found = []
    for words, stdin, environment, _ in Expander(Text(script, 1)).commands:
        invocation = unwrapped(words)
        found.append(find_call(invocation, stdin, environment | invocation.environment))
    return list(filter(None, found))


@pytest.mark.parametrize(
    ("script", "dialect", "where", "line"),
    [
        (f"sudo -u mysql psql -h x -U u shop -tAc '{SQL}'", "postgres", "shop", 1),
        (f"psql postgresql://u:p/w@h/shop?a=b \\\n --command='{SQL}'", "postgres", "shop", 2),
        (f"n=$(psql \"dbname=shop password='a dbname=b'\" <<'E'\n{SQL}\nE\n)", "postgres", "shop", 2),
        (f'M="mysql -uroot -pse -D shop"\n$M -Ne "{SQL}"', "mysql", "shop", 2),
        (f"cat <<-E |\n\t{SQL}\n\tE\n mariadb shop", "mysql", "shop", 2),
        (f"# it's\nsqlplus -s u/p@h <<E >log 2>&1\n{SQL}\nE", "oracle", None, 3),
        (f'sqlcmd -S h -P -Q -d shop -Q "{SQL}"', "tsql", "shop", 1),
        (f'Q="{SQL}"\n\nif true; then $HIVE_HOME/bin/hive -e "$Q"; fi', "hive", None, 1),
        (f"Q=$(cat <<E\n{SQL}\nE\n)\nbeeline -u 'jdbc:hive2://h:1/shop;a=b' -e \"$Q\"", "hive", "shop", 2),
        (f"read -r -d '' Q <<E\n{SQL}\nE\nspark-sql -e \"$Q\"", "spark", None, 2),
        (f"echo '{SQL}' | impala-shell -d shop", "hive", "shop", 1),
        (f"bq --project_id shop query --nouse_legacy_sql '{SQL}'", "bigquery", "shop", 1),
        (f"x=`snowsql -d shop -q '{SQL}'`", "snowflake", "shop", 1),
        (f"psql --pset footer=off shop -c '{SQL}'", "postgres", "shop", 1),
        (f"mysql --protocol tcp -e '{SQL}'", "mysql", None, 1),
        (f"sqlcmd -KReadOnly -Q '{SQL}'", "tsql", None, 1),
        (f"bq query --time_partitioning_type DAY '{SQL}'", "bigquery", None, 1),
        (f"sqlite3 -batch f.db '{SQL}'", "sqlite", None, 1),
        (f"duckdb f.db <<< '{SQL}'", "duckdb", None, 1),
        (f"cz-cli sql '{SQL}' --write", "clickzetta", None, 1),
        (f"f() {{ trino --catalog shop --execute '{SQL}'; }}", "trino", "shop", 1),
        (f"(( x << 2 ))\nclickhouse-client -d $DB -q '{SQL}'", "clickhouse", None, 2),
    ],
)
def test_a_client_gives_the_sql_dialect_database_and_line(script, dialect, where, line):
    (call,) = calls(script)
    assert (call.sql.value.strip(), call.sql.line) == (SQL, line)
    assert (call.dialect, call.database or call.schema) == (dialect, where)


@pytest.mark.parametrize(
    "script",
    ["bash -c '{}'", "grep -e '{}' psql", "echo psql -c '{}'", "cat >f <<E\npsql -c '{}'\nE", "bq ls '{}'"],
)
def test_other_commands_give_nothing(script):
    assert calls(script.format(SQL)) == []


@pytest.mark.parametrize(
    "script",
    [
        "T=a; if x; then T=b; fi; @",
        "T=a; x && T=b; @",
        "case $1 in a) T=a;; b) @;; esac",
        "T=a; for T in b c; do @; done",
        "T=a; while x; do @; T=b; done",
        "f() { T=b; }; T=a; f; @",
        "T=a; read T; @",
        "T=${T:-a}; @",
        "T=a @",
        "(T=a); @",
        "T=a\n" + "T=$T$T\n" * 60 + "@",
    ],
)
def test_a_value_that_may_differ_is_unknown(script):
    assert UNKNOWN in calls(script.replace("@", 'psql -c "$T"'))[0].sql.value


def test_edges_gaps_and_lines_with_no_password_and_nothing_run(tmp_path):
    (tmp_path / "etl.sh").write_text(
        f"""S=core
PGPASSWORD=hunter2 psql -d shop <<E
insert into $S.a select i \\
  from raw.b where d = '$(touch {tmp_path}/ran)' and n > $N;
insert into $S.c_${{day}}_x select i from raw.b;
insert into $S.d select i from $S.a;
E
mysql -phunter2 -e "$1"
sqlplus u/hunter2@h <<E
connect u/hunter2@h
insert into x.e select i from x.f;
E
hive -e 'insert into ${{hivevar:db}}.g select i from x.f'
""",
        newline="\r\n",
    )
    lineage = load(tmp_path / "etl.sh", keep_literals=True)
    edges = lineage.relations.dropna(subset="upstream")
    assert {(row.upstream.lower(), row.table_name.lower()) for row in edges.itertuples()} == {
        ("shop.raw.b", "shop.core.a"),
        ("shop.core.a", "shop.core.d"),
        ("x.f", "x.e"),
    }
    reasons = dict(zip(lineage.gaps.line, lineage.gaps.reason, strict=True))
    assert sorted(reasons) == [5, 8, 13]
    assert "A table is named by $day," in reasons[5]
    assert "hunter2" not in lineage.write_html(tmp_path / "report.html").read_text()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "script",
    [
        "psql <<E 2>&1 | tee log\nSQL\nE",
        "psql <<E; echo done\nSQL\nE",
        "psql <<E &\nSQL\nE",
        "psql <<E>log\nSQL\nE",
        "<<E psql\nSQL\nE",
        "psql <<E\n\\timing\nSQL\nE",
        "psql <<E\nSQL where 1 = case when i then 1\nEND\nE",
        "cat <<A; psql <<B\nit's\nA\nSQL\nB",
        "T=b\npsql <<E\ninsert into a select i from\n  $T\nE",
        "psql <<E\nSQL where d = '$(date +\"%F\")' and e = '`date`'",
        "true # psql <<E\npsql <<E\nSQL\nE",
        "ssh host 'psql <<E\nSQL\nE'",
        'bash -c "psql <<E\nSQL\nE\n"',
        "psql -c 'SQL where 1 << i\n'",
        "B=bin; P=psql; $B/$B.$B/$P -c 'SQL'",
        "true\n\\psql -c 'SQL'",
        "end=$\npsql -c 'SQL'",
        "true | psql >log -c 'SQL'",
        "rows=($(psql -c 'SQL'))",
        "echo 表; if [ -n \"$(psql -c 'SQL')\" ]; then true; fi",
        "sqlite3 -cmd '.timeout 5000' f.db 'SQL'",
        "sqlite3 f.db <<E\n.bail on\n.mode csv\nSQL;\n.quit\nE",
    ],
)
def test_awkward_syntax_gives_the_edge_and_no_gap(tmp_path, script):
    (tmp_path / "a.sh").write_text(script.replace("SQL", SQL), encoding="utf-8")
    lineage = load("a.sh")
    assert (lineage.relations.to_numpy().tolist(), len(lineage.gaps)) == ([["a", "b"]], 0)


@pytest.mark.parametrize(
    ("rest", "gap_lines"),
    [
        ('mysql -phunter2 -e "select 1', [2]),
        ("whle true; do mysql -phunter2 -e 'insert into c select i from d'; done", [2]),
        ("sqlite3 f.db '.read more.sql'", [2]),
        ('echo "all done', []),
    ],
)
def test_unread_text_is_a_gap_if_it_may_hold_sql(tmp_path, rest, gap_lines):
    (tmp_path / "a.sh").write_text(f"psql -c '{SQL}'\n{rest}\n")
    lineage = load("a.sh")
    assert (lineage.relations.to_numpy().tolist(), list(lineage.gaps.line)) == ([["a", "b"]], gap_lines)
    report = BuiltReport(lineage.write_html("report.html"))
    assert "hunter2" not in str([report.part(name) for name in report.parts])


def test_deep_nesting_is_refused(tmp_path):
    (tmp_path / "deep.sh").write_text('echo "$(' * 500 + " done")
    with pytest.raises(LineageError, match="over 50 deep"):
        load(tmp_path / "deep.sh")


@pytest.mark.parametrize(
    ("start", "end", "count", "message"),
    [("{ ", "true; }; ", 2000, "too deeply"), ("true\n", "", 1_000_001, "over 5 MB")],
)
def test_a_script_past_a_limit_is_refused(tmp_path, start, end, count, message):
    (tmp_path / "a.sh").write_text(start * count + end * count)
    with pytest.raises(LineageError, match=message):
        load("a.sh")


def test_any_text_is_read_with_its_lines_in_range():
    pieces = [
        *"'\"`\\$(){}|;&#<>\n\n  ",
        "psql -c ",
        "mysql ",
        "<<E",
        "\nE\n",
        "$(",
        "${",
        "T=",
        "$T",
        "if ",
        "fi",
    ]
    chance, found = random.Random(5), 0
    for _ in range(3000):
        script = "".join(chance.choices(pieces, k=chance.randrange(40)))
        with suppress(LineageError):
            for call in calls(script):
                found += 1
                assert 1 <= call.sql.line <= script.count("\n") + 1
    assert found > 50


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_line_end(tmp_path, line_end):
    (tmp_path / "a.sh").write_bytes(line_end.join(["# nightly", "psql <<E", SQL, "E", ""]).encode())
    assert load("a.sh").relations.to_numpy().tolist() == [["a", "b"]]
