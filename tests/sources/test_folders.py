"""What a folder's scan reads, what it says it skipped, and the warning when most SQL cannot be read."""

from pathlib import Path

import pytest

from lineage_report import load


def write(files, encoding="utf-8"):
    for name, text in files.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(text, encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_usual_endings_are_read(encoding):
    endings = ["vw", "FNC", "trg", "pls", "plsql", "tsql", "bteq", "pkg", "tab", "q"]
    write({f"a.{each}": f"create view v_{each} as select a from s;" for each in endings}, encoding)
    lineage = load("in")
    assert lineage.edge_count == len(endings)
    assert not any("Skipped" in note for note in lineage.about["notes"])


def test_every_other_file_is_counted_once(run):
    write(
        {
            "a.sql": "insert into t (a) select a from s;",
            **dict.fromkeys(["a.rb", "deep/b.RB", "Makefile", "notes.txt", ".old/b.sql", ".git/HEAD"], "x"),
            "orders.tbl": "1|create|2\n",
        }
    )
    Path("elsewhere").mkdir()
    Path("in/link").symlink_to(Path("elsewhere").resolve())
    note = (
        "Skipped 7 files that were not read as a source: "
        "2 .rb, 1 .sql, 1 .tbl, 1 .txt, 1 linked to a folder, 1 with no ending."
    )
    # The second run finds the first one's report.
    for _ in range(2):
        assert note in run("build", "in", "in/deep/../*.sql", "-o", "in/report.html").stderr


def test_a_folder_without_sources_says_what_it_holds(run):
    write({"a.scala": "select 1"})
    assert "1 .scala" in run("build", "in", status=1).stderr


@pytest.mark.parametrize(("unreadable", "warns"), [(2, False), (3, True)])
def test_the_summary_warns_when_most_statements_are_not_read(run, unreadable, warns):
    write({f"bad{n}.sql": "select a from s {{ filter }} where" for n in range(unreadable)})
    # A gap in a statement that gave its edge does not make it unread.
    write({"good.sql": "insert into t (a) select a from s; create table u as select * from r;"})
    printed = run("build", "in").stderr
    assert ("could not be read" in printed) == warns
    assert ("3 of 5 SQL statements" in printed and "template tag" in printed) == warns
