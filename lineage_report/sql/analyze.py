"""The entry points of the SQL engine, which finds the table and column lineage of SQL text."""

import logging
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import repeat

from lineage_report.errors import UsageError
from lineage_report.reuse import kept_results
from lineage_report.sql.catalog import Catalog, CatalogUpdates, Entry, GivenTables
from lineage_report.sql.column_steps import LazySteps, StatementSteps
from lineage_report.sql.combining import combine_outcomes
from lineage_report.sql.detect import detect_dialect, likeliest_dialect
from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.file_dialects import with_file_dialects
from lineage_report.sql.garbage_collection import with_infrequent_gc
from lineage_report.sql.ordering import run_in_order
from lineage_report.sql.parallel import Pool, worker_count
from lineage_report.sql.result import Script, SqlLineage
from lineage_report.sql.reusing import ReusingRunner, with_earlier_dialects
from lineage_report.sql.runner import Runner
from lineage_report.sql.script import notebooks
from lineage_report.sql.session.recorder import Outcome

# The most passes over the scripts. Without a limit, circular definitions could keep changing forever.
MAX_PASSES = 8
_PROGRESS_SECONDS = 2

_DEFINES = re.compile(r"create(?<!\wcreate)\s")
_NO_UPDATES = CatalogUpdates()
_log = logging.getLogger(__name__)

Tables = Mapping[str, Sequence[str] | Entry]
RunnerFor = Callable[[Sequence[Script]], Runner | Pool]


@with_infrequent_gc()
def analyze_sql(
    text: str,
    dialect: str | None = None,
    tables: Tables | None = None,
    database: str | None = None,
    schema: str | None = None,
) -> SqlLineage:
    """Return the lineage of one script. `tables` gives the columns of tables that it does not define.

    >>> analyze_sql("INSERT INTO b SELECT * FROM a", "postgres").table_edges
    {('a', 'b')}
    """
    # Detection parses the text on trial. The first dialect that it would try nearly always wins, so the
    # analysis itself serves as that trial.
    likeliest = None if dialect else likeliest_dialect(text)
    script = Script(text, "", dialect or likeliest, database, schema)
    lineage = _analyze_alone(script, tables)
    if likeliest and not lineage.is_fully_parsed and (detected := detect_dialect([text])) != likeliest:
        script = replace(script, dialect=detected)
        lineage = _analyze_alone(script, tables)
    steps = _StepsOnDemand(script, dict(tables or {}))
    for position, statement in enumerate(lineage.statements):
        find = partial(steps.of_statement, position)
        for edge in statement.column_edges:
            edge.find_steps_with(find)
    return lineage


class _StepsOnDemand:
    """Analyzes a script again when an edge's steps are first read, so other callers pay nothing."""

    def __init__(self, script: Script, tables: Tables) -> None:
        self._script, self._tables = script, tables
        self._steps: list[LazySteps | None] | None = None
        self._last: tuple[int, StatementSteps | None] = -1, None

    def of_statement(self, position: int) -> StatementSteps | None:
        if self._steps is None:
            lineage = _analyze_alone(replace(self._script, records_steps=True), self._tables)
            self._steps = [statement.steps for statement in lineage.statements]
        # A long script's steps are unpacked on each call, and a statement may have many edges.
        if (last := self._last)[0] != position:
            steps = self._steps[position]
            last = self._last = position, steps() if steps else None
        return last[1]


def _analyze_alone(script: Script, tables: Tables | None) -> SqlLineage:
    return analyze_scripts([script], script.dialect, tables, runner=_quick_runner)


def _quick_runner(scripts: Sequence[Script]) -> Runner:
    return Runner(scripts, skip_observations_if_single=True)


def runner_for(scripts: Sequence[Script]) -> Runner | Pool:
    if (kept := kept_results("outcomes")) is not None:
        return ReusingRunner(scripts, kept)
    if len(scripts) > 1 and (count := worker_count(scripts)) > 1:
        return Pool(scripts, count)
    return Runner(scripts)


@with_infrequent_gc()
def analyze_scripts(
    scripts: Sequence[Script],
    dialect: str | None = None,
    tables: Tables | None = None,
    database: str | None = None,
    schema: str | None = None,
    runner: RunnerFor = runner_for,
) -> SqlLineage:
    """Return the lineage of several scripts. They may use each other's tables and routines, in any order."""
    tables = tables or {}
    if any(map(isinstance, tables.values(), repeat(str))):
        name = next(name for name, columns in tables.items() if isinstance(columns, str))
        raise UsageError(f"The columns of {name} are one string. Give them as a list of names.")
    if not dialect:
        detected, dialect = _detected(scripts)
        scripts = with_earlier_dialects(scripts, with_file_dialects(detected, dialect), dialect)
    get_dialect(dialect)
    scripts = [_with_defaults(script, dialect, database, schema) for script in scripts]
    with closing(runner(scripts)) as running:
        outcomes, catalog = _run_until_stable(scripts, tables, running)
    return combine_outcomes(dialect, scripts, outcomes, catalog)


def _detected(scripts: Sequence[Script]) -> tuple[list[Script], str]:
    """Detect the dialect of the scripts that name none. Return the scripts and that dialect.

    A Databricks notebook is recognized by its header. It gets its own dialect, and does not affect the
    dialect of the other scripts.
    """
    unknown = [script.text for script in scripts if not script.dialect]
    dialect = detect_dialect([text for text in unknown if not notebooks.is_notebook(text)] or unknown)
    return [
        replace(one, dialect=notebooks.DIALECT)
        if not one.dialect and notebooks.is_notebook(one.text)
        else one
        for one in scripts
    ], dialect


def _with_defaults(script: Script, dialect: str, database: str | None, schema: str | None) -> Script:
    defaults = script.dialect or dialect, script.database or database, script.schema or schema
    get_dialect(defaults[0])
    if defaults == (script.dialect, script.database, script.schema):
        return script
    # With thousands of short scripts, `dataclasses.replace` would be noticeably slower.
    return Script(
        script.text,
        script.source,
        *defaults,
        script.objects,
        script.first_line,
        script.persistent_tables,
        script.keeps_details,
        script.migration,
        script.is_file,
        script.other_dialects,
        script.records_steps,
        script.hashes_literals,
    )


def _run_until_stable(
    scripts: Sequence[Script], tables: Tables, runner: Runner | Pool
) -> tuple[list[Outcome], Catalog]:
    """Analyze the scripts in passes, until the catalog no longer changes any result.

    Scripts with a CREATE statement go first. The next passes take the other scripts, and repeat any script
    that looked up something that has since changed in the catalog.
    """
    outcomes: dict[int, Outcome] = {}
    given = GivenTables(tables)
    catalog = Catalog(given, {})
    everything = [index for index, script in enumerate(scripts) if not script.migration]
    migrations = None
    if len(everything) < len(scripts):
        from lineage_report.sql.migrations import Migrations

        migrations = Migrations(scripts, given)
        outcomes |= migrations.outcomes
        catalog = Catalog(given, _updates(outcomes))
    defining = len(scripts) > 1 and {
        index: scripts[index] for index in everything if _DEFINES.search(scripts[index].text.lower())
    }
    results = run_in_order(defining, runner, catalog) if defining else runner.run(everything, catalog)
    reported = time.monotonic()
    for _ in range(MAX_PASSES):
        for index, outcome in results:
            outcomes[index] = outcome
            if time.monotonic() - reported > _PROGRESS_SECONDS:
                reported = time.monotonic()
                _log.info("Read %s of %s SQL scripts", f"{len(outcomes):,}", f"{len(scripts):,}")
        if updates := _updates(outcomes):
            catalog = Catalog(given, updates)
        if migrations and migrations.refresh(catalog, updates):
            outcomes |= migrations.outcomes
            catalog = Catalog(given, _updates(outcomes))
        pending = [
            index for index in everything if index not in outcomes or outcomes[index].is_stale(catalog)
        ]
        if not pending:
            break
        results = runner.run(pending, catalog)
    return [outcomes[index] for index in range(len(scripts))], catalog


def _updates(outcomes: Mapping[int, Outcome]) -> dict[int, CatalogUpdates]:
    return {index: outcome.updates for index, outcome in outcomes.items() if outcome.updates != _NO_UPDATES}
