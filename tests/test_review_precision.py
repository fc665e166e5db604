"""`diff` raises no false alarm, misses no removal, and shows the part that differs."""

import json

import pytest

from lineage_report import load
from tests.test_review import broken, diff, review


def table(select):
    return {"a.sql": f"create table s.a as {select}"}


def shown(found, key="columns_modified"):
    return [(each["step"], each["before"], each["after"], each["hidden_literal"]) for each in found[key]]


def test_the_case_and_spacing_of_a_two_word_keyword_are_no_change_in_sql_with_a_gap():
    old, new = (table(f"select * from raw.t {words} 1") for words in ("ORDER BY", "order\n  by"))
    assert review(old, new)["status"] == 0


@pytest.mark.parametrize(("counted", "status"), [("*", 0), ("x", 1), ("distinct 1", 1)])
def test_count_of_one_is_count_of_rows(counted, status):
    old, new = (table(f"select count({each}) as n from raw.t") for each in ("1", counted))
    assert review(old, new)["status"] == status


def test_a_new_table_that_selects_a_star_breaks_nothing():
    old = table("select id from raw.t")
    found = review(old, old | {"b.sql": "create table s.b as select * from raw.u"})
    assert (found["breakages"], found["status"]) == ([], 1)


@pytest.mark.parametrize(
    ("inner", "outer", "expected"),
    [("z", "b", ("c", "x || ?", "x || ?", True)), ("a", "z", (None, "y || ?", "y || ?", True))],
)
def test_only_the_step_whose_hidden_literal_differs_is_shown(inner, outer, expected):
    sql = "with c as (select x || '{}' as y from raw.t) select y || '{}' as v from c"
    (found,) = shown(review(table(sql.format("a", "b")), table(sql.format(inner, outer))))
    assert found[1:] == expected[1:]
    assert (found[0] or None) == expected[0]


def test_a_change_in_a_sort_key_is_not_put_down_to_a_literal():
    sql = (
        "with c as (select id, {} as k from raw.t), d as (select id, rank() over (order by k) as r from c) "
        "select case when r = 1 then 'top' end as v from d"
    )
    found = review(table(sql.format("x")), table(sql.format("abs(x)")))
    assert [each["hidden_literal"] for each in found["columns_modified"]] == [False]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("t.b = 'z'", (None, "WHERE t.b = ?", "WHERE t.b = ?", True)),
        ("t.c = 'b'", (None, "WHERE t.b = ?", "WHERE t.c = ?", False)),
        ("t.b = 'b' and t.paid", (None, "", "WHERE t.paid", False)),
    ],
)
def test_only_the_filter_that_differs_is_shown(condition, expected):
    sql = "select t.id from raw.t join raw.u on t.id = u.id where t.a = 'a' and "
    assert shown(review(table(sql + "t.b = 'b'"), table(sql + condition)), "tables_modified") == [expected]


def test_a_new_key_of_group_by_all_is_named():
    sql = "select {}, sum(x) as total from raw.t group by all"
    found = review(table(sql.format("id")), table(sql.format("id, kind")))
    assert shown(found, "tables_modified") == [(None, "", "GROUP BY kind", False)]


def test_a_copy_names_the_table_that_it_now_comes_from():
    sql = "select {}.x from raw.t join raw.u on t.id = u.id"
    found = review(table(sql.format("t")), table(sql.format("u")))
    assert shown(found) == [(None, "raw.t.x", "raw.u.x", False)]


def test_a_comment_shows_a_difference_at_the_end_of_a_long_expression():
    terms = " + ".join(f"amount_{number}" for number in range(60))
    review(table(f"select {terms} + tax as v from raw.t"), table(f"select {terms} - tax as v from raw.t"))
    text = diff("old", "new", "--format", "markdown")[1]
    assert "amount_59 + tax`" in text and "amount_59 - tax`" in text


def test_a_model_that_refers_twice_to_a_removed_model_is_one_breakage():
    project = {
        "dbt_project.yml": "name: d",
        "models/b.sql": "select l.id from {{ ref('a') }} l\njoin {{ ref('a') }} r on l.id = r.id",
    }
    assert broken(review(project | {"models/a.sql": "select 1 as id"}, project)) == [("b.sql", 1, "d.a", "")]


def test_a_python_model_is_listed_once_as_not_checked():
    project = {
        "dbt_project.yml": "name: d",
        "models/p.py": "def model(dbt, session):\n    return dbt.ref('a')\n",
    }
    old, new = (project | {"models/a.sql": f"select {names} from raw.t"} for names in ("id, x", "id"))
    assert len(review(old, new)["unchecked"]) == 1


def test_a_table_named_after_its_file_is_the_same_in_another_folder():
    sql = "insert into s.${t} select {} from raw.t;\ninsert into s.b select id from s.${t}"
    files = {"eu/a.sql": sql.replace("{}", "id"), "us/a.sql": sql.replace("{}", "id, x")}
    assert review(files, files)["status"] == 0
    found = review(files, files | {"us/a.sql": sql.replace("{}", "id, abs(x) as x")})
    assert [each["table"] for each in found["columns_modified"]] == ["s.${t}~new-us-a_sql"]
    assert found["tables_added"] == found["tables_removed"] == []


@pytest.mark.parametrize("parsed_again", [False, True])
@pytest.mark.parametrize("read", ["a", "v"])
def test_a_stale_catalog_does_not_hide_a_removed_column(parsed_again, read):
    old = {
        "a": "select id, x from raw.t",
        "v": "select * from {{ ref('a') }}",
        "b": f"select id, x from {{{{ ref('{read}') }}}}",
    }
    new = old | {"a": "select id from raw.t"}
    columns = {name: {"name": name, "index": index, "type": "int"} for index, name in enumerate(["id", "x"])}

    def project(models, parsed):
        nodes = {
            f"model.d.{name}": {
                "resource_type": "model",
                "package_name": "d",
                "name": name,
                "alias": name,
                "schema": "d",
                "database": None,
                "config": {},
                "raw_code": code,
            }
            for name, code in parsed.items()
        }
        metadata = {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}
        return {f"models/{name}.sql": code for name, code in models.items()} | {
            "dbt_project.yml": "name: d",
            "target/manifest.json": json.dumps({"metadata": metadata, "nodes": nodes}),
            "target/catalog.json": json.dumps({"nodes": {key: {"columns": columns} for key in nodes}}),
        }

    found = review(project(old, old), project(new, new if parsed_again else old))
    assert broken(found) == [("b.sql", 1, f"d.{read}", "x")]


@pytest.mark.parametrize(
    ("edited", "breakages", "unchecked"),
    [
        ("select *, 2 as n from raw.t", 0, 1),
        ("select 1 as n, x from raw.t join raw.u using (id)", 0, 1),
        ("select *, (1 as n from raw.t", 1, 0),
    ],
)
def test_only_an_edit_that_cannot_be_read_is_a_breakage(edited, breakages, unchecked):
    found = review(table("select *, 1 as n from raw.t"), table(edited))
    assert (len(found["breakages"]), len(found["unchecked"])) == (breakages, unchecked)


def test_an_edited_python_model_is_not_checked_and_no_breakage():
    def project(rows):
        return {
            "dbt_project.yml": "name: p\n",
            "models/a.sql": "select 1 as id",
            "models/b.py": f"def model(dbt, session):\n    return dbt.ref('a').limit({rows})\n",
        }

    found = review(project(1), project(2))
    assert (found["breakages"], len(found["unchecked"])) == ([], 1)


def dbt_project(config="", packages="[]"):
    return {
        "dbt_project.yml": "name: shop",
        "packages.yml": f"packages: {packages}",
        "models/a.sql": f"{{{{ config({config}) }}}} select id, x from raw.t",
        "models/b.sql": "select x from {{ ref('a') }}",
    }


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "materialized='table'", [("materialized: view", "materialized: table")]),
        ("unique_key='id'", "unique_key=['id', 'x']", [("unique_key: id", "unique_key: id, x")]),
        ("unique_key='id'", "unique_key=['id'], materialized='view', on_schema_change='ignore'", []),
    ],
)
def test_how_dbt_builds_a_model_is_compared(old, new, expected):
    found = review(dbt_project(old), dbt_project(new))
    assert [(each["before"], each["after"]) for each in found["tables_modified"]] == expected
    assert (found["status"], found["breakages"]) == (len(expected), [])


def test_a_view_that_becomes_a_table_is_modified_also_since_a_report():
    found = review({"a.sql": "create view s.a as select id from raw.t"}, table("select id from raw.t"))
    assert shown(found, "tables_modified") == [(None, "view", "table", False)]
    changes = load("new").compare(load("old").write_html("old.html"))
    assert shown(changes.lists, "tables_modified") == shown(found, "tables_modified")


def test_a_new_version_of_a_dbt_package_could_not_be_checked():
    packages = (
        "[{package: dbt-labs/dbt_utils, version: 1.%d.0}, {git: 'https://a:hush@x.com/r', revision: v%d}]"
    )
    found = review(*(dbt_project(packages=packages % (number, number)) for number in (1, 2)))
    assert [each["reason"].partition(": ")[2] for each in found["unchecked"]] == [
        "the dbt package dbt-labs/dbt_utils went from 1.1.0 to 1.2.0",
        "the dbt package https://x.com/r went from v1 to v2",
    ]
    assert (found["status"], found["breakages"]) == (1, [])
