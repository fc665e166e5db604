"""Reads T-SQL scripts: batches, routines and control flow, with or without semicolons."""

from collections.abc import Iterator

from lineage_report.sql.script.source import Source
from lineage_report.sql.script.tsql.reader import Reader, SharedState
from lineage_report.sql.steps import Step


def read_tsql(source: Source) -> Iterator[list[Step]]:
    return Reader(source, SharedState(dynamic_budget=1_000_000 + 4 * len(source.text))).read()
