"""A session that also records what its script says of types, descriptions and the spelling of names."""

from collections import deque
from collections.abc import Callable
from operator import attrgetter

from sqlglot import exp

from lineage_report.sql.catalog import Alteration, Catalog
from lineage_report.sql.details import TABLE, ColumnChanged, Defined, Described, Renamed, spellings_in
from lineage_report.sql.quote_patterns import LINE_BREAK
from lineage_report.sql.result import Spellings, Statement
from lineage_report.sql.script.declarations import Declaration, Declared, Index
from lineage_report.sql.session.program import Part, Program
from lineage_report.sql.session.recorder import Outcome
from lineage_report.sql.session.run import Session
from lineage_report.sql.statements import Write
from lineage_report.sql.steps import Sql, Step


class DescribingSession(Session):
    def __init__(
        self, index: int, program: Program, catalog: Catalog, load: Callable[[int], Program]
    ) -> None:
        super().__init__(index, program, catalog, load)
        self._pending: deque[Declared] = deque()
        self._known_spellings: dict[int, Spellings] = {}
        self.spellings = Spellings([], [], [])
        self._is_renaming = False
        # The offset and line of the last index, from which the next one's line is counted.
        self._last_index = 0, program.script.first_line

    def run(self) -> Outcome:
        super().run()
        self._describe_until(len(self.program.script.text))
        return self.outcome

    def _run_part(self, part: Part) -> None:
        self._pending += sorted(part.declarations, key=attrgetter("offset"))
        self._known_spellings = part.spellings
        super()._run_part(part)

    def _statement(self, step: Step) -> None:
        self._describe_until(step.start)
        known = self._known_spellings
        if id(step) not in known:
            known[id(step)] = spellings_in(step.tree) if isinstance(step, Sql) else Spellings([], [], [])
        self.spellings = known[id(step)]
        super()._statement(step)
        self.recorder.statement.spellings = self.spellings

    def _describe_until(self, offset: int) -> None:
        """Record the declarations before an offset. Their names depend on the USE statements so far."""
        table, name = None, ""
        while self._pending and self._pending[0].offset < offset:
            one = self._pending.popleft()
            if isinstance(one, Declaration):
                if one.table is not table:
                    table, name = one.table, self.locate(one.table)[0]
                column = self.names.of(one.column) if one.column else TABLE
                connector = self.connectors.get(name)
                for each in connector.tables if connector else (name,):
                    self.outcome.changes.append(
                        Described(each, column, one.data_type, one.description, one.is_new or bool(connector))
                    )
            # A migration has already run, so no later change can break its index.
            elif isinstance(one, Index) and not self.program.script.migration:
                self._add_index(one)

    def _add_index(self, index: Index) -> None:
        """Record an index as a use of its columns. It reads no rows, so it is no read of its table."""
        name, temporary = self.locate(index.table)
        if temporary or name.startswith("#") or not index.columns:
            return
        script, (offset, line) = self.program.script, self._last_index
        line += len(LINE_BREAK.findall(script.text, offset, index.offset))
        self._last_index = index.offset, line
        text = script.text[index.offset : index.end]
        statement = Statement(self._index, line, text, self.program.dialect, self.frame.routine)
        statement.uses = {(name, self.names.of(column)) for column in index.columns}
        self.outcome.statements.append(statement)

    def write(self, write: Write, is_staging: bool = False) -> None:
        super().write(write, is_staging)
        if write.connector:
            return
        if write.mode == "define" and write.temporary != "local" and not (self.depth or self._is_renaming):
            columns = tuple(one.name for one in write.relation.fields if one.name and not one.is_star)
            create = write.target.find_ancestor(exp.Create)
            keeps = bool(create and create.args.get("replace")) and self.names.is_like("postgres")
            self.outcome.changes.append(Defined(self.locate(write.target)[0], columns, self.spellings, keeps))

    def rename(self, old: exp.Table, new: exp.Table, is_staging: bool) -> None:
        name = self.locate(old)[0]
        self._is_renaming = True
        try:
            self.move(old, new, is_staging)
        finally:
            self._is_renaming = False
        if not self.depth:
            self.outcome.changes.append(Renamed(name, self.locate(new)[0], self.spellings))

    def move(self, old: exp.Table, new: exp.Table, is_staging: bool) -> None:
        """Apply a rename to the session's tables."""
        super().rename(old, new, is_staging)

    def alter(self, table: exp.Table, alteration: Alteration) -> None:
        super().alter(table, alteration)
        if not self.depth:
            name = self.locate(table)[0]
            self.outcome.changes.append(ColumnChanged(name, alteration.old, alteration.new, self.spellings))
