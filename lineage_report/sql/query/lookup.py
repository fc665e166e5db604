"""Which column a name means.

The innermost query that can hold a name has it. There, a source known to have the column wins over those
whose columns are unknown, and one of those has it only if no other could.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sqlglot import exp

from lineage_report.sql.query import keywords
from lineage_report.sql.query.model import STAR, Field, Origin, Relation, merge

if TYPE_CHECKING:
    from lineage_report.sql.query.scope import Scope, Source

    # The source is None for aliases, variables and the like.
    Found = tuple[Field, Source | None]


def column(scope: Scope, node: exp.Expr) -> Found | None:
    """None stands for something that is not a column, or for a gap that has been reported."""
    args = node.args
    if args.get("table") is None:
        return bare(scope, scope.names.of(args["this"]), node)
    return dotted(scope, scope.names.path(node))


def named(scope: Scope, path: Sequence[str]) -> Found | None:
    return dotted(scope, path) if len(path) > 1 else bare(scope, path[0])


def outward(scope: Scope | None) -> Iterator[Scope]:
    while scope is not None:
        yield scope
        scope = scope.outer


def holders(scope: Scope, name: str) -> list[Found]:
    """The sources that are known to have this column."""
    if name in scope.shared:
        return [(scope.shared[name], None)]
    found: list[Found] = []
    for source in scope.sources:
        field = source.relation.index.get(name)
        if field is not None and not source.qualified_only:
            found.append((field, source))
    return found


def bare(scope: Scope, name: str, node: exp.Expr | None = None) -> Found | None:
    if name in scope.bound:
        return None
    level: Scope | None = scope
    while level is not None:
        if found := holders(level, name):
            return _only(scope, name, found)
        if name in level.aliases and _may_use_alias(level.aliases[name], node):
            return level.aliases[name], None
        if level is scope:
            if name in keywords.MAYBE_PSEUDO and _is_pseudo(scope, name, node):
                return None
            if (held := variable(scope, name)) is not None:
                return held, None
        if found := _could_hold(level, name):
            if scope.correlated and level is scope and _may_be_outer(scope, name, node):
                scope.gap(f"column {name} may belong to the subquery or to the query around it")
                return None
            return _picked(scope, name, _only(scope, name, found))
        level = level.outer
    return _last_resort(scope, name)


def dotted(scope: Scope, path: Sequence[str]) -> Found | None:
    """A qualified column, or a field inside a column, which counts as that column."""
    if path[0] in scope.bound:
        return None
    for length in range(len(path) - 1, 0, -1):
        if source := source_named(scope, path[:length]):
            return member(scope, source, path[length], path[length:])
    head = path[0]
    record = scope.context.variable(head)
    if isinstance(record, Relation):
        scope.read(record)
        if field := record.find(path[1]):
            return field, None
    elif record is not None:
        return record, None
    if path[-1] in keywords.SEQUENCE_VALUES:
        return None
    if is_known(scope, head) or scope.names.is_like(*keywords.DOTTED_STRUCTS):
        return bare(scope, head)
    by_table = [source for source in scope.sources if source.path and source.path[-1] == path[-2]]
    if len(by_table) == 1:
        return member(scope, by_table[0], path[-1])
    scope.gap(f"{'.'.join(path)} names no table of the query")
    return None


def is_known(scope: Scope, name: str) -> bool:
    return any(name in level.aliases or holders(level, name) for level in outward(scope))


def source_named(scope: Scope, qualifier: Sequence[str]) -> Source | None:
    last = qualifier[-1]
    level: Scope | None = scope
    while level is not None:
        for source in level.sources:
            if source.alias == last and (len(qualifier) == 1 or _is_named(source, qualifier)):
                return source
        level = level.outer
    return None


def member(scope: Scope, source: Source, name: str, path: Sequence[str] = ()) -> Found | None:
    relation = source.relation
    # ClickHouse lists the parts of a nested column under dotted names.
    if field := relation.index.get(name) or relation.index.get(".".join(path) or name):
        return field, source
    if (
        name in keywords.MAYBE_PSEUDO
        and name.startswith(("row", "_", "metadata$", "ctid"))
        and _is_pseudo(scope, name, None)
    ):
        return None
    if stars := relation.stars_with(name):
        return _picked(scope, name, _only(scope, name, [(star, source) for star in stars]))
    if source.members:
        return source.members.pick(name), source
    return _unlisted(scope, source, name)


def variable(scope: Scope, name: str) -> Field | None:
    held = scope.context.variable(name)
    if isinstance(held, Relation):
        scope.read(held)
        return whole_row(scope, held.fields)
    return held


def at_position(scope: Scope, source: Source | None, position: int) -> Found | None:
    """`$2` or `#2`. The columns of a staged file have no other names."""
    fields = source.relation.fields if source else [field for _, part in scope.layout for field in part]
    if not any(field.is_star for field in fields[:position]) and 0 < position <= len(fields):
        return fields[position - 1], source
    if len(fields) == 1 and all("@" in o.table or "/" in o.table for o in fields[0].direct):
        return fields[0].pick(f"${position}"), source
    scope.gap(f"the column at position {position} is unknown")
    return None


def whole_row(scope: Scope, fields: Sequence[Field]) -> Field:
    """All of these columns as one value."""
    row = merge("", fields)
    if unknown := sorted(origin.table for origin in row.direct if origin.column == STAR):
        scope.gap(f"* reads {', '.join(unknown)}, whose columns are unknown")
        row.direct = {origin: how for origin, how in row.direct.items() if origin.column != STAR}
    return row


def _is_named(source: Source, qualifier: Sequence[str]) -> bool:
    pairs = zip(reversed(source.path), reversed(qualifier), strict=False)
    return bool(source.path) and all(mine == theirs or not (mine and theirs) for mine, theirs in pairs)


def _may_use_alias(alias: Field, node: exp.Expr | None) -> bool:
    """An aggregate cannot stand in WHERE or in another aggregate, so there its name means a column."""
    if (
        node is None
        or alias.node is None
        or alias.node.find(exp.Window, exp.Select)
        or not alias.node.find(exp.AggFunc)
    ):
        return True
    around = node.find_ancestor(exp.AggFunc, exp.Where, exp.Select)
    return not isinstance(around, exp.AggFunc | exp.Where) or around.find_ancestor(exp.Window) is not None


def _is_pseudo(scope: Scope, name: str, node: exp.Expr | None) -> bool:
    if node is not None and node.this.args.get("quoted"):
        return False
    return keywords.is_pseudo_column(name, scope.names, bool(scope.node and scope.node.args.get("connect")))


def _could_hold(scope: Scope, name: str) -> list[Found]:
    found: list[Found] = []
    for source in scope.sources:
        if source.qualified_only:
            continue
        if source.alias == name and source.has_alias and scope.names.is_like(*keywords.ROW_VALUES):
            return [(whole_row(scope, source.relation.fields), source)]
        for star in source.relation.stars_with(name):
            found.append((star, source))
    if len(found) > 1:
        # Where the query also writes `t.name`, t has the column, and so no other table can.
        written = _qualified_names(scope)
        return [one for one in found if one[1] and (one[1].alias, name) in written] or found
    return found


def _qualified_names(scope: Scope) -> set[tuple[str, str]]:
    if scope.qualified is None:
        root, of = scope.node, scope.names.of
        nodes = (
            root.walk(prune=lambda node: node is not root and isinstance(node, exp.Select)) if root else ()
        )
        scope.qualified = {
            (of(node.args["table"]), of(node.this))
            for node in nodes
            if type(node) is exp.Column and node.args.get("table")
        }
    return scope.qualified


def _may_be_outer(scope: Scope, name: str, node: exp.Expr | None) -> bool:
    """In a subquery's `WHERE a = b`, one side is likely to be the outer query's, and nothing says which."""
    comparison = node.parent if node else None
    if not isinstance(comparison, exp.EQ) or not isinstance(
        comparison.find_ancestor(exp.Where, exp.Select), exp.Where
    ):
        return False
    other = comparison.right if comparison.left is node else comparison.left
    if type(other) is not exp.Column:
        return False
    around = list(outward(scope.outer))
    if qualifier := other.args.get("table"):
        if all(source.alias != scope.names.of(qualifier) for source in scope.sources):
            return False
    elif scope.context.variable(scope.names.of(other)) is not None:
        return False
    return any(
        name in source.relation.index or source.relation.stars_with(name)
        for level in around
        for source in level.sources
    )


def _only(scope: Scope, name: str, found: list[Found]) -> Found | None:
    first = found[0]
    if len(found) == 1 or all(field.direct.keys() == first[0].direct.keys() for field, _ in found):
        return first
    places = sorted({origin.table for field, _ in found for origin in field.direct})
    scope.gap(f"column {name} is ambiguous: it may come from {' or '.join(places)}")
    return None


def _picked(scope: Scope, name: str, found: Found | None) -> Found | None:
    if found is None or not found[0].is_star:
        return found
    star, source = found
    if star.doubt:
        scope.gap(f"column {name} {star.doubt}")
    return star.pick(name), source


def _last_resort(scope: Scope, name: str) -> Found | None:
    for level in outward(scope):
        for source in level.sources:
            if source.alias == name:
                return whole_row(scope, source.relation.fields), source
        if found := [(source.members, source) for source in level.sources if source.members]:
            return _picked(scope, name, _only(scope, name, list(found)))
    visible = [source for level in outward(scope) for source in level.sources if not source.qualified_only]
    if len(visible) == 1:
        return _unlisted(scope, visible[0], name)
    # With no FROM at all, the name is a parameter or a keyword.
    if visible:
        scope.gap(f"column {name} is in none of the query's tables")
    return None


def _unlisted(scope: Scope, source: Source, name: str) -> Found | None:
    """A query that reads a column of a lasting table shows that the list of its columns is out of date."""
    if source.path and len(source.relation.tables) == 1:
        (table,) = source.relation.tables
        if table.rpartition(".")[2] == source.path[-1]:
            return Field(name, {Origin(table, name): None}), source
    scope.gap(f"column {name} is not in {source.alias or 'the subquery'}")
    return None
