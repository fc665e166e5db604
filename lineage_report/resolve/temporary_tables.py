"""Tracks which statements filled each temporary table of a session.

A statement that reads such a table can then be analyzed together with them.
"""

import re
from functools import lru_cache
from typing import NamedTuple

# These patterns run in both Python and DuckDB, on lower-case text. DuckDB's \w knows only ASCII.
_LETTERS = "\\w\u00c0-\u1fff\u3040-\U0010ffff"
# Matches a table name. Group 1 is its last part, without the database and schema.
_NAME = rf"""(?:[{_LETTERS}"`]+\.){{0,2}}["`]?([#{_LETTERS}]+)"""
# The words before the name in a statement that creates a temporary table or view.
CREATE_TEMPORARY = (
    r"create\s+(?:or\s+replace\s+)?(?:(?:local|global)\s+)?(?:temp|temporary|volatile)\s+(?:table|view)\s+"
    r"(?:if\s+not\s+exists\s+)?"
)
MAKES = rf"\b(?:{CREATE_TEMPORARY}|into\s+temp(?:orary)?\s+(?:table\s+)?|(?:table|into)\s+#){_NAME}"
WORD = f"[{_LETTERS}]+"
_MAKES = re.compile(MAKES)
_CHANGES = re.compile(
    r"\b(?:insert(?:\s+(?:ignore|overwrite))?|into|update|delete\s+from|alter\s+table|truncate|copy|merge)"
    r"\s+(?:(?:into|table|only)\s+)?#?" + _NAME
)
_DROPS = re.compile(r"\bdrop\s+(?:temporary\s+)?(?:table|view)\s+([^;]+)")
_WORD = re.compile(WORD)


class Step(NamedTuple):
    order: int
    fingerprint: str
    sql: str


class Effects(NamedTuple):
    """The words in a statement, and the tables that it creates, changes and drops."""

    named: frozenset[str]
    made: frozenset[str]
    # The created tables that replace any of the same name, as there is no IF NOT EXISTS.
    replaced: frozenset[str]
    changed: frozenset[str]
    dropped: frozenset[str]


@lru_cache(maxsize=4096)
def effects(sql: str) -> Effects:
    lowered = sql.lower()
    creations = list(_MAKES.finditer(lowered))
    made = {found[1]: found.start() for found in creations}
    dropped = (
        name
        for drop in _DROPS.finditer(lowered)
        for name in _WORD.findall(drop[1])
        if drop.start() > made.get(name, -1)
    )
    return Effects(
        frozenset(_WORD.findall(lowered)),
        frozenset(made),
        frozenset(found[1] for found in creations if "exists" not in found[0].split()[:-1]),
        frozenset(_CHANGES.findall(lowered)),
        frozenset(dropped),
    )


class TemporaryTables:
    def __init__(self) -> None:
        self._steps = 0
        # The statements that each table's content comes from, by their fingerprint.
        self._sources: dict[str, dict[str, Step]] = {}

    def follow(self, sql: str, fingerprint: str, *, failed: bool = False) -> tuple[list[Step], bool]:
        """Record the session's next statement. A failed statement changes no table.

        Returns the earlier statements that it depends on, and whether it writes a temporary table.
        """
        does, sources = effects(sql), self._sources
        for name in () if failed else does.replaced:
            sources.pop(name, None)
        named = sources.keys() & does.named
        needed: dict[str, Step] = {}
        for name in sorted(named):
            needed |= sources[name]
        written = does.made | (named & does.changed) if named else does.made
        if not failed:
            self._steps += 1
            for name in written:
                sources[name] = {fingerprint: Step(self._steps, fingerprint, sql), **needed}
            for name in does.dropped:
                sources.pop(name, None)
        return sorted(needed.values()), bool(written)

    def open_steps(self) -> set[Step]:
        """The statements that the tables which still exist come from."""
        return {step for steps in self._sources.values() for step in steps.values()}


def as_setup(steps: list[Step]) -> str:
    # The semicolon has its own line, as a statement may end in a comment.
    return "".join(f"{step.sql}\n;\n" for step in steps)
