"""Checks that every table named in a script was seen by the analysis, and reports the missed ones as gaps.

For example, in `COMMIT INSERT INTO t SELECT a FROM s` a semicolon is missing, and the whole text is skipped
as a harmless COMMIT. The tokens still name `t` and `s`, so this check reports a gap.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from sqlglot import exp

from lineage_report.sql.quote_patterns import LINE_BREAK
from lineage_report.sql.script.mentions import Mention, Mentions
from lineage_report.sql.steps import (
    Assign,
    BeginRoutine,
    Call,
    EndRoutine,
    Return,
    Sql,
    Step,
    Unreadable,
    tree_of,
)

_WORD = re.compile(r"\w+")
_MAX_NAMES = 5
_START = attrgetter("start")

# The offset of a statement, the tables that one of its steps read, and those that it wrote.
_Used = tuple[int, list[exp.Table], list[exp.Table]]


class Loss(NamedTuple):
    """A statement that names tables which the analysis missed. It is reported as a gap."""

    # The step that names the tables. If their text is in no step, this is a new step that spans it.
    step: Step
    routine: BeginRoutine | None
    reason: str


class Coverage:
    """Collects the tables that each step read or wrote, and then finds the named tables that no step used.

    A long script is checked one part at a time.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        # The routines that are open after the parts so far, and the last step built for skipped text.
        self._inside: list[BeginRoutine] = []
        self._skipped = Step(0, 0, 1)
        # Whether any named table was not met at its own offset. It may still be matched by its name.
        self.has_unmatched = False
        # The tables that each statement of the part read and wrote, and the statements that already have a
        # gap. A statement is identified by its start offset, because one statement may give several steps.
        self._used: list[_Used] = []
        self._gaps: set[int] = set()

    def add(self, step: Step, read: list[exp.Table], written: list[exp.Table], is_gap: bool) -> None:
        """Records the tables that a step read and wrote.

        `is_gap` means that the step is already reported as a gap.
        """
        if is_gap or type(step) is Unreadable:
            self._gaps.add(step.start)
        self._used.append((step.start, read, written))

    def losses(self, steps: list[Step], mentions: Mentions) -> list[Loss]:
        """Returns the statements of a part that name a table which no step read or wrote."""
        # Most names are matched quickly by their offsets.
        written_offsets = _offsets([table for _, _, written in self._used for table in written])
        offsets = written_offsets | _offsets([table for _, read, _ in self._used for table in read])
        unmatched = [
            mention
            for mention in mentions.tables
            if mention.offset not in (written_offsets if mention.role == "written" else offsets)
        ]
        routines = self._follow_routines(steps)
        losses = []
        if unmatched:
            self.has_unmatched = True
            check = _Check(self._text, steps, mentions, self._used, self._gaps, routines, self._skipped)
            losses, self._skipped = list(check.losses(unmatched)), check.skipped_step
        self._used, self._gaps = [], set()
        return losses

    def _follow_routines(self, steps: list[Step]) -> list[tuple[int, BeginRoutine | None]]:
        """Lists each offset at which a routine starts or ends, with the routine that the text is then in."""
        inside = self._inside
        changes = [(0, inside[-1] if inside else None)]
        for step in steps:
            if type(step) is BeginRoutine:
                inside.append(step)
            elif type(step) is EndRoutine:
                del inside[-1:]
            else:
                continue
            changes.append((step.start, inside[-1] if inside else None))
        return changes


class _Check:
    """Compares by name the tables of one part that could not be matched by their offsets."""

    def __init__(
        self,
        text: str,
        steps: list[Step],
        mentions: Mentions,
        used: list[_Used],
        gaps: set[int],
        routines: list[tuple[int, BeginRoutine | None]],
        skipped_step: Step,
    ) -> None:
        self._text, self._steps, self._mentions = text, steps, mentions
        self._used, self._gaps, self._routines, self.skipped_step = used, gaps, routines, skipped_step
        self._names: dict[tuple[int, bool], _UsedNames] = {}

    def losses(self, unmatched: list[Mention]) -> Iterator[Loss]:
        lost: dict[int, tuple[Step, list[Mention]]] = {}
        for mention in sorted(unmatched, key=attrgetter("offset")):
            steps = self._steps_at(mention.offset)
            if any(self._accounts_for(step, mention) for step in steps):
                continue
            if not steps and mention.offset >= self.skipped_step.end:
                self.skipped_step = self._skipped_step(mention, self.skipped_step)
            step = steps[0] if steps else self.skipped_step
            lost.setdefault(id(step), (step, []))[1].append(mention)
        for step, mentions in lost.values():
            yield Loss(step, self._routine_at(step.start), _reason(mentions))

    @cached_property
    def _statements(self) -> list[Step]:
        kinds = Sql, Assign, Call, Return, Unreadable
        return sorted((step for step in self._steps if isinstance(step, kinds)), key=_START)

    @cached_property
    def _furthest_ends(self) -> list[int]:
        return list(accumulate((step.end for step in self._statements), max))

    @cached_property
    def _ends(self) -> list[int]:
        return sorted(self._mentions.ends)

    def _routine_at(self, offset: int) -> BeginRoutine | None:
        return self._routines[bisect_right(self._routines, offset, key=lambda change: change[0]) - 1][1]

    def _steps_at(self, offset: int) -> list[Step]:
        first, last = (
            bisect_right(self._furthest_ends, offset),
            bisect_right(self._statements, offset, key=_START),
        )
        return [step for step in self._statements[first:last] if offset < step.end]

    @cached_property
    def _tables(self) -> dict[tuple[int, bool], list[exp.Table]]:
        """Groups the used tables by statement.

        The key `(start, True)` gives the tables that the statement at `start` wrote. `(start, False)` gives
        those that it read or wrote.
        """
        tables: dict[tuple[int, bool], list[exp.Table]] = {}
        for start, read, written in self._used:
            tables.setdefault((start, True), []).extend(written)
            tables.setdefault((start, False), []).extend(read + written)
        return tables

    def _accounts_for(self, step: Step, mention: Mention) -> bool:
        """Whether the step used the mentioned table, or is already reported as a gap.

        Tables are compared by name here, because rewriting a statement changes their offsets.
        """
        words = _WORD.findall(mention.name)
        if step.start in self._gaps or not words:
            return True
        is_written = mention.role == "written"
        if (names := self._names.get((id(step), is_written))) is None:
            tables = self._tables.get((step.start, is_written), [])
            names = self._names[id(step), is_written] = _UsedNames(step, tables)
        return names.include(words)

    def _skipped_step(self, mention: Mention, before: Step) -> Step:
        """Builds a step that covers text which names a table but which the parser skipped.

        The step starts at the SELECT, INSERT or other verb, and ends before the next statement.
        """
        following = bisect_right(self._statements, mention.offset, key=_START)
        start = max(mention.verb_offset, self._furthest_ends[following - 1] if following else 0, before.end)
        end = self._ends[bisect_left(self._ends, mention.offset)]
        end = min([end, *(step.start for step in self._statements[following : following + 1])])
        return Step(start, end, before.line + len(LINE_BREAK.findall(self._text, before.start, start)))


def skipped_statements(text: str, steps: list[Step], mentions: Mentions) -> list[Step]:
    """Returns the statements that name tables which are missing from the syntax trees.

    This needs only parsing and no analysis, so it is quick enough for comparing dialects.
    """
    coverage = Coverage(text)
    for step in steps:
        tree = tree_of(step)
        tables = list(tree.find_all(exp.Table)) if tree else []
        # Do not report a statement that sqlglot left unparsed as a Command: it may still be rewritten.
        coverage.add(step, [], tables, is_gap=isinstance(tree, exp.Command))
    return [loss.step for loss in coverage.losses(steps, mentions)]


def _offsets(tables: list[exp.Table]) -> set[int | None]:
    return {name.meta_get("start") for table in tables if isinstance(name := table.this, exp.Expr)}


class _UsedNames:
    """The names of the tables that one statement used, and of its aliases."""

    def __init__(self, step: Step, tables: list[exp.Table]) -> None:
        self._tree = tree_of(step)
        self._last_parts = {table.name.lower() for table in tables}
        self._by_word: dict[str, list[set[str]]] = {}
        for words in map(_words, tables):
            for word in words:
                self._by_word.setdefault(word, []).append(words)

    @cached_property
    def _aliases(self) -> set[str]:
        aliases = self._tree.find_all(exp.TableAlias) if self._tree else ()
        return {node.name.lower() for alias in aliases for node in (alias, *alias.columns)}

    def include(self, words: list[str]) -> bool:
        if any(table.issuperset(words) for table in self._by_word.get(words[-1], ())):
            return True
        # The name may also start with a table or an alias, as in `FROM orders o, o.items` and `UPDATE o`.
        return (len(words) > 1 and words[0] in self._last_parts) or words[0] in self._aliases


def _words(table: exp.Table) -> set[str]:
    parts = [part for key in ("catalog", "db", "this") if isinstance(part := table.args.get(key), exp.Expr)]
    return set(_WORD.findall(" ".join(node.name for part in parts for node in part.walk()).lower()))


def _reason(mentions: list[Mention]) -> str:
    if mentions[0].role == "altered":
        return f"This form of ALTER is not read, and it may change what {mentions[0].name} holds"
    names = list(dict.fromkeys(mention.name for mention in mentions))
    listed = ", ".join(names[:_MAX_NAMES]) + (" and others" if len(names) > _MAX_NAMES else "")
    return f"The part of the statement that names {listed} is not read"
