"""`diff` as the review of a change: breakages, modified columns, and what production adds."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lineage_report import load
from lineage_report.analysis.formulas import Formulas
from lineage_report.cli import app
from lineage_report.report.change_formats import headline


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")


def diff(*arguments):
    result = CliRunner().invoke(app, ["diff", *map(str, arguments), "--exit-code"], catch_exceptions=False)
    return result.exit_code, result.stdout


def review(old, new, *options):
    write("old", old)
    write("new", new)
    status, text = diff("old", "new", "--format", "json", *options)
    return json.loads(text) | {"status": status}


def broken(found):
    return [
        (Path(each["source"]).name, each["line"], each["table"], each["column"])
        for each in found["breakages"]
    ]


WITH_X = {"a.sql": "create table s.a as select id, x from raw.t"}
WITHOUT_X = {"a.sql": "create table s.a as select id from raw.t"}


def test_every_kind_of_use_of_a_removed_column_breaks():
    uses = [
        "create table s.b as select x from s.a",
        "create table s.c as select id from s.a where x > 1",
        "create table s.d as select u.id from raw.u join s.a on a.x = u.id",
        "create table s.e as select x from s.a join raw.u on a.id = u.id",
        "create table s.f as with c as (select * from s.a) select x from c",
        "select x from s.a",
        "insert into s.a (id, x) select id, y from raw.u",
        "create table s.g as select x from s.v",
    ]
    rest = {"uses.sql": ";\n".join(uses), "v.sql": "create view s.v as select * from s.a"}
    found = review(WITH_X | rest, WITHOUT_X | rest, "--breaking")
    assert broken(found) == [("uses.sql", line, "s.v" if line == 8 else "s.a", "x") for line in range(1, 9)]
    assert (found["status"], found["column_edges_removed"]) == (1, [])


@pytest.mark.parametrize(
    "reader", ["select id from s.a", "select * from s.a", "select u.x from s.a join raw.u on a.id = u.id"]
)
def test_removing_a_column_with_its_uses_is_only_a_change(reader):
    old = WITH_X | {"b.sql": "create table s.b as select id, x from s.a"}
    new = WITHOUT_X | {"b.sql": f"create table s.b as {reader}"}
    assert review(old, new)["status"] == 1
    assert diff("old", "new", "--breaking") == (0, "No breakage found.\n")


def test_a_removed_table_that_is_still_read_breaks():
    reader = {"b.sql": "\ncreate table s.b as select x from s.a"}
    assert broken(review(WITH_X | reader, reader)) == [("b.sql", 2, "s.a", "")]


def test_a_ref_and_an_exposure_of_a_removed_model_break():
    project = {
        "dbt_project.yml": "name: d",
        "models/b.sql": "select id\nfrom {{ ref('a') }}",
        "models/e.yml": "exposures: [{name: board, type: dashboard, depends_on: [\"ref('a')\"]}]",
    }
    found = review(project | {"models/a.sql": "select 1 as id"}, project)
    assert broken(found) == [("b.sql", 2, "d.a", ""), ("e.yml", 1, "d.a", "")]


def test_changed_sql_that_cannot_be_read_breaks():
    found = review(WITH_X, {"a.sql": "create table s.a as select id, x from raw.t where ("}, "--breaking")
    assert (found["status"], found["breakages"][0]["kind"]) == (1, "unreadable")
    assert diff("new", "old", "--breaking")[0] == 0


def test_the_layout_of_sql_with_a_gap_is_no_change():
    old = {"a.sql": "create table s.a as select x from raw.t join raw.u on t.id=u.id where t.k = 'A'"}
    new = {"a.sql": "CREATE TABLE s.a AS -- why\nSELECT x FROM raw.t JOIN raw.u ON t.id = u.id WHERE t.k='A'"}
    assert review(old, new)["status"] == 0
    assert review(old, {"a.sql": old["a.sql"].replace("'A'", "'a'")})["status"] == 1


def test_production_adds_outside_readers_unless_they_are_excluded():
    outside = {"bi.sql": "create table bi.secret as select x from prod.s.a"}
    write("prod", {"a.sql": WITH_X["a.sql"].replace("s.a", "prod.s.a")} | outside)
    load("prod").write_html("night.html")
    assert review(WITH_X, WITHOUT_X, "--breaking")["status"] == 0
    found = review(WITH_X, WITHOUT_X, "--with", "night.html")
    assert broken(found) == [("bi.sql", 1, "s.a", "x")]
    assert [(each["table"], each["outside"]) for each in found["downstream"]] == [("bi.secret", True)]
    status, text = diff("old", "new", "--with", "night.html", "--exclude", "bi.*", "--breaking")
    assert status == 1 and "secret" not in text and "bi.sql" not in text


def model(amount="cents / rate", where="paid", note="'ann'"):
    return {
        "a.sql": f"create table s.a as\nwith c as (\nselect id, {amount} as amount from raw.t "
        f"where {where})\nselect id, round(amount) as total, {note} as note from c",
        "b.sql": "create table s.b as select id, total from s.a",
    }


@pytest.mark.parametrize("as_report", [False, True])
def test_a_change_in_a_cte_reaches_only_its_columns(as_report):
    write("old", model())
    write("new", model(amount="cents * rate"))
    old = load("old").write_html("old.html") if as_report else "old"
    found = json.loads(diff(old, "new", "--format", "json")[1])
    (change,) = found["columns_modified"]
    assert (change["column"], change["step"], change["line"]) == ("total", "c", 3)
    assert (change["before"], change["after"]) == ("cents / rate", "cents * rate")
    assert (change["downstream"], found["tables_modified"], found["breakages"]) == (["s.b.total"], [], [])


def test_a_report_without_digests_is_neither_modified_nor_clear():
    write("old", model())
    write("new", model(where="not paid"))
    old = load("old").snapshot()
    old = replace(old, formulas=Formulas(), definitions=replace(old.definitions, is_report=True))
    changes = load("new").compare(old)
    assert (changes.may_differ, changes.summary["tables_not_compared"]) == (False, 2)
    assert "(2 tables not fully compared)" in headline(changes.summary)


def test_a_filter_modifies_the_table():
    found = review(model(), model(where="not paid"))
    assert [(each["table"], each["downstream"]) for each in found["tables_modified"]] == [("s.a", ["s.b"])]
    assert (found["status"], found["columns_modified"]) == (1, [])


def test_an_unknown_macro_is_no_change_in_another_folder():
    project = {
        "dbt_project.yml": "name: d",
        "models/a.sql": "with c as ({{ other.days() }}) select day from c",
    }
    assert review(project, project)["status"] == 0


def test_a_type_is_compared():
    old, new = ({"a.sql": f"create table s.a (id {kind})"} for kind in ("int", "date"))
    assert [(each["before"], each["after"]) for each in review(old, new)["columns_modified"]] == [
        ("int", "date")
    ]


def test_literals_stay_hidden_unless_asked_for():
    write("old", model())
    write("new", model(note="'bob'"))
    for old in ("old", load("old", keep_literals=True).write_html("old.html")):
        text = diff(old, "new", "--format", "markdown")[1]
        assert "only a hidden literal differs" in text and "'ann'" not in text and "bob" not in text
    assert "| `'ann'` | `'bob'` |" in diff("old", "new", "--format", "markdown", "--keep-literals")[1]


@pytest.mark.parametrize("seed", range(5))
def test_reformatting_is_no_change_and_removing_a_used_column_breaks(seed):
    rng = random.Random(seed)
    columns = [f"c{index}" for index in range(4)]
    forms = ["{t}.@", "{t}.@ + 1", "coalesce ( {t}.@ , 0 )", "case when {t}.@ > 5 then 1 end"]
    values = {column: rng.choice(forms).replace("@", column) for column in columns}
    used = rng.choice(columns)
    use = rng.choice(["{t}.@ as v from s.a {t}", "{t}.id from s.a {t} where {t}.@ = 1"]).replace("@", used)

    def tree(kept, alias="t", cte="base", style=lambda text: text):
        items = " , ".join(f"{values[column]} as {column}" for column in kept)
        first = f"create table s.a as with {cte} as ( select {{t}}.id , {items} from raw.t {{t}} )"
        files = {
            "a.sql": f"{first} select {cte}.id , {' , '.join(kept)} from {cte}",
            "b.sql": f"create table s.b as select {use}",
        }
        return {name: style(text.format(t=alias)) for name, text in files.items()}

    def restyle(text):
        gaps = [" ", "\n", "\t ", " /* why */ ", " -- why\n"]
        return "".join(rng.choice([str.upper, str.lower])(word) + rng.choice(gaps) for word in text.split())

    assert review(tree(columns), tree(columns, "src", "renamed", restyle))["status"] == 0
    found = review(
        tree(columns), tree([each for each in columns if each != used], style=restyle), "--breaking"
    )
    assert (found["status"], [each[2:] for each in broken(found)]) == (1, [("s.a", used)])
