"""Writes a pipeline's copies as INSERT statements, so that the SQL engine finds their lineage."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sqlglot import exp

from lineage_report.options import Options
from lineage_report.path_labels import files_label, public_path
from lineage_report.sources.file_settings import settings_of
from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.external_tables import ExternalTable, distinct_names
from lineage_report.sql.script.targets import table_named
from lineage_report.store import PendingScript, Source, Store


@dataclass
class Copy:
    """Rows that a query reads from some systems, and that are written to a table of another."""

    query: exp.Query
    # Each table in the query, with what it stands for.
    sources: list[tuple[exp.Table, ExternalTable]]
    target: ExternalTable
    dialect: str
    # The target's columns, by position. None matches them by name, and no columns means all of them.
    columns: list[str] | None = None


@dataclass
class Change:
    """A statement that a job runs in one system, before or after its copies."""

    tree: exp.Expr
    tables: list[tuple[exp.Table, ExternalTable]]
    dialect: str


@dataclass
class Pipeline:
    path: Path
    # The line at which the file describes its source.
    line: int = 1
    copies: list[Copy] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)


def line_of(pattern: str, text: str) -> int:
    found = re.search(pattern, text)
    return text.count("\n", 0, found.start()) + 1 if found else 1


def with_variables(text: str, path: Path, options: Options) -> str:
    """Fill in each `${name}` that has a value."""
    values = settings_of(path, options).vars
    return re.sub(r"\$\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), text)


def add_pipelines(store: Store, kind: str, pipelines: list[Pipeline]) -> None:
    label = files_label([one.path for one in pipelines])
    source = store.add(Source(kind, label, scope=f"the {kind} in {label}"))
    names = distinct_names(
        [([table for _, table in copy.sources], [copy.target]) for one in pipelines for copy in one.copies]
        + [([], [table for _, table in change.tables]) for one in pipelines for change in one.changes]
    )
    for one in pipelines:
        location = public_path(one.path)
        texts = [(_insert(copy, names), copy.dialect) for copy in one.copies]
        for change in one.changes:
            _rename(change.tables, names)
            texts.append((change.tree.sql(get_dialect(change.dialect)), change.dialect))
        for text, dialect in texts:
            lines = (one.line,) * (text.count("\n") + 1)
            store.scripts.append(PendingScript(source, text, location, dialect=dialect, lines=lines))
        if gaps := tuple((one.line, reason) for reason in dict.fromkeys(one.gaps)):
            store.scripts.append(PendingScript(source, "", location, dialect="generic", gaps=gaps))


def _rename(tables: list[tuple[exp.Table, ExternalTable]], names: Mapping[ExternalTable, str]) -> None:
    for node, table in tables:
        named = _table(names[table])
        if not node.alias and node.name and node.name.lower() != named.name:
            node.set("alias", exp.TableAlias(this=node.this))
        for part in ("this", "db", "catalog"):
            node.set(part, named.args.get(part))


def _insert(copy: Copy, names: Mapping[ExternalTable, str]) -> str:
    _rename(copy.sources, names)
    dialect = get_dialect(copy.dialect)
    columns = [exp.to_identifier(name.lower(), quoted=True) for name in copy.columns or ()]
    target = _table(names[copy.target])
    head = (exp.Schema(this=target, expressions=columns) if columns else target).sql(dialect)
    return f"INSERT INTO {head}{' BY NAME' if copy.columns is None else ''}\n{copy.query.sql(dialect)}"


def _table(name: str) -> exp.Table:
    if name.startswith("KAFKA."):
        return exp.Table(this=exp.to_identifier(name[6:], quoted=True), db=exp.to_identifier("KAFKA"))
    parts = [name] if "/" in name else name.rsplit(".", 2)
    return table_named([exp.to_identifier(part, quoted=True) for part in parts])
