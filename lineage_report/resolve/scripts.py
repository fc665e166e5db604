"""Analyzes all sources' SQL together, so that a script can use the columns that another one defines."""

import logging
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from lineage_report.options import Naming, Options
from lineage_report.resolve.naming import table_names
from lineage_report.resolve.rendered_scripts import in_file_terms
from lineage_report.resolve.script_facts import BulkWriter, Names, renamer
from lineage_report.sql.analyze import RunnerFor, analyze_scripts, runner_for
from lineage_report.sql.catalog import Entry
from lineage_report.sql.garbage_collection import with_infrequent_gc
from lineage_report.sql.lone_query import filling
from lineage_report.sql.result import Script, SqlLineage, Statement
from lineage_report.sql.statements import Layout
from lineage_report.store import PendingScript, Store
from lineage_report.templating.unknown import NOT_A_TABLE

log = logging.getLogger(__name__)

# Facts go to the store in batches, as they take several times more memory on the way there than in it.
_STATEMENTS_AT_ONCE = 1_000


@dataclass(frozen=True)
class SessionScript(PendingScript):
    """One statement from a logged session.

    `setup` is the earlier SQL that made its temporary tables. It is analyzed too, but adds no facts.
    `objects` are the full names that the warehouse lists, which complete the short ones in the SQL.
    """

    setup: str = ""
    objects: tuple[str, ...] = ()


@with_infrequent_gc()
def add_script_lineage(store: Store, options: Options) -> None:
    """Analyze the SQL that the sources collected, and store its lineage."""
    add_analyzed(store, *analyze_pending(store, store.scripts, options), options)


def add_analyzed(
    store: Store, lineage: SqlLineage, names: Names, options: Options, outlined: Container[int] = ()
) -> None:
    """Store the lineage of `store.scripts`, and empty that list.

    `outlined` has the indexes of the scripts whose text, tables, edges and gaps the caller adds itself.
    """
    if not options.dialect and not all(script.dialect for script in store.scripts):
        _note_file_dialects(store, lineage)
    writer = BulkWriter(lineage, options)
    for statement in lineage.statements:
        script = store.scripts[statement.script]
        add = writer.add_outline if statement.script in outlined else writer.add
        add(statement, script, renamer(names, script))
        if len(writer.facts.statements) >= _STATEMENTS_AT_ONCE:
            writer.add_to(store)
    if declaring := [script.source for script in store.scripts if not (script.job or script.observed)]:
        writer.add_definitions(declaring[0], names.get)
    store.complete_names.update(filter(None, map(names.get, _complete_names(lineage))))
    writer.add_to(store)
    store.scripts.clear()


def _complete_names(lineage: SqlLineage) -> set[str]:
    """Return the names that are no short form of a name in a catalog, such as a Paimon catalog in Flink.

    These are Doris's and StarRocks's own tables, and those that Flink copies to or from such a longer name.
    """
    names: set[str] = set()
    for one in lineage.statements:
        if one.dialect in ("doris", "starrocks"):
            names |= one.writes
        elif one.dialect == "flink":
            names |= {
                short
                for edge in one.table_edges
                for short, long in (edge, edge[::-1])
                if long.endswith(f".{short}")
            }
    return names


def analyze_pending(
    store: Store,
    scripts: Sequence[PendingScript],
    options: Options,
    runner: RunnerFor = runner_for,
) -> tuple[SqlLineage, Names]:
    """Analyze the scripts, without adding any facts to the store.

    Returns their lineage, and a map from each table name in the SQL to its name after the naming rules.
    """
    log.info("Reading the SQL")
    persistent = frozenset() if all(script.job for script in scripts) else _persistent_tables(store)
    lineage = analyze_scripts(
        [_for_engine(script, persistent, options.dialect) for script in scripts],
        dialect=options.dialect,
        tables=_known_columns(store),
        database=options.naming.database,
        schema=options.naming.schema,
        runner=runner,
    )
    lineage.statements = [
        statement
        for statement in lineage.statements
        if not _setup(script := scripts[statement.script]) or statement.line >= script.first_line
    ]
    lineage.statements = in_file_terms(lineage.statements, scripts)
    return lineage, named_tables(store, lineage.statements, options, lineage.columns)


def named_tables(
    store: Store, statements: Iterable[Statement], options: Options, more: Iterable[str] = ()
) -> Names:
    spellings = set(more)
    for statement in statements:
        spellings.update(statement.reads, statement.writes, *statement.table_edges)
    # The engine has already completed short names.
    rules = Naming(drop=options.naming.drop, rewrite=options.naming.rewrite)
    unnamed = {name for name in spellings if NOT_A_TABLE in name}
    return dict(table_names(store, spellings - unnamed, rules)) | dict.fromkeys(unnamed)


def _note_file_dialects(store: Store, lineage: SqlLineage) -> None:
    """Say which dialects the scripts were read in and, if there are several, for how many files each."""
    read_as = list(zip(store.scripts, lineage.script_dialects, strict=True))
    files = {(script.location, dialect) for script, dialect in read_as if _is_file(script)}
    counts = Counter(dialect for _, dialect in files)
    has_others = bool(counts.keys() - {lineage.dialect})
    if not has_others or not all(script.dialect or _is_file(script) for script in store.scripts):
        note_dialect(store, lineage)
    if has_others:
        listed = ", ".join(
            f"{dialect} ({count:,} file{'s' * (count > 1)})"
            for dialect, count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))
        )
        store.note_once(f"The SQL files were read as {listed}. --dialect or [[files]] chooses another.")


def _is_file(script: PendingScript) -> bool:
    return not (script.observed or isinstance(script, SessionScript) or (script.job and script.job.ran))


def note_dialect(store: Store, lineage: SqlLineage) -> None:
    note = (
        f"The SQL was read as {lineage.dialect or 'generic SQL'}, the dialect that fits it best. "
        "--dialect chooses another."
    )
    store.note_once(note)


def _setup(script: PendingScript) -> str:
    return script.setup if isinstance(script, SessionScript) else ""


def _for_engine(script: PendingScript, persistent: frozenset[str], dialect: str | None) -> Script:
    text = script.text
    if script.target:
        text = filling(text, script.target, script.dialect or dialect, is_view=script.target_is_view)
    objects = (*script.job.inputs, *script.job.outputs) if script.job else ()
    if isinstance(script, SessionScript):
        objects = script.objects
    return Script(
        _setup(script) + text,
        script.location,
        script.dialect,
        script.database,
        script.schema,
        objects,
        script.first_line - _setup(script).count("\n"),
        # A job does not need these, as its recorded inputs and outputs say which tables are persistent.
        persistent_tables=frozenset() if script.job else persistent,
        keeps_details=not (script.job or script.observed),
        migration=script.migration,
        is_file=_is_file(script),
        records_steps=True,
        # The literals in a job's SQL differ from run to run.
        hashes_literals=_is_file(script),
    )


def _persistent_tables(store: Store) -> frozenset[str]:
    """The tables that a job history names, with and without their database and schema.

    The SQL engine must not take these for temporary tables, even if a script creates and drops them.
    """
    names = store.db.execute("""
        select table_name from costs where table_name is not null
        union select unnest([table_name, upstream]) from edges
        where evidence in ('run', 'failed') and upstream is not null
    """).fetchall()
    return frozenset(name.lower().split(".", cut)[-1] for (name,) in names for cut in range(3))


def _known_columns(store: Store) -> dict[str, list[str] | Entry]:
    """Return each table's known columns, for the SQL analysis.

    The analysis knows a table by its name alone. So if sources list different columns for one name, none of
    those lists is used.
    """
    query = """
        select table_name, columns, kinds from (
            select source, system, table_name, list(column_name order by ordinal) as columns,
                   list([column_name, kind]) filter (kind is not null) as kinds
            from table_columns where ordinal is not null and kind is distinct from 'partial'
            group by source, system, table_name
        )
        qualify count(distinct lower(columns::varchar)) over (partition by lower(table_name)) = 1
            and system is null
        order by source, table_name
    """
    partial = "select table_name, list(lower(column_name) order by column_name) from table_columns "
    partial += "where kind = 'partial' and system is null group by all"
    known: dict[str, list[str] | Entry] = {
        table: Entry(known_columns=tuple(dict.fromkeys(some)))
        for table, some in store.db.execute(partial).fetchall()
    }
    for table, columns, kinds in store.db.execute(query).fetchall():
        if kinds:
            generated = frozenset(name for name, kind in kinds if kind == "generated")
            invisible = frozenset(name for name, kind in kinds if kind == "invisible")
            known[table] = Entry(Layout(tuple(columns), generated, invisible=invisible), is_given=True)
        elif not (isinstance(other := known.get(table), Entry) and other.layout):
            known[table] = columns
    return known
