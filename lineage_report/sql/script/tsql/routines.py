"""The header of a procedure, function or trigger."""

from dataclasses import dataclass

from lineage_report.sql.script.source import Place
from lineage_report.sql.script.tsql.ddl import required_table
from lineage_report.sql.script.tsql.run import Run
from lineage_report.sql.script.tsql.splitter import object_kind_index
from lineage_report.sql.steps import BeginRoutine


@dataclass(slots=True)
class Header:
    step: BeginRoutine
    returns_table: bool = False
    # The `@name TABLE (…)` that a multi-statement function fills and returns.
    result_table: Run | None = None


def read_header(run: Run, place: Place) -> Header:
    index = object_kind_index(run)
    kind = "procedure" if run.words[index] == "PROC" else run.words[index].lower()
    name, index = required_table(run, index + 1)
    if kind == "trigger":
        on_table = None if run.at(index + 1) in ("DATABASE", "ALL") else run.table(index + 1)[0]
        return Header(BeginRoutine(*place, name, kind, on_table=on_table))
    index += 2 * (run.at(index) == ";")
    listed = run.inside(index) if run.at(index) == "(" else run[index:]
    parameters = [item for item in listed.split() if item.is_variable(0)]
    names = tuple(item.name(0) for item in parameters)
    outputs = tuple(item.name(0) for item in parameters if "OUT" in item.words or "OUTPUT" in item.words)
    returned = run.find(("RETURNS",), index) + 1
    result_table = run[returned:] if run.is_variable(returned) else None
    return Header(BeginRoutine(*place, name, kind, names, outputs), run.at(returned) == "TABLE", result_table)
