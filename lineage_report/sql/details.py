"""Works out each table's and column's type, description and letter case from what the scripts say."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from lineage_report.sql.catalog import NameIndex
from lineage_report.sql.result import Details, Spellings, Statement

# The column name under which a table's own details are stored.
TABLE = ""
_DECLARING = (exp.ColumnDef, exp.Alias, exp.Schema)
_WITHOUT_NAMES = frozenset({exp.Literal, exp.DataType, exp.ColumnConstraint, exp.TableAlias, exp.Values})

# The details of each column, and of the table itself.
TableDetails = dict[str, Details]


class Defined(NamedTuple):
    table: str
    columns: tuple[str, ...]
    spellings: Spellings
    # True for PostgreSQL's CREATE OR REPLACE VIEW, after which the view still has its comments.
    keeps_descriptions: bool


class Renamed(NamedTuple):
    table: str
    new: str
    spellings: Spellings


class ColumnChanged(NamedTuple):
    """A column is added (`old` is empty), dropped (`new` is empty) or renamed."""

    table: str
    old: str
    new: str
    spellings: Spellings


class Described(NamedTuple):
    table: str
    column: str
    data_type: str | None
    description: str | None
    is_new: bool


Change = Defined | Renamed | ColumnChanged | Described


def spellings_in(tree: exp.Expr) -> Spellings:
    found = Spellings([], [], [])
    # This runs on every statement, and skips more of the tree than `tree.find_all`.
    nodes = [tree]
    for node in nodes:
        kind = type(node)
        if kind is exp.Column:
            if type(name := node.args["this"]) is exp.Identifier:
                found.used.append(name.args["this"])
        elif kind is exp.Identifier:
            if type(parent := node.parent) is exp.Table:
                if node.arg_key == "this":
                    found.tables.append(".".join([part.name for part in parent.parts]))
            else:
                (found.declared if type(parent) in _DECLARING else found.used).append(node.args["this"])
        elif kind not in _WITHOUT_NAMES:
            nodes += node.iter_expressions()
    return found


def find_details(
    sessions: Iterable[Sequence[Change]], statements: Sequence[Statement]
) -> dict[str, TableDetails]:
    """Apply the changes of each session in order, and fill in the letter case of the names they leave out.

    Sessions have no order among themselves. So changes to a table that another session defines come last.
    """
    tables: dict[str, TableDetails] = {}
    later: list[Change] = []
    for changes in sessions:
        own = _Tables({})
        for change in changes:
            if isinstance(change, Defined) or own.find(change.table):
                own.apply(change)
            else:
                later.append(change)
        for name, columns in own.details.items():
            merged = tables.setdefault(name, {})
            for column, details in columns.items():
                merged[column] = _filled(merged.get(column, Details()), details)
    everything = _Tables(tables)
    for change in later:
        everything.apply(change)
    if not tables and not any(one.spellings for one in statements):
        return tables
    _add_commonest_spellings(tables, statements)
    _copy_spellings(tables, statements)
    _unify_qualifiers(tables)
    return tables


@dataclass
class _Tables:
    details: dict[str, TableDetails]

    def __post_init__(self) -> None:
        self._names = NameIndex(self.details)

    def find(self, name: str) -> str | None:
        matches = self._names.matches(name)
        return matches[0] if len(matches) == 1 else None

    def apply(self, change: Change) -> None:
        if isinstance(change, Defined):
            before = self.details.get(change.table, {}) if change.keeps_descriptions else {}
            spelled = _column_spellings(change.spellings)
            self._set(change.table, change.spellings, before)
            for column in change.columns:
                _update(before, column, Details(spelled.get(column.lower())))
            return
        columns = self.details.setdefault(self.find(change.table) or change.table, {})
        if isinstance(change, Renamed):
            self._set(change.new, change.spellings, dict(columns))
        elif isinstance(change, ColumnChanged):
            details = columns.pop(change.old, Details()) if change.old else columns.get(change.new, Details())
            if change.new:
                spelling = _column_spellings(change.spellings).get(change.new.lower())
                columns[change.new] = details._replace(spelling=spelling)
        else:
            stated = Details(None, change.data_type, change.description)
            old = columns.get(change.column, Details())
            columns[change.column] = _filled(old, stated) if change.is_new else _filled(stated, old)

    def _set(self, name: str, spellings: Spellings, columns: TableDetails) -> None:
        self._names.add(name)
        self.details[name] = columns
        _update(columns, TABLE, Details(next(_table_spellings(name, spellings), None)))


def _filled(first: Details, second: Details) -> Details:
    description = second.description if first.description is None else first.description
    return Details(first.spelling or second.spelling, first.data_type or second.data_type, description)


def _update(columns: TableDetails, column: str, details: Details) -> None:
    columns[column] = _filled(details, columns[column]) if column in columns else details


def _column_spellings(spellings: Spellings) -> dict[str, str]:
    """Map each name in lower case to its spelling. In `orderid AS OrderID`, the alias wins."""
    return {text.lower(): text for text in (*reversed(spellings.used), *reversed(spellings.declared))}


def _table_spellings(name: str, spellings: Spellings) -> Iterator[str]:
    """Yield the full name as each mention writes it: `Orders` gives `sales.Orders` for `sales.orders`."""
    dotted = f".{name.lower()}"
    for written in spellings.tables:
        if dotted.endswith(f".{written.lower()}"):
            yield name[: len(name) - len(written)] + written


def _commonest(counts: Counter[str]) -> str:
    return min(counts, key=lambda text: (-counts[text], text))


def _add_commonest_spellings(tables: dict[str, TableDetails], statements: Sequence[Statement]) -> None:
    spelled = [(one, one.spellings) for one in statements if one.spellings]
    texts = set[str]().union(*(part for _, spellings in spelled for part in spellings))
    # Only a name that is somewhere written with a capital letter needs to be counted.
    capitalized = {lower.rpartition(".")[2] for text in texts if (lower := text.lower()) != text}
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for statement, spellings in spelled if capitalized else ():
        for name in statement.reads | statement.writes:
            if name.rpartition(".")[2] in capitalized:
                counts[name, TABLE].update(_table_spellings(name, spellings))
        used, declared = _grouped(spellings.used, capitalized), _grouped(spellings.declared, capitalized)
        if not used and not declared:
            continue
        edges = statement.column_edges
        for key in statement.uses.union((edge.upstream, edge.upstream_column) for edge in edges):
            if found := used.get(key[1]):
                counts[key].update(found)
        for key in {(edge.table, edge.column) for edge in edges}:
            if found := declared.get(key[1]) or used.get(key[1]):
                counts[key].update(found)
    for (name, column), count in counts.items():
        if count:
            columns = tables.setdefault(name, {})
            columns[column] = _filled(columns.get(column, Details()), Details(_commonest(count)))


def _grouped(texts: list[str], wanted: set[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts:
        if (lower := text.lower()) in wanted:
            groups.setdefault(lower, []).append(text)
    return groups


def _copy_spellings(tables: dict[str, TableDetails], statements: Sequence[Statement]) -> None:
    """Give a column that only a `*` fills the spelling of the column that it copies."""
    pending = sorted(
        (name, column, details.spelling)
        for name, columns in tables.items()
        for column, details in columns.items()
        if column and details.spelling and details.spelling != column
    )
    copies: dict[tuple[str, str], list[str]] = defaultdict(list)
    for statement in statements if pending else ():
        for edge in statement.column_edges if statement.spellings else ():
            if edge.column == edge.upstream_column:
                copies[edge.upstream, edge.column].append(edge.table)
    for name, column, spelling in pending:
        for copy in copies.get((name, column), ()):
            columns = tables.setdefault(copy, {})
            if not columns.get(column, Details()).spelling:
                _update(columns, column, Details(spelling))
                pending.append((copy, column, spelling))


def _unify_qualifiers(tables: dict[str, TableDetails]) -> None:
    """Spell each schema in one way, so that `DBO.a` and `dbo.b` do not seem to be in two schemas."""
    names = {name: columns.get(TABLE, Details()).spelling or name for name, columns in tables.items()}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling in names.values():
        qualifier = spelling.rpartition(".")[0]
        counts[qualifier.lower()][qualifier] += 1
    for name, spelling in names.items():
        qualifier, dot, last = spelling.rpartition(".")
        _update(tables[name], TABLE, Details(_commonest(counts[qualifier.lower()]) + dot + last))
