"""Tags reach every output, and reveal nothing private."""

import pytest

from lineage_report import load
from tests.tagged import load_tagged

TAGS = [
    ("raw.people", None, "team", "sales"),
    ("raw.people", None, "team", "sales"),
    ("raw.people", None, "gold", ""),
    ("raw.people", "EMAIL", "pii", None),
    ("raw.people", "phone", "=risk", "a;b\\c"),
    ("core.people", None, "tier", "1"),
    ("not.in_the_graph", None, "lost", None),
]


def rows(frame):
    return [tuple(row) for row in frame.fillna("").to_numpy()]


def test_the_exports_and_frames_have_each_tag_once(read_csv):
    lineage = load_tagged(TAGS)
    lineage.export("out")
    assert [row["tags"] for row in read_csv("out/tables.csv")] == ["tier=1", "gold;team=sales"]
    assert list(lineage.tables["tags"]) == ["tier=1", "gold;team=sales"]
    columns = {(row["table_name"], row["column_name"].lower()): row for row in read_csv("out/columns.csv")}
    assert {key: row["tags"] for key, row in columns.items() if row["tags"]} == {
        ("raw.people", "email"): "pii",
        ("raw.people", "phone"): r"'=risk=a\;b\\c",
    }
    assert len(columns) == len(lineage.table_columns) == 6
    assert rows(load("out").relations) == [("core.people", "raw.people")]
    assert not any("columns.csv" in note for note in load("out").about["notes"])


def test_a_tag_finds_its_table_in_any_letter_case():
    assert rows(load_tagged([("RAW.PEOPLE", None, "gold", None)]).tags) == [("raw.people", "", "gold", "")]


def test_a_built_report_reads_back_to_the_same_tags():
    lineage = load_tagged(TAGS)
    again = load(lineage.write_html("report.html"))
    assert len(again.tags) == 5
    assert rows(again.tags) == rows(lineage.tags)
    assert rows(again.table_columns) == rows(lineage.table_columns)


@pytest.mark.parametrize("options", [{"select": "core.*"}, {"exclude": "raw.*"}])
def test_a_table_that_is_left_out_reveals_no_tag(options):
    lineage = load_tagged([*TAGS, ("raw.people", "city", "layoffs", None)], **options)
    assert rows(lineage.tags) == [("core.people", "", "tier", "1")]
    assert "layoffs" not in lineage.to_html() + "".join(path.read_text() for path in lineage.export("out"))


@pytest.mark.parametrize(
    ("tag", "shown", "with_users"),
    [
        (("api_key", "two words"), "api_key=***", "api_key=***"),
        (("note", "password: hunter2"), "note=password: ***", "note=password: ***"),
        (("owner", "Ann <ann@example.com>"), "owner=***", "owner=Ann <ann@example.com>"),
        (("ann@example.com", None), "***", "ann@example.com"),
        (("secret", None), "secret", "secret"),
        (("built_by", "dbt@1.8.2"), "built_by=dbt@1.8.2", "built_by=dbt@1.8.2"),
    ],
)
def test_secrets_are_hidden_and_addresses_need_with_users(tag, shown, with_users):
    tags = [("core.people", None, *tag)]
    assert load_tagged(tags).tables["tags"][0] == shown
    open_lineage = load_tagged(tags, with_users=True)
    assert open_lineage.tables["tags"][0] == with_users
    assert load(open_lineage.write_html("report.html")).tables["tags"][0] == shown


def test_every_exported_file_may_be_named_as_a_shell_glob_does():
    paths = load_tagged(TAGS).export("out")
    assert rows(load(*paths).relations) == [("core.people", "raw.people")]
