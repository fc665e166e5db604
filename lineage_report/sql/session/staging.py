"""Finds staging tables: those that a script creates and fills, and then renames, swaps or drops."""

import re
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from sqlglot import exp

from lineage_report.sql.names import Names
from lineage_report.sql.result import Script
from lineage_report.sql.session.naming import Naming
from lineage_report.sql.statements.insert import into_of
from lineage_report.sql.statements.model import table_of
from lineage_report.sql.steps import BeginRoutine, Call, EndRoutine, Sql, Step

# Matches a statement that may end the life of a staging table. The group holds the table's name.
_ENDING = re.compile(r"\b(?:DROP|ALTER|RENAME)\s([^;\n]{1,200})", re.IGNORECASE)
_WORD = re.compile(r"\w+")


@dataclass(slots=True)
class _CreatedTable:
    # The `number` of the step that creates it.
    step: int
    is_filled: bool


def may_have_staging(steps: list[Step]) -> bool:
    return any(isinstance(step, Sql) and isinstance(step.tree, exp.Drop | exp.Alter) for step in steps)


class StagingFinder:
    """Visits the steps of a script in order. Call `finish` after the last."""

    def __init__(self, script: Script, names: Names) -> None:
        self.naming = Naming(script, names)
        self.known = {name.lower() for name in script.objects}
        self.persistent_tables = script.persistent_tables
        self.created: dict[str, _CreatedTable] = {}
        self.outer: list[dict[str, _CreatedTable]] = []
        self.swapped: list[list[_CreatedTable]] = []
        # The `number` of each step that creates a staging table, in the order in which they were found.
        self.staging: list[int] = []
        self._text = script.text
        self._unfilled_count = 0

    def finish(self) -> None:
        staging = set(self.staging)
        for pair in self.swapped:
            # If neither swapped table is dropped, the newer one is the staging table: it was built to replace
            # the other.
            if pair and not any(created.step in staging for created in pair):
                self.end(max(pair, key=attrgetter("step")))
                staging.update(self.staging[-1:])

    def expects_end(self, steps: range, start: int, end: int) -> bool:
        """Guess whether a table that these steps create is dropped or renamed in `text[start:end]`.

        The guess only decides how much of a long script is parsed before it is analyzed.
        """
        for name, created in reversed(self.created.items()):
            if created.step < steps.start:
                break
            last_words = _WORD.findall(name.lower())[-1:] if created.step in steps else ()
            if any(start <= self._endings.get(word, -1) < end for word in last_words):
                return True
        return False

    @cached_property
    def _endings(self) -> dict[str, int]:
        """For each word that follows DROP, ALTER or RENAME, the last offset at which it does."""
        found = _ENDING.finditer(self._text)
        return {word: one.start() for one in found for word in _WORD.findall(one[1].lower())}

    def key(self, table: exp.Table) -> str:
        name = self.naming.full(table)
        # BigQuery shards share one name in the results, but dropping an old shard does not drop the new one.
        return self.naming.written(table) if name.endswith("*") else self.naming.spellings(name)[0]

    def visit(self, step: Step) -> None:
        if isinstance(step, BeginRoutine):
            self.outer.append(self.created)
            self.created = {}
        elif isinstance(step, EndRoutine) and self.outer:
            self.created = self.outer.pop()
        elif isinstance(step, Call):
            self.fill(step.into)
        elif isinstance(step, Sql):
            self.statement(step, step.tree)

    def statement(self, step: Sql, tree: exp.Expr) -> None:
        if isinstance(tree, exp.Use):
            self.naming.use(tree)
        elif isinstance(tree, exp.Create):
            self.create(tree.this, step, bool(tree.expression or tree.args.get("clone")))
        elif isinstance(tree, exp.Query) and (into := into_of(tree)):
            self.create(into.this, step, True)
        elif isinstance(tree, exp.Drop):
            for table in dropped_tables(tree):
                self.end(self.created.pop(self.key(table), None))
        elif isinstance(tree, exp.Alter) and isinstance(tree.this, exp.Table):
            for action in tree.args.get("actions") or ():
                if isinstance(action, exp.AlterRename):
                    self.end(self.created.pop(self.key(tree.this), None))
                    self.create(self.naming.new_name(tree.this, action.this), step, True)
                elif isinstance(action, exp.SwapTable):
                    pair = (self.created.get(self.key(table)) for table in (tree.this, action.this))
                    self.swapped.append([created for created in pair if created])
        elif self._unfilled_count:
            for write in tree.find_all(exp.Insert, exp.Merge, exp.Copy, exp.LoadData):
                self.fill(write.this)
            self.fill(step.output and step.output.this)

    def create(self, target: exp.Expr, step: Step, is_filled: bool) -> None:
        if (table := table_of(target)) is None:
            return
        name = self.naming.full(table).lower()
        if name not in self.known and name not in self.persistent_tables:
            # `expects_end` needs the tables in the order of their steps.
            self.created.pop(key := self.key(table), None)
            self.created[key] = _CreatedTable(step.number, is_filled)
            self._unfilled_count += not is_filled

    def fill(self, target: exp.Expr | None) -> None:
        if (table := table_of(target)) and (created := self.created.get(self.key(table))):
            self._unfilled_count -= not created.is_filled
            created.is_filled = True

    def end(self, created: _CreatedTable | None) -> None:
        # Only a table that the script fills is a staging table. Otherwise its rows come from elsewhere.
        if created and created.is_filled:
            self.staging.append(created.step)


def dropped_tables(tree: exp.Expr) -> list[exp.Table]:
    if not str(tree.args.get("kind")).upper().endswith(("TABLE", "VIEW")):
        return []
    return [table for table in tree.args.get("tables") or () if isinstance(table, exp.Table)]
