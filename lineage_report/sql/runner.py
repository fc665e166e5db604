"""Analyzes scripts in the current process, and caches the syntax trees of those that may be run again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from lineage_report.sql.catalog import Catalog
from lineage_report.sql.detect import best_dialect
from lineage_report.sql.garbage_collection import free_young_trees
from lineage_report.sql.result import Gap, Script, Statement
from lineage_report.sql.session.describing import DescribingSession
from lineage_report.sql.session.program import Program, StartAgainError
from lineage_report.sql.session.recorder import Outcome
from lineage_report.sql.session.run import Session

# How much SQL text may have its trees cached. Trees take about a hundred times the memory of their text.
MAX_CACHED_CHARACTERS = 4_000_000
# After this many characters of SQL, expressions are turned into text right after each script. That frees
# their syntax trees, and costs less than the garbage collector's repeated scans of them.
MAX_UNPRINTED_CHARACTERS = 200_000


class Runner:
    def __init__(self, scripts: Sequence[Script], skip_observations_if_single: bool = False) -> None:
        """Prepare to analyze these scripts, each of which must name its dialect.

        With `skip_observations_if_single`, a script of one statement does not track observed columns, which
        is faster.
        """
        self._scripts, self._skip_observations_if_single = scripts, skip_observations_if_single
        self._programs: dict[int, Program] = {}
        # The scripts whose other dialects have been tried, each with the dialect that read it best.
        self._settled: dict[int, Script] = {}
        self._cached = self._unprinted = 0

    def run(self, indexes: Sequence[int], catalog: Catalog) -> Iterator[tuple[int, Outcome]]:
        for index in indexes:
            outcome = self._outcome(index, catalog)
            if self._unprinted > MAX_UNPRINTED_CHARACTERS:
                free_young_trees()
            yield index, outcome

    def _outcome(self, index: int, catalog: Catalog) -> Outcome:
        try:
            program = self._program(index)
            outcome = self._run(index, program, catalog)
            if index not in self._programs and _may_run_again(program.script, outcome):
                self._cache(index, program)
            self._unprinted += len(program.script.text)
            if self._unprinted > MAX_UNPRINTED_CHARACTERS and not program.is_long:
                outcome.print_expressions()
        except Exception as error:
            reason = f"The script could not be analyzed ({type(error).__name__})"
            return failed(index, self._scripts[index], reason)
        return outcome

    def close(self) -> None:
        self._programs.clear()

    def _run(self, index: int, program: Program, catalog: Catalog) -> Outcome:
        kind = DescribingSession if program.script.keeps_details else Session
        session = kind(index, program, catalog, self._called)
        is_single = program.step_count == 1 and not program.is_long
        session.tables.tracks_observed_columns = not (self._skip_observations_if_single and is_single)
        with suppress(StartAgainError):
            return session.run()
        del session
        return self._run(index, program, catalog)

    def _cache(self, index: int, program: Program) -> None:
        # A long script's program holds no trees.
        if program.is_long or self._cached < MAX_CACHED_CHARACTERS:
            self._programs[index] = program
            self._cached += 0 if program.is_long else len(program.script.text)

    def _program(self, index: int) -> Program:
        script = self._settled.get(index) or self._scripts[index]
        program = self._programs.get(index)
        if program:
            return program
        program = Program(script, script.dialect or "")
        if script.other_dialects and (program.is_long or program.has_unreadable_steps):
            dialect = best_dialect(script.text, (program.dialect, *script.other_dialects))
            if dialect != program.dialect:
                program.read_outline()
                program = Program(script, dialect) if program.has_unreadable_steps else program
            self._settled[index] = replace(script, dialect=program.dialect, other_dialects=())
        return program

    def _called(self, index: int) -> Program:
        """Return the program of a script whose routine another script calls.

        Such a program is always cached.
        """
        program = self._programs.setdefault(index, self._program(index))
        program.read_outline()
        return program


def _may_run_again(script: Script, outcome: Outcome) -> bool:
    """Return whether a later pass is likely to analyze this script again.

    A script with definitions first runs before the catalog is complete, though a file runs after those that
    create its tables. A script with gaps may have them resolved by what other scripts show.
    """
    updates = outcome.updates
    return bool((updates.definitions and not script.is_file) or updates.routines or outcome.has_gaps)


def failed(index: int, script: Script, reason: str) -> Outcome:
    gap = Gap(script.source, script.first_line, reason, script.text)
    return Outcome([Statement(index, script.first_line, script.text, script.dialect or "", gaps=[gap])])
