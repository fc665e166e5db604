"""Which database a shell script's SQL runs in, and whether it runs at all."""

from pathlib import Path

import pytest

from lineage_report import LineageError, load

SQL = "insert into t select a from s"


def read(script, **options):
    Path("load.sh").write_text(script.replace("SQL", SQL))
    return load("load.sh", **options)


def targets(script, **options):
    lineage = read(script, **options)
    assert lineage.gaps.empty
    return sorted(lineage.relations.table_name)


@pytest.mark.parametrize(
    "command",
    [
        "sudo -iu postgres psql -d shop -c 'SQL'",
        "sudo -Hupostgres --group staff -- psql shop -c 'SQL'",
        "timeout -vk 5 --signal TERM $LIMIT nice --adjustment 5 ionice -c 3 stdbuf -oL psql shop -c 'SQL'",
        "flock -w 5 /tmp/lock runuser -u postgres -- psql shop -c 'SQL'",
        "env -iu HOME PGDATABASE=shop psql -c 'SQL'",
        "PGDATABASE=shop psql -c 'SQL'",
        "export PGDATABASE=shop\nPGDATABASE=crm true\npsql -c 'SQL'",
        "export PGDATABASE=crm\npsql -d shop -c 'SQL'",
        "docker exec -iu postgres -e PGDATABASE=shop db psql <<< 'SQL'",
        "docker compose -f a.yml exec -T db psql shop -c 'SQL'",
        "kubectl -n data exec -it db-0 -- psql shop -c 'SQL'",
        "su - postgres -c \"psql shop -c 'SQL'\"",
        "bash -ec 'psql shop' <<E\nSQL\nE",
        "ssh -p 22 me@db \"psql shop -c 'SQL'\"",
        "sudo su - postgres <<E\npsql shop -c 'SQL'\nE",
        "psql 'postgresql://db:5432/shop?user=me@example.com' -c 'SQL'",
        "psql 'postgresql://db/?dbname=shop' -c 'SQL'",
        "psql crm -c '\\c shop' -c 'select 1 -- first' -c 'SQL'",
        'psql crm <<E\n\\connect -reuse-previous=on "dbname=shop host=db"\n-- \\c crm\n\\c - me\nSQL;\nE',
        "echo -e '\\c shop\\nSQL' | psql",
        "snowsql -d shop -q 'SQL'",
        "trino https://db:8443/shop/public --execute 'SQL'",
        "bq query --dataset_id shop:public --dry_run=false 'SQL'",
    ],
)
def test_the_client_and_its_database_are_found(command):
    assert targets(command) == ["shop.public.t"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("psql shop -c 'SQL'; psql crm -c 'SQL'", ["crm.public.t", "shop.public.t"]),
        ("psql shop <<E\nSQL;\n\\c crm\nSQL;\nE", ["crm.public.t", "shop.public.t"]),
        ("psql shop <<E\n\\c $OTHER\nSQL;\nE", ["t"]),
        ("PGOPTIONS='-c search_path=mart,public' psql shop -c 'SQL'", ["shop.mart.t"]),
        ("mysql shop <<E\nSQL;\nconnect crm db\nSQL;\n\\u hr\nSQL;\nE", ["crm.t", "hr.t", "shop.t"]),
        ("mysql --batch shop --init-command='set @a = 1' <<< 'SQL'", ["shop.t"]),
        ("beeline -u 'jdbc:hive2://a:1,b:1/sales;principal=hive/_HOST@EXAMPLE.COM' -p -e 'SQL'", ["sales.t"]),
        ("beeline -u 'jdbc:hive2://a:1/;principal=hive/_HOST@EXAMPLE.COM' -e 'SQL'", ["t"]),
        ("sqlite3 data/a.db 'SQL'; sqlite3 --csv -cmd 'select 1' b.db <<< 'SQL'", ["a.t", "b.t"]),
        ("duckdb a.duckdb <<E\nSQL;\n.open b.duckdb\nSQL;\nE", ["a.main.t", "b.main.t"]),
        ("sqlite3 a.db 'SQL'", ["t"]),
    ],
)
def test_databases_stay_apart(script, expected):
    assert targets(script) == expected


def test_a_given_schema_replaces_the_default_one():
    assert targets("psql shop -c 'SQL'", schema="mart") == ["shop.mart.t"]


@pytest.mark.parametrize(
    "command",
    [
        "bq query --dry_run 'SQL'",
        "bq query --dry_run=true --destination_table d.t 'select a from d.s'",
        "echo 'SQL' | bq --location EU query --nouse_legacy_sql --dry_run",
        "cz-cli sql --dry-run 'SQL'",
    ],
)
def test_a_dry_run_writes_nothing(command):
    assert targets(f"{command}\npsql -c 'insert into kept select 1 from x'") == ["kept"]


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("mysql --password hunter2 -e 'SQL'", "t"),
        ("mysql --password hunter2 shop -e 'SQL'", "shop.t"),
        ("mysql -u me -Np hunter2 -e 'SQL'", "t"),
        ("mysql --password= hunter2 -e 'SQL'", "t"),
        ("mysql --password2 hunter2 --login-path hunter2 --pager hunter2 -e 'SQL'", "t"),
        ("mysql --password -e 'SQL' shop", "shop.t"),
        ("psql -W hunter2 -c 'SQL'", "t"),
        ("psql 'postgresql://me:a/hunter2?b@db/shop' -c 'SQL'", "t"),
        ("psql <<E\n\\c postgresql://me:hunter2@db/shop\nSQL\nE", "shop.public.t"),
        ("beeline <<E\n!connect jdbc:hive2://db:1/shop me hunter2\nSQL\nE", "shop.t"),
        ("clickhouse-client --password -q 'SQL'", "t"),
        ("bq --oauth_access_token hunter2 query --destination_kms_key hunter2 'SQL'", "t"),
        ("cz-cli sql --password hunter2 'SQL'", "t"),
        ("sqlite3 -key hunter2 a.db 'SQL'", "t"),
    ],
)
def test_a_secret_is_neither_a_name_nor_sql(command, target):
    lineage = read(command, keep_literals=True)
    assert list(lineage.relations.table_name) == [target] and lineage.gaps.empty
    assert "hunter2" not in str(lineage._store.records("from statements"))


def test_sql_keeps_its_line_in_an_inner_script_and_after_a_new_connection():
    lineage = read("\nssh db <<A\ntrue\npsql <<B\nselect 1;\n\\c crm\n\ninsert into $T select 1;\nB\nA")
    assert list(lineage.gaps.line) == [8]


def test_endless_inner_scripts_are_refused():
    with pytest.raises(LineageError, match="over 50 deep"):
        read("eval " * 500 + "true")


@pytest.mark.parametrize(
    ("sourced", "expected"), [("env.sh", "t"), ("$1", "t"), ("/etc/profile", "dev.public.t")]
)
def test_a_sourced_file_may_change_any_variable(sourced, expected):
    assert targets(f"DB=dev\n. {sourced}\npsql -d $DB -c 'SQL'") == [expected]


@pytest.mark.parametrize(
    "command",
    ["psql -f $DIR/a.sql", "psql --file=a.sql", "mysql < a.sql", "cat a.sql | hive", "sqlplus me @$NAME.sql"],
)
def test_a_sql_file_that_a_client_runs_is_a_gap_unless_it_is_read(command):
    assert list(read(f"cd etl\n{command}").gaps.line) == [2]
    Path("a.sql").write_text(SQL)
    assert load("load.sh", "a.sql").gaps.empty


@pytest.mark.parametrize(
    "sql",
    [
        "merge into t using s on t.a = s.a when matched then delete",
        "create or replace view v as select a from s",
        "update t set a = s.a from s",
    ],
)
def test_sql_for_an_unknown_client_is_a_gap(sql):
    assert len(read(f"$CLIENT -c '{sql}'").gaps) == 1
