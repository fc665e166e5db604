"""Finds the columns and tables whose expression, filter, join, type or settings differ between two sides."""

from collections.abc import Iterator
from typing import NamedTuple

from lineage_report.analysis.definitions import ColumnKey, Definitions
from lineage_report.analysis.formulas import Digest, Expression
from lineage_report.analysis.snapshot import Snapshot


class Modification(NamedTuple):
    key: ColumnKey
    # 'expression', 'rows', 'type' or 'settings'.
    what: str
    before: str | None
    after: str | None
    # The CTE, subquery or temporary table in which the two differ.
    step: str | None = None
    source: str | None = None
    line: int | None = None
    # Whether the cause is a literal, if `before` and `after` read the same.
    in_literals: bool = False


def modifications(old: Snapshot, new: Snapshot, skipped: set[str]) -> Iterator[Modification]:
    """`skipped` has the tables whose expressions cannot be compared. See `not_compared`."""
    before, after = old.formulas.digests, new.formulas.digests
    tables = ({table for table, _ in before} & {table for table, _ in after}) - skipped
    for key in sorted(key for key in before.keys() | after.keys() if before.get(key) != after.get(key)):
        if key[0] in tables and _differ(before.get(key, []), after.get(key, [])):
            yield _describe(key, old, new)
    old_types, new_types = old.definitions.types, new.definitions.types
    for key in sorted(old_types.keys() & new_types.keys()):
        if not same_text(old_types[key], new_types[key]):
            yield Modification(key, "type", old_types[key], new_types[key])
    yield from _changed_settings(old.definitions, new.definitions)


def _changed_settings(old: Definitions, new: Definitions) -> Iterator[Modification]:
    """Yield the tables that dbt builds in another way, and those that became a view or stopped being one."""
    for table in sorted(old.tables & new.tables):
        if table in old.settings and table in new.settings:
            before, after = old.settings[table], new.settings[table]
        else:
            before, after = (["view" if table in side.views else "table"] for side in (old, new))
        if before != after:
            gone = "; ".join(line for line in before if line not in after)
            come = "; ".join(line for line in after if line not in before)
            yield Modification((table, ""), "settings", gone, come)


def not_compared(old: Snapshot, new: Snapshot) -> set[str]:
    """Return the tables whose SQL both sides have, but whose expressions and filters cannot be compared."""
    before, after = _origins(old), _origins(new)
    with_sql = [
        {side.column_keys[fed][0] for _, fed, _ in side.column_edges} | origins.keys()
        for side, origins in ((old, before), (new, after))
    ]
    return {
        table
        for table in with_sql[0] & with_sql[1]
        if before.get(table, set()).isdisjoint(after.get(table, ()))
        # Lineage that is recorded without SQL has no expressions on either side.
        and (table in before or table in after or _is_older_report(old) or _is_older_report(new))
    }


def same_text(first: str | None, second: str | None) -> bool:
    return _plain(first) == _plain(second)


def _is_older_report(side: Snapshot) -> bool:
    has_sql = any(each.text for each in side.definitions.references)
    return side.definitions.is_report and not side.formulas.digests and has_sql


def _origins(side: Snapshot) -> dict[str, set[bool]]:
    """Return for each table whether its digests come from files, from jobs, or from both."""
    origins: dict[str, set[bool]] = {}
    for (table, _), digests in side.formulas.digests.items():
        origins.setdefault(table, set()).update(
            each.from_file for each in digests if each.digest or each.checksum
        )
    return origins


def _differ(before: list[Digest], after: list[Digest]) -> bool:
    exact = all(each.digest for each in (*before, *after))
    if not (exact or all(each.checksum for each in (*before, *after))):
        return False

    def hashes(digests: list[Digest], from_file: bool) -> set[str | None]:
        return {each.digest if exact else each.checksum for each in digests if each.from_file == from_file}

    if hashes(before, True) != hashes(after, True):
        return True
    # A job that ran in only one of the two windows is no change, so one must have replaced another.
    old_jobs, new_jobs = hashes(before, False), hashes(after, False)
    return bool(old_jobs - new_jobs and new_jobs - old_jobs)


def _describe(key: ColumnKey, old: Snapshot, new: Snapshot) -> Modification:
    """Find the steps, or the filters and joins, that differ."""
    # Text that is yet to be redacted stays whole, because a cut inside a literal would expose the rest.
    may_split = not (old.definitions.has_literals or new.definitions.has_literals)
    before, after = _expressions(old, key, may_split), _expressions(new, key, may_split)
    by_literals = all(each.literals is not None for each in (*before, *after))
    gone, come = _not_among(before, after, by_literals), _not_among(after, before, by_literals)
    in_literals = True
    if not (gone or come):
        # A report has no hashes of literals, so any step with a hidden one may be the cause. Otherwise the
        # cause is in something that has no step, such as the sort key of a window.
        suspects = [] if by_literals else [each for each in after if "?" in (each.text or "")]
        gone = come = suspects or (after[:1] if key[1] else after)
        in_literals = bool(suspects)
    elif key[1] and not (gone and come):
        # A step was put in or taken out, so the other side shows its last expression.
        gone, come, in_literals = gone or before[:1], come or after[:1], False
    digests = new.formulas.digests.get(key, [])
    places = [(each.source, each.line) for each in come] + [(each.source, each.line) for each in digests]
    source, line = places[0] if places else (None, None)
    step = ", ".join(dict.fromkeys(each.name for each in come if each.name))
    what = "expression" if key[1] else "rows"
    texts = _joined(gone), _joined(come)
    # Two empty texts would say that nothing differs, when the difference is only not among those kept.
    first, second = texts if any(texts) else (None, None)
    return Modification(key, what, first, second, step or None, source, line, in_literals)


def _expressions(side: Snapshot, key: ColumnKey, may_split: bool) -> list[Expression]:
    """Return a column's expressions, or each filter and join of a table's rows."""
    found = side.formulas.expressions(key)
    if key[1] or not may_split:
        return found
    terms = []
    for each in found:
        texts, hashes = (each.text or "").split("; "), (each.literals or "").split()
        for position, text in enumerate(texts):
            literals = hashes[position] if len(hashes) == len(texts) else None
            terms.append(each._replace(text=text, literals=literals))
    return terms


def _not_among(
    expressions: list[Expression], others: list[Expression], by_literals: bool
) -> list[Expression]:
    def identity(each: Expression) -> tuple[str, str | None]:
        text = _plain(each.text)
        return text, each.literals if by_literals and "?" in text else None

    known = set(map(identity, others))
    found = [each for each in expressions if identity(each) not in known]
    # An edge repeats the text of its last step, but only the step has a name.
    return sorted(found, key=lambda each: each.name is None)


def _joined(expressions: list[Expression]) -> str | None:
    """Join the distinct texts. The result is None if any of them is withheld."""
    if any(each.text is None for each in expressions):
        return None
    return "; ".join(dict.fromkeys(" ".join(each.text.split()) for each in expressions if each.text))


def _plain(text: str | None) -> str:
    return "".join((text or "").lower().split())
