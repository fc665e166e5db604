"""Gives a script the dialect and the outcome that it had in an earlier read. See `lineage_report.reuse`."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

from lineage_report.reuse import kept_results
from lineage_report.sql.catalog import Catalog
from lineage_report.sql.parallel import Pool
from lineage_report.sql.result import Script, Statement
from lineage_report.sql.session.recorder import Outcome

_STATEMENT_FIELDS = [field.name for field in fields(Statement)]


def with_earlier_dialects(given: Sequence[Script], detected: Sequence[Script], main: str) -> Sequence[Script]:
    """Return `detected`, but with the dialect that was detected before for the same text or file.

    Detection looks at all files together, so an edit to one could otherwise change how another is read.
    """
    earlier: dict[tuple[str | None, str | None], Script] | None = kept_results("dialects")
    if earlier is None:
        return detected
    scripts = []
    chosen = {}
    for original, script in zip(given, detected, strict=True):
        if not original.dialect:
            own, source, text = script.dialect or main, script.source, script.text
            if same := earlier.get((source, text)) or earlier.get((None, text)):
                script = replace(script, dialect=same.dialect, other_dialects=same.other_dialects)
            elif edited := earlier.get((source, None)):
                # The edit may have ported the file, so what was detected now is tried if the other fails.
                others = dict.fromkeys((*edited.other_dialects, own, *script.other_dialects))
                others.pop(edited.dialect or "", None)
                script = replace(script, dialect=edited.dialect, other_dialects=tuple(others))
            elif not script.dialect:
                script = replace(script, dialect=own)
            chosen.update(dict.fromkeys([(source, text), (None, text), (source, None)], script))
        scripts.append(script)
    earlier.update(chosen)
    return scripts


class ReusingRunner(Pool):
    """Analyzes scripts as `Pool` does, unless the same script already had the same answers from a catalog.

    `kept` has each script's earlier outcomes, one for each catalog that gave other answers.
    """

    def __init__(self, scripts: Sequence[Script], kept: dict[Script, list[Outcome]]) -> None:
        super().__init__(scripts)
        self._kept = [kept.setdefault(script, []) for script in scripts]

    def run(self, indexes: Sequence[int], catalog: Catalog) -> Iterator[tuple[int, Outcome]]:
        unknown = []
        for index in indexes:
            for outcome in self._kept[index]:
                if _has_same_answers(outcome, index, catalog):
                    yield index, _copied(outcome, index)
                    break
            else:
                unknown.append(index)
        for index, outcome in super().run(unknown, catalog):
            # A call to another script's routine also depends on that script's text.
            if all(found is None or found[1] == index for found in outcome.routine_lookups.values()):
                self._kept[index].append(outcome)
                yield index, _copied(outcome, index)
            else:
                yield index, outcome


def _has_same_answers(outcome: Outcome, index: int, catalog: Catalog) -> bool:
    return all(catalog.table(name) == entry for name, entry in outcome.table_lookups.items()) and all(
        catalog.routine(name) == (found and (found[0], index))
        for name, found in outcome.routine_lookups.items()
    )


def _copied(outcome: Outcome, index: int) -> Outcome:
    """Return an outcome for the script at `index`, with statements that later steps are free to change."""
    statements = []
    for statement in outcome.statements:
        values = (getattr(statement, name) for name in _STATEMENT_FIELDS)
        one = Statement(*[value.copy() if type(value) in (list, set, dict) else value for value in values])
        one.script = index
        statements.append(one)
    routines = {name: found and (found[0], index) for name, found in outcome.routine_lookups.items()}
    return replace(outcome, statements=statements, routine_lookups=routines)
