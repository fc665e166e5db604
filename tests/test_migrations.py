"""Migrations apply in order. PostgreSQL is the reference for the generated series."""

import random

import pytest

from lineage_report import load


def read(folder, files, dialect="postgres"):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return load(folder, dialect=dialect)


def edges(lineage):
    direct = lineage.columns.query("kind == 'direct'").itertuples()
    return {f"{row.upstream}.{row.upstream_column} -> {row.table_name}.{row.column_name}" for row in direct}


FIRST = "create table a (x int); create table gone (x int); create view v as select * from a;"
SECOND = "alter table a add y int; alter table a rename column x to z;"
THIRD = "alter table a rename to b; drop table gone;"
UNDO = "drop view v; create table undone as select * from a;"
STEPS = {2: FIRST, 9: SECOND, 10: THIRD}
LAYOUTS = {
    "flyway": {"V1__a.sql": FIRST, "V1_1__a.sql": SECOND, "V10__a.sql": THIRD, "U10__a.sql": UNDO},
    "repeatable": {"R__a.sql": THIRD, "V2__a.sql": FIRST, "V10__a.sql": SECOND},
    "subfolders": {f"migration/{n % 2}/V{n}__a.sql": text for n, text in STEPS.items()},
    "golang": {f"{n}_a.up.sql": text for n, text in STEPS.items()} | {"9_a.down.sql": UNDO},
    "dbmate": {f"{n}_a.sql": f"-- migrate:up\n{text}\n-- migrate:down\n{UNDO}" for n, text in STEPS.items()},
    "goose": {f"{n}_a.sql": f"-- +goose Up\n{text}\n-- +goose Down\n{UNDO}" for n, text in STEPS.items()},
    "sql-migrate": {f"{n}-a.sql": f"-- +migrate Down\n{UNDO}\n-- +migrate Up\n{t}" for n, t in STEPS.items()},
    "prisma": {f"{n}_a/migration.sql": text for n, text in STEPS.items()},
    "diesel": {f"2027-01-{n:02}-000000_a/up.sql": text for n, text in STEPS.items()}
    | {"2027-01-02-000000_a/down.sql": UNDO},
    "timestamps": {f"migrations/202701{n:02}000000_a.sql": text for n, text in STEPS.items()},
    "liquibase": {
        "changes.sql": "--liquibase formatted sql\n"
        + "".join(f"--changeset a:{n}\n{text[:-1]}\n--rollback {UNDO}\n" for n, text in STEPS.items())
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(tmp_path, layout):
    lineage = read(tmp_path, LAYOUTS[layout] | {"report.sql": "create table r as select * from b"})
    assert list(lineage.tables.table_name) == ["b", "r", "v"]
    assert edges(lineage) == {"b.z -> v.x", "b.z -> r.z", "b.y -> r.y"}
    assert lineage.gaps.empty


def test_numbered_etl_steps_keep_their_edges(tmp_path):
    files = {"01_load.sql": "create table s as select x from raw", "03_clean.sql": "drop table s"}
    lineage = read(tmp_path, files | {"02_drill_down.sql": "create table m as select x from s"})
    assert edges(lineage) == {"raw.x -> s.x", "s.x -> m.x"}


def test_data_is_followed_through_a_rebuilt_table(tmp_path):
    files = {
        "V1__a.sql": "create table t as select x from raw; create view v as select x from t",
        "V2__a.sql": "create table n (y int); insert into n select x from t; drop view v; drop table t",
        "V3__a.sql": "alter table n rename to t; create table if not exists t (other int)",
    }
    assert edges(read(tmp_path, files, "sqlite")) == {"raw.x -> t.y"}


def test_only_the_last_version_of_a_routine_counts(tmp_path):
    body = "create or replace procedure {}() language sql as $$ insert into t (x) select x from {} $$;"
    files = {"V1__a.sql": body.format("p", "old") + body.format("q", "other")}
    files["V2__a.sql"] = body.format("p", "fresh") + "drop procedure q;"
    assert edges(read(tmp_path, files)) == {"fresh.x -> t.x"}


def test_migrations_see_tables_that_other_files_define(tmp_path):
    files = {"base.sql": "create table a (x int)", "V1__a.sql": "create view v as select * from a"}
    assert edges(read(tmp_path, files)) == {"a.x -> v.x"}


def test_a_dropped_schema_takes_its_tables_views_and_routines(tmp_path):
    first = """
        create table old.a (x int); create table older.a (x int); create table b (x int);
        create view v as select x from old.a;
        create procedure old.p() language sql as $$ insert into b select x from older.a $$;
    """
    second = "drop schema if exists other, old cascade; create table old.c (y int)"
    lineage = read(tmp_path, {"V1__a.sql": first, "V2__a.sql": second})
    assert list(lineage.tables.table_name) == ["b", "old.c", "older.a"]
    assert lineage.relations.empty


def test_partitions_follow_their_table_until_they_are_detached(tmp_path):
    first = "create table a (x int) partition by list (x); create table b (x int) partition by list (x);"
    first += "".join(f"create table {t}{n} partition of {t} for values in ({n});" for t in "ab" for n in "12")
    second = """
        alter table a add y int; alter table a detach partition a2; alter table a rename y to z;
        alter table b detach partition b2; drop table b
    """
    columns = read(tmp_path, {"V1__a.sql": first, "V2__a.sql": second}).table_columns
    assert columns.groupby("table_name").column_name.agg("".join).to_dict() == {
        "a": "xz",
        "a1": "xz",
        "a2": "xy",
        "b2": "x",
    }


@pytest.mark.parametrize(
    "attach", ["alter table only a attach partition {} for values in (1)", "alter table {} inherit a"]
)
def test_an_attached_table_follows_its_parent(tmp_path, attach):
    first = "create table a (x int);"
    first += "".join(f"create table {name} (x int); {attach.format(name)};" for name in ("kept", "gone"))
    detach = "alter table gone no inherit a" if "inherit" in attach else "alter table a detach partition gone"
    second = f"alter table a add y int; {detach}; alter table a rename x to w"
    lineage = read(tmp_path, {"V1__a.sql": first, "V2__a.sql": second})
    columns = lineage.table_columns.groupby("table_name").column_name.agg("".join).to_dict()
    assert columns == {"a": "wy", "kept": "wy", "gone": "xy"}
    # The edge of the first column is a gap for INHERIT.
    assert edges(lineage) == {"kept.y -> a.y"} | (set() if "inherit" in attach else {"kept.w -> a.w"})
    assert list(lineage.relations.upstream) == ["kept"]
    assert list(read(tmp_path, {"V3__a.sql": "drop table a"}).tables.table_name) == ["gone"]


def changeset(text):
    return f"--liquibase formatted sql\n--changeset a:1\n{text}"


def xml_changelog(text):
    return (
        f'<databaseChangeLog xmlns="http://www.liquibase.org/xml/ns/dbchangelog">{text}</databaseChangeLog>'
    )


CHANGESETS = {"db/z.sql": changeset(FIRST), "db/b/10.sql": changeset(SECOND), "db/b/2.sql": changeset(THIRD)}
CHANGELOGS = {
    "xml": {"db/main.xml": xml_changelog('<include file="classpath:/db/z.sql"/><includeAll path="db/b/"/>')},
    "nested": {
        "main.json": '{"databaseChangeLog": [{"include": {"file": "db/z.sql"}},'
        '{"include": {"file": "db/b.yml"}}]}',
        "db/b.yml": "databaseChangeLog:\n- includeAll: {path: b, relativeToChangelogFile: true}\n"
        "- include: {file: db/b.yml}",
    },
    "sqlFile": {
        "db/z.sql": FIRST,
        "db/b/10.sql": SECOND,
        "db/b/2.sql": THIRD,
        "db/back.sql": UNDO,
        "db/changelog.xml": xml_changelog(
            '<changeSet><sqlFile path="z.sql"/><rollback><sqlFile path="back.sql"/></rollback></changeSet>'
            '<changeSet><sqlFile path="b/10.sql"/><sqlFile path="b/2.sql"/></changeSet>'
        ),
    },
}


@pytest.mark.parametrize("layout", CHANGELOGS)
def test_a_liquibase_changelog_gives_the_order(tmp_path, layout):
    lineage = read(tmp_path, CHANGESETS | CHANGELOGS[layout])
    assert list(lineage.tables.table_name) == ["b", "v"]
    assert edges(lineage) == {"b.z -> v.x"}
    assert lineage.gaps.empty


@pytest.mark.parametrize(
    ("changelog", "reason"),
    [
        ("<other/>", "No Liquibase changelog gives this file's order"),
        (xml_changelog('<include file="db/z.sql"/>'), "No Liquibase changelog gives this file's order"),
        (xml_changelog('<includeAll path="db" resourceComparator="my.Order"/>'), "cannot be read"),
        (xml_changelog('<includeAll path="../.."/>'), "cannot be read"),
        (xml_changelog("<include"), "cannot be read"),
        (xml_changelog('<changeSet runOrder="last"/>'), "runOrder"),
        (
            xml_changelog('<changeSet><renameTable oldTableName="a" newTableName="b"/></changeSet>'),
            "outside SQL",
        ),
    ],
)
def test_what_a_liquibase_changelog_leaves_unknown_is_a_gap(tmp_path, changelog, reason):
    assert any(reason in one for one in read(tmp_path, CHANGESETS | {"main.xml": changelog}).gaps.reason)


def random_statement(rng, number, columns):
    table = rng.choice(sorted(columns) or ["none"])
    column, other = rng.choice(columns.get(table) or ["none"]), rng.choice(sorted(columns) or ["none"])
    new, view = f"t{rng.randrange(8)}", f"v{rng.randrange(5)}"
    return rng.choice(
        [
            f"create table if not exists {new} (c{number} integer, d{number} text)",
            f"create table public.{new} (c{number} bigint, d{number} text, e{number} date)",
            f"create view {view} as select * from {table}",
            f"create or replace view {view} as select {column}::text as shown from {table}",
            f"alter table {table} add column c{number} boolean, add column d{number} date",
            f"alter table {table} rename column {column} to r{number}",
            f"alter table {table} drop column {column} cascade",
            f"alter table {table} alter column {column} type text",
            f"alter table {table} rename to {new}",
            f"comment on column {table}.{column} is 'note {number}'",
            f"drop {rng.choice(['table', 'view'])} {other} cascade",
        ]
    )


COLUMNS = """
    select table_name::text, column_name::text, data_type::text,
           coalesce(col_description(table_name::regclass, ordinal_position::int), '')
    from information_schema.columns where table_schema = 'public' order by 1, ordinal_position
"""


@pytest.mark.parametrize("seed", range(4))
def test_a_generated_series_ends_as_in_postgres(postgres, tmp_path, seed):
    import psycopg

    rng, files = random.Random(seed), {}
    postgres.execute(f"create database migrations_{seed}")
    with psycopg.connect(postgres.url(f"migrations_{seed}"), autocommit=True) as db:
        for number in range(150):
            columns = {}
            for table, column, *_ in db.execute(COLUMNS):
                columns.setdefault(table, []).append(column)
            statement = random_statement(rng, number, columns)
            try:
                db.execute(statement)
            except psycopg.Error:
                continue
            name = f"V{number // 3}__step.sql"
            files[name] = f"{files.get(name, '')}{statement};\n"
        expected = db.execute(COLUMNS).fetchall()
        views = {name for (name,) in db.execute("select viewname::text from pg_views")}
        used = db.execute("""
            select view_name::text, table_name::text, column_name::text
            from information_schema.view_column_usage where view_schema = 'public'
        """).fetchall()
    lineage = read(tmp_path, files)

    def short(name):
        return name.removeprefix("public.")

    found = lineage.table_columns.fillna("").itertuples()
    assert {(short(row.table_name), row.column_name, row.type, row.description) for row in found} == {
        (table, column, "" if table in views else kind, note) for table, column, kind, note in expected
    }
    found = lineage.columns.itertuples()
    assert {(short(row.table_name), short(row.upstream), row.upstream_column) for row in found} == set(used)
