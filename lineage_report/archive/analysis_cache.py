"""Caches each statement's analysis in the history file, so that a run analyzes only the SQL that is new."""

import logging
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path

import duckdb
import sqlglot

import lineage_report
from lineage_report.archive.cached_runner import CachedRunner, NewAnalysis, digest
from lineage_report.archive.file import ArchiveFile
from lineage_report.archive.masking import WITHHELD
from lineage_report.errors import LineageError
from lineage_report.jobs.steps import check_edge_count
from lineage_report.options import Options
from lineage_report.resolve.script_facts import FactWriter, renamer
from lineage_report.resolve.scripts import add_analyzed, analyze_pending, named_tables
from lineage_report.sql.garbage_collection import with_infrequent_gc
from lineage_report.sql.result import Script, SqlLineage
from lineage_report.store import FACT_TABLES, Store

log = logging.getLogger(__name__)

# Besides those that the last run used, the file keeps this many analyses for each distinct statement.
SPARE_ANALYSES = 2
_FACTS = (
    *("statement_tables", "statement_edges", "column_edges", "gaps", "uses"),
    *("column_steps", "step_inputs", "earlier_statements", "column_digests"),
)
# The columns of the cache's tables. Each table also has `analysis`, the id of a script's analysis, whose
# statements are numbered from 0. `run` is the number of the last run that used the analysis.
_TABLES = {
    "summaries": ["script varchar", "summary varchar", "run integer"],
    "texts": ["statement integer", "text varchar"],
    **{table: FACT_TABLES[table] for table in _FACTS},
}


@with_infrequent_gc()
def add_cached_lineage(
    store: Store, file: ArchiveFile, source: int, options: Options, *, may_write: bool
) -> None:
    """Analyze the queued scripts as `add_script_lineage` does, with a cache for those of `source`."""
    analyses = _AnalysisCache(store, source, options)
    edges = list(_withheld_edges(store))
    store.stage("withheld_edges", ["location varchar", "table_name varchar", "upstream varchar"], edges)
    analyses.add_facts()
    # Remove the WITHHELD placeholder, so that the report does not show it as the job's SQL.
    store.db.execute(f"""
        update gaps set reason = 'Its SQL is not in the history file, as it could not be redacted safely'
        where statement in (select statement from statements where text = '{WITHHELD}');
        insert into statement_edges by name
        select statement, table_name, upstream from statements join withheld_edges using (location)
        where text = '{WITHHELD}' and table_name <> upstream;
        drop table withheld_edges;
        update statements set text = null, why_no_text = 'not in history' where text = '{WITHHELD}'
    """)
    if may_write and analyses.are_changed:
        try:
            with file.locked(), file.drafted():
                analyses.save()
        except LineageError as error:
            log.info("%s", error)
            store.notes.append(
                "The history file could not take the SQL's analyses, so it is read again next time."
            )
    store.db.execute("".join(f"drop table analyzed_{table};" for table in _TABLES))


def _withheld_edges(store: Store) -> Iterator[tuple[str, str, str]]:
    """Yield the edges of each job whose SQL could not be stored, so that the page can say why it has none."""
    for script in store.scripts:
        if (job := script.job) and script.text == WITHHELD:
            check_edge_count(len(job.inputs) * len(job.outputs), script.location)
            yield from product([script.location], job.outputs, job.inputs)


@cache
def engine_digest() -> str:
    """A digest of our code and of the libraries' versions. Any change to them empties the cache."""
    folder = Path(lineage_report.__file__).parent
    sources = sorted(path for path in folder.rglob("*") if path.suffix in (".py", ".sql"))
    versions = [package.__version__ for package in (lineage_report, sqlglot, duckdb)]
    return digest(
        repr((versions, sys.version_info[:2])) + "".join(path.read_text(encoding="utf-8") for path in sources)
    )


class _AnalysisCache:
    """The cache during one run. It works on copies of the file's tables, such as `analyzed_texts`."""

    def __init__(self, store: Store, source: int, options: Options) -> None:
        self._store, self._source, self._options = store, source, options
        self._keys: dict[int, str] = {}
        self._engine = CachedRunner([], {}, {})
        self._create_tables()
        # Start with an empty cache if the file is too old to have these tables, or if they are damaged.
        with suppress(duckdb.Error):
            if store.db.execute("from archive.analyzed_with").fetchall() == [(engine_digest(),)]:
                self._copy_tables()

    @property
    def are_changed(self) -> bool:
        return bool(self._engine.new)

    def add_facts(self) -> None:
        store, options = self._store, self._options
        lineage, names = analyze_pending(store, store.scripts, options, self._cached_runner)
        self._add_to_cache(self._engine.new)
        (earlier,) = store.row("select count(*) from statements")
        firsts: dict[int, int] = {}
        for number, statement in enumerate(lineage.statements, earlier):
            firsts.setdefault(statement.script, number)
        last = self._engine.last
        add_analyzed(store, lineage, names, options, outlined=last)
        rows = [(last[script], first) for script, first in firsts.items() if script in last]
        store.stage("shown_analyses", ["analysis uuid", "first integer"], rows)
        shown = """
            select * exclude (analysis, first) replace (first + statement as statement)
            from analyzed_{} join shown_analyses using (analysis)
        """
        for table in _FACTS:
            store.db.execute(f"insert into {table} by name {shown.format(table)}")
        store.db.execute(f"""
            update statements set text = found.text from ({shown.format("texts")}) as found
            where found.statement = statements.statement;
            drop table shown_analyses
        """)

    def save(self) -> None:
        """Write the cache to the history file's draft. If it is full, drop the least recently used."""
        db, used = self._store.db, self._engine.used
        self._store.stage("used_analyses", ["analysis uuid"], [(each,) for each in used])
        (statements,) = self._store.row(
            "select count(distinct (inputs, outputs, fingerprint)) from draft.statements"
        )
        db.execute(f"""
            update analyzed_summaries set run = (select coalesce(max(run), 0) + 1 from analyzed_summaries)
            where analysis in (from used_analyses);
            create or replace temp table used_analyses as
            select analysis from analyzed_summaries
            order by run desc, analysis limit {len(used) + SPARE_ANALYSES * statements};
            create or replace table draft.analyzed_with as select '{engine_digest()}' as engine
        """)
        for table in _TABLES:
            db.execute(f"""
                create or replace table draft.analyzed_{table} as
                from analyzed_{table} semi join used_analyses using (analysis)
            """)
        db.execute("drop table used_analyses")

    def _create_tables(self) -> None:
        for table, columns in _TABLES.items():
            self._store.stage(f"analyzed_{table}", ["analysis uuid", *columns], [])

    def _copy_tables(self) -> None:
        try:
            for table in _TABLES:
                self._store.db.execute(f"insert into analyzed_{table} from archive.analyzed_{table}")
        except duckdb.Error:
            self._create_tables()

    def _cached_runner(self, scripts: Sequence[Script]) -> CachedRunner:
        """The runner that the SQL engine should use for these scripts."""
        naming = self._options.naming
        settings = repr(
            (self._options.keep_literals, naming.database, naming.schema, naming.drop, naming.rewrite)
        )
        self._keys = {
            index: digest(
                f"{settings}{script.has_placeholders}{script.dialect!r}{script.job.inputs}{script.job.outputs}{script.text}"
            )
            for index, script in enumerate(self._store.scripts)
            if script.job and script.source == self._source
        }
        known = defaultdict(list)
        query = "select script, replace(analysis::varchar, '-', ''), summary from analyzed_summaries"
        for key, analysis, summary in self._store.db.execute(query).fetchall():
            known[key].append((analysis, summary))
        self._engine = CachedRunner(scripts, self._keys, known)
        return self._engine

    def _add_to_cache(self, new: Sequence[NewAnalysis]) -> None:
        """Cache new analyses. A script that the engine ran twice gives two, as the next run needs both."""
        if not new:
            return
        store = self._store
        new = list({each.analysis: each for each in new}.values())
        names = named_tables(store, (one for each in new for one in each.statements), self._options)
        writer = FactWriter(SqlLineage("", [], {}, set()), self._options)
        ordinals = []
        for each in new:
            script = store.scripts[each.script]
            for ordinal, statement in enumerate(each.statements):
                writer.add(statement, script, renamer(names, script))
                ordinals.append((each.analysis, ordinal))
        texts = [
            (*ordinal, row.statement, row.text)
            for ordinal, row in zip(ordinals, writer.facts.statements, strict=True)
        ]
        summaries = [(each.analysis, self._keys[each.script], each.summary, 0) for each in new]
        store.stage("new_summaries", ["analysis uuid", *_TABLES["summaries"]], summaries)
        store.stage("new_texts", ["analysis uuid", "ordinal integer", *_TABLES["texts"]], texts)
        for table in _TABLES:
            # An analysis whose summary was damaged is in the cache already, and has been made again.
            store.db.execute(
                f"delete from analyzed_{table} where analysis in (select analysis from new_summaries)"
            )
        for table in _FACTS:
            store.stage("new_facts", _TABLES[table], getattr(writer.facts, table))
            store.db.execute(f"""
                insert into analyzed_{table} by name
                select analysis, new_facts.* replace (ordinal as statement)
                from new_facts join new_texts using (statement)
            """)
        store.db.execute("""
            insert into analyzed_summaries from new_summaries;
            insert into analyzed_texts select analysis, ordinal, text from new_texts;
            drop table new_summaries; drop table new_texts; drop table new_facts
        """)
