"""Runs the model-labelled cases in cases/*.sql.

A case is `-- case: name`, `-- dialect: x`, any `-- given: t(a, b)`, the SQL, and its answers:
`-- table: a -> b`, `-- direct: a.x -> b.y` and `-- gap: part of the reason`. `-- indirect: a.x -> b`,
`-- reads: a, b` and `-- writes: a, b` are checked only if the case has one.
"""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from lineage_report import analyze_sql

NOTE = re.compile(r"^-- (dialect|given|table|direct|indirect|gap|reads|writes):(.*)\n?", re.MULTILINE)


def cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.sql")):
        for case in re.split(r"^-- case: ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            name, _, body = case.partition("\n")
            notes = defaultdict(list)
            for key, value in NOTE.findall(body):
                notes[key].append(value.strip())
            yield pytest.param(NOTE.sub("", body), notes, id=f"{path.stem}/{name.strip()}")


def listed(text):
    return [name.strip() for name in text.split(",") if name.strip()]


def column_edges(result, kind):
    return {
        f"{edge.upstream}.{edge.upstream_column} -> {edge.table}{'.' if edge.column else ''}{edge.column}"
        for edge in result.column_edges
        if edge.kind == kind
    }


@pytest.mark.parametrize(("sql", "notes"), list(cases()))
def test_case(sql, notes):
    given = (table.removesuffix(")").split("(") for table in notes["given"])
    tables = {name.strip(): listed(columns) for name, columns in given}
    result = analyze_sql(sql, dialect=next(iter(notes["dialect"]), None), tables=tables)

    reasons = [gap.reason for gap in result.gaps]
    assert [reason for reason in reasons if not any(part in reason for part in notes["gap"])] == []
    assert [part for part in notes["gap"] if not any(part in reason for reason in reasons)] == []
    assert {f"{upstream} -> {table}" for upstream, table in result.table_edges} == set(notes["table"])
    assert column_edges(result, "direct") == set(notes["direct"])
    if notes["indirect"]:
        assert column_edges(result, "indirect") == set(notes["indirect"]) - {""}
    for key in ("reads", "writes"):
        if notes[key]:
            assert getattr(result, key) == set(listed(",".join(notes[key])))
