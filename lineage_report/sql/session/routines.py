"""Collects the procedures, functions and triggers that a script defines."""

import pickle
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from operator import itemgetter

from sqlglot import exp

from lineage_report.sql.catalog import NameIndex
from lineage_report.sql.session.naming import Naming
from lineage_report.sql.steps import BeginRoutine, Call, EndRoutine, Sql, Step

# How many of a long script's compressed routines stay in memory as syntax trees, after they were called.
_CACHED_BODIES = 64
_WORD = re.compile(r"\w+")


@dataclass(slots=True, eq=False)
class Routine:
    """A procedure, function or trigger that a script defines."""

    name: str
    head: BeginRoutine
    # The database and schema in use where it is defined.
    defaults: tuple[str, str]
    # Its steps, without those of routines that are nested in it: first the compressed ones, then the others.
    compressed: list[bytes] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    step_count: int = 0
    may_write: bool = False
    creates_tables: bool = False
    is_complete: bool = False
    # False if its steps were discarded.
    is_kept: bool = True

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self.step_count += 1
        if isinstance(step, Sql):
            self.may_write |= not isinstance(step.tree, exp.Query)
            self.creates_tables |= type(step.tree) is exp.Create
        self.may_write |= isinstance(step, Call)


class Routines:
    """The routines of one script, by name. Of two with the same name, the later one counts."""

    def __init__(self, text: str | None) -> None:
        """If the script's `text` is given, `compress` discards the routines that it names only once."""
        self._text = text
        self.by_name: dict[str, Routine] = {}
        self.names = NameIndex()
        self._inside: list[Routine] = []
        self._uncompressed: list[Routine] = []
        self._decompressed = _decompressed

    def collect(self, steps: Iterable[Step], naming: Naming) -> list[Routine]:
        """Take the next steps of the script, and return the routines that start among them."""
        inside, new = self._inside, []
        for step in steps:
            if isinstance(step, BeginRoutine):
                routine = Routine(naming.full(step.name), step, (naming.database, naming.schema))
                self.by_name[routine.name] = routine
                self.names.add(routine.name)
                inside.append(routine)
                new.append(routine)
            elif isinstance(step, EndRoutine):
                if inside:
                    inside.pop().is_complete = True
            elif inside:
                inside[-1].add(step)
            elif isinstance(step, Sql) and isinstance(step.tree, exp.Use):
                naming.use(step.tree)
        self._uncompressed += new
        return new

    def compress(self) -> None:
        """Free the syntax trees of the steps so far."""
        for routine in self._uncompressed:
            routine.is_kept = self._may_be_called(routine)
            if routine.steps and routine.is_kept:
                routine.compressed.append(zlib.compress(pickle.dumps(routine.steps), level=1))
            routine.steps = []
        self._uncompressed = list(self._inside)
        if self._decompressed is _decompressed:
            self._decompressed = lru_cache(_CACHED_BODIES)(_decompressed)

    def _may_be_called(self, routine: Routine) -> bool:
        """Compressing takes as long as parsing, so it is only worth doing for these."""
        words = _WORD.findall(routine.head.name.name.lower())
        return self._text is None or all(word in self._repeated_words for word in words)

    @cached_property
    def _repeated_words(self) -> set[str]:
        counts = Counter(map(itemgetter(0), _WORD.finditer((self._text or "").lower())))
        return {word for word, count in counts.items() if count > 1}

    def steps_of(self, routine: Routine) -> list[Step]:
        return [step for data in routine.compressed for step in self._decompressed(data)] + routine.steps


def _decompressed(data: bytes) -> list[Step]:
    steps: list[Step] = pickle.loads(zlib.decompress(data))
    return steps
