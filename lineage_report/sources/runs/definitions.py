"""Remembers the logged statements that define tables, views and routines, for the logs of later nights.

A procedure is created once and called for months, so its definition is in no later log.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from hashlib import blake2b
from operator import attrgetter
from typing import NamedTuple

from lineage_report.jobs.feed import Runs
from lineage_report.resolve.sessions import Setup
from lineage_report.resolve.temporary_tables import WORD
from lineage_report.sources.runs.analysis import ChosenRun
from lineage_report.store import PendingScript
from lineage_report.window import WEEK, Span

_NAME = r"""(?:"[^"]*"|`[^`]*`|[\w$.-])+"""
_DEFINER = r"\bdefiner\s*=\s*\S+\s+"
_STATEMENT = re.compile(
    rf"""(?:\A|;)(?:\s|--.*|/\*(?s:.*?)\*/)*+(?P<action>create|alter|drop|rename)\s+
    (?:(?:or\s+(?:replace|alter)|unlogged|foreign|external|transient|secure|dynamic|materialized|recursive
          |algorithm\s*=\s*\w+|sql\s+security\s+\w+)\s+|{_DEFINER})*
    (?:table|view|(?P<routine>procedure|function))\s+(?P<if_missing>if\s+not\s+exists\s+)?
    (?:if\s+exists\s+)?(?:only\s+)?(?P<name>{_NAME})
    (?:\s+(?:rename\s+)?to\s+(?P<new_name>{_NAME})|\s*(?P<parameters>\([^)]*\)))?""",
    re.IGNORECASE | re.VERBOSE,
)
_CHANGES_OWNER = re.compile(r"\bowner\s+to\b", re.IGNORECASE)


class Definition(NamedTuple):
    """A statement's effect on one object. Its fields are the columns of `definitions` in jobs/feed.py."""

    start_time: datetime
    name: str
    # "create", "create if missing", "alter" or "drop".
    action: str
    # A digest of a routine's parameters, which tells it from others of the same name.
    signature: str
    # The key that the statement's lineage is stored under.
    run_key: int
    fingerprint: str | None
    database: str | None
    schema: str | None
    sql: str | None

    @property
    def word(self) -> str:
        """A word that any SQL has if it names the object."""
        return "".join(re.findall(WORD, self.name)[-1:])

    def as_run(self, key: int) -> ChosenRun:
        where = (self.database, self.schema)
        return ChosenRun(
            "", 1, Setup(), None, key, key, self.fingerprint, False, *where, self.sql, False, None
        )


class Definitions:
    """For each object, its latest CREATE and the statements that have changed it since."""

    def __init__(self, stored: Iterable[Definition]) -> None:
        self._by_name: dict[str, list[Definition]] = defaultdict(list)
        for each in sorted(stored, key=attrgetter("start_time")):
            self._by_name[each.name].append(each)

    def needed_by(
        self, runs: list[ChosenRun], span: Span, beside: Iterable[PendingScript]
    ) -> list[ChosenRun]:
        """Return the earlier definitions of what a span's runs name, and of what those name, oldest first.

        An object that the runs or the scripts `beside` them create is left out, as the analysis would not
        know which definition to use.
        """
        own = list(_definitions(runs))
        created = {each.name for each in own if each.action == "create"}
        declared = {
            _full_name(found["name"], script.database, script.schema)
            for script in beside
            for found in _STATEMENT.finditer(script.text)
            if found["action"].lower() == "create"
        }
        repeated = {(each.name, each.fingerprint) for each in own}
        by_word = defaultdict(list)
        for name, found in self._by_name.items():
            is_dropped = any(each.action == "drop" and each.start_time < span.start for each in found)
            if not (is_dropped or name in created or _has_form_of(declared, name)):
                for each in found:
                    if each.sql and each.start_time < span.end and (name, each.fingerprint) not in repeated:
                        by_word[each.word].append(each)
        needed = _named_in([run.sql for run in runs], by_word)
        # One text may define several objects.
        distinct = {(each.sql, each.database, each.schema): each for each in needed}
        in_order = sorted(distinct.values(), key=attrgetter("start_time", "name"))
        # No run of the log has a negative key.
        return [each.as_run(-number) for number, each in enumerate(in_order, 1)]

    def add(self, runs: list[ChosenRun]) -> None:
        for new in sorted(_definitions(runs), key=attrgetter("start_time")):
            found = sorted([*self._by_name[new.name], new], key=attrgetter("start_time"))
            self._by_name[new.name] = _without_replaced(found)

    def days_called(self, runs: list[ChosenRun], days: Mapping[int, list[Runs]]) -> dict[int, list[Runs]]:
        """Return the days on which each routine was called, by the key of the statement that defines it.

        `days` has the days of each run. A routine's column lineage belongs to its definition, which must
        therefore be in any window that has a call.
        """
        by_word = defaultdict(list)
        for each in self.rows():
            if each.signature and each.sql:
                by_word[each.word].append(each)
        called: dict[int, list[Runs]] = defaultdict(list)
        for run in runs:
            for routine in _named_in([run.sql], by_word):
                called[routine.run_key] += [
                    day._replace(cost=None)
                    for day in days.get(run.key, ())
                    if day.last_start and day.last_start > routine.start_time
                ]
        return {key: found for key, found in called.items() if found}

    def rows(self) -> list[Definition]:
        """Return what later logs may need. A dropped object stays for a week, as logs may overlap."""
        newest = max((found[-1].start_time for found in self._by_name.values()), default=datetime.max)
        return [
            each
            for found in self._by_name.values()
            if found[-1].action != "drop" or found[-1].start_time > newest - WEEK
            for each in found
        ]


def _named_in(texts: Sequence[str | None], by_word: Mapping[str, list[Definition]]) -> list[Definition]:
    """Return the definitions of the objects that the texts name, and of those that these name in turn."""
    found: dict[str, list[Definition]] = {}
    pending = list(texts)
    while pending and by_word:
        for word in re.findall(WORD, (pending.pop() or "").lower()):
            if word in by_word and word not in found:
                found[word] = by_word[word]
                pending += [each.sql for each in found[word]]
    return [each for definitions in found.values() for each in definitions]


def _without_replaced(in_order: list[Definition]) -> list[Definition]:
    """Remove the statements for one name that later ones have repeated or replaced."""
    current: list[Definition] = []
    for new in in_order:
        actions = {each.action for each in current}
        if new.action == "create if missing" and actions - {"alter"} and "drop" not in actions:
            continue
        if new.action.startswith("create"):
            current = [each for each in current if "drop" not in actions and each.signature != new.signature]
        current = [*(each for each in current if each.fingerprint != new.fingerprint), new]
    return current


def _definitions(runs: Iterable[ChosenRun]) -> Iterator[Definition]:
    for run in runs:
        if run.failed or not (run.sql and run.start_time):
            continue
        for found in _STATEMENT.finditer(run.sql):
            action = "create" if found["new_name"] else found["action"].lower()
            action += " if missing" if found["if_missing"] else ""
            if action == "alter" and (found["routine"] or _CHANGES_OWNER.search(run.sql)):
                continue
            name = _full_name(found["new_name"] or found["name"], run.database, run.schema)
            parameters = "".join((found["parameters"] or "").lower().split()) if found["routine"] else ""
            signature = parameters and blake2b(parameters.encode(), digest_size=2).hexdigest()
            where = (run.database, run.schema)
            # MySQL's DEFINER names a user.
            sql = None if run.is_cut or action == "drop" else re.sub(_DEFINER, "", run.sql, flags=re.I)
            yield Definition(run.start_time, name, action, signature, run.key, run.fingerprint, *where, sql)
            # The statements in a routine's body have not run.
            if found["routine"] and action != "drop":
                break


def _full_name(spelled: str, database: str | None, schema: str | None) -> str:
    parts = re.sub('["`]', "", spelled).split(".")
    context = [name for name in (database, schema) if name]
    return ".".join(context[: max(len(context) + 1 - len(parts), 0)] + parts).lower()


def _has_form_of(names: set[str], name: str) -> bool:
    """Return whether `names` has the name, with or without its database and schema."""
    return any(name.split(".", cut)[-1] in names for cut in range(3))
