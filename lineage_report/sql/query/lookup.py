"""Finds the column that a name in a query refers to.

The search starts in the innermost query and moves outward. Within one query, a table that is known to have
the column wins over tables whose columns are unknown. One of those is chosen only if it is the sole
candidate, or if other SQL shows that it has the column.

These functions return None when the name is not a column, or after they have reported a gap.
"""

from collections.abc import Sequence

from sqlglot import exp

from lineage_report.sql.query import disambiguation, keywords, methods, observations
from lineage_report.sql.query.model import STAR, Field, Origin, Relation, Source, merge
from lineage_report.sql.query.scope import Scope
from lineage_report.sql.query.source_index import ColumnMatch, SourceIndex, ambiguity_of
from lineage_report.sql.script.double_quotes import MAY_BE_STRING


def column(scope: Scope, node: exp.Expr) -> ColumnMatch | None:
    """Find the column that a node refers to, and record that the query uses it."""
    args = node.args
    if args.get("table") is None:
        found = unqualified(scope, scope.names.of(args["this"]), node)
    else:
        found = _with_qualifier(scope, node)
    if found:
        scope.used.append(found[0].direct)
        if scope.block:
            scope.references[id(node)] = found[0]
    return found


def _with_qualifier(scope: Scope, node: exp.Expr) -> ColumnMatch | None:
    args = node.args
    if args.get("db") is None and not scope.bound:
        of = scope.names.of
        qualifier = of(args["table"])
        for source in scope.sources:
            if source.alias == qualifier:
                return column_of(scope, source, of(args["this"]))
    return qualified(scope, scope.names.path(node))


def by_path(scope: Scope, path: Sequence[str]) -> ColumnMatch | None:
    """Find the column that a name such as `["o", "id"]` refers to, and record that the query uses it."""
    found = qualified(scope, path) if len(path) > 1 else unqualified(scope, path[0])
    if found:
        scope.used.append(found[0].direct)
    return found


def sources_with(scope: Scope, name: str) -> list[ColumnMatch]:
    """Return a match for each FROM item that is known to have this column."""
    if name in scope.merged_columns:
        return [(scope.merged_columns[name], None)]
    known_columns = (scope.source_index or scope.index_sources()).known_columns
    return (
        [(index[name], source) for index, source in known_columns if name in index] if known_columns else []
    )


def unqualified(scope: Scope, name: str, node: exp.Expr | None = None) -> ColumnMatch | None:
    """Find what a name without a qualifier refers to: a column, an alias, a variable or a whole row."""
    if name in scope.bound:
        return None
    level: Scope | None = scope
    while level is not None:
        if name in level.merged_columns:
            return level.merged_columns[name], None
        available = level.source_index or level.index_sources()
        found = None
        for index, source in available.known_columns:
            if name in index:
                if found:
                    return _if_unambiguous(scope, name, _prefer_not_inferred(sources_with(level, name)))
                found = index[name], source
        if found:
            if found[0].is_inferred and len(available.stars) > 1:
                # An inferred name is uncertain, so other tables with unknown columns are candidates too.
                stars = [one for one in available.stars if one[1] is found[1] or name not in one[0].excluded]
                return _from_stars(scope, level, available, name, stars)
            return found
        if (
            name in level.aliases
            and disambiguation.may_use_alias(level.aliases[name], node)
            and not (available.stars and disambiguation.is_evidently_column(level, name, node))
        ):
            return level.aliases[name], None
        if level is scope:
            if name in keywords.ALL_PSEUDO_COLUMNS and _is_pseudo(scope, name, node):
                return None
            if (value := scope.context.variable(name)) is not None:
                return _as_one_field(scope, value), None
            if node is not None and node.meta_get(MAY_BE_STRING) and _is_taken_for_string(scope, name):
                return None
        if name in available.aliased and scope.names.is_like(*keywords.ROW_VALUES):
            return whole_row(scope, available.aliased[name].relation.fields), available.aliased[name]
        if stars := available.stars_with(name):
            if name in available.unaliased and disambiguation.is_whole_row(scope, node):
                return whole_row(scope, available.unaliased[name].relation.fields), available.unaliased[name]
            if (
                scope.correlated
                and level is scope
                and disambiguation.may_be_outer(scope, name, node)
                and not observations.stars_observed_with(level, name, stars)
            ):
                scope.gap(f"column {name} may belong to the subquery or to the query around it")
                return None
            return available.resolved.get(name) or _from_stars(scope, level, available, name, stars)
        level = level.outer
    return _fallback(scope, name)


def qualified(scope: Scope, path: Sequence[str]) -> ColumnMatch | None:
    """Find the column that a dotted name refers to.

    In `orders.id` the first part is a table. In `address.city` it may be a struct column, and then the match
    is the whole `address` column.
    """
    if path[0] in scope.bound:
        return None
    for length in range(len(path) - 1, 0, -1):
        if source := source_named(scope, path[:length]):
            return column_of(scope, source, path[length], path[length:])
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
        return unqualified(scope, head)
    by_table = [source for source in scope.sources if source.path and source.path[-1] == path[-2]]
    by_table = by_table or [source for source in scope.sources if source.alias.lower() == path[-2].lower()]
    if len(by_table) == 1:
        return column_of(scope, by_table[0], path[-1])
    if scope.names.is_like("oracle"):
        return _outside_query(scope, path)
    scope.gap(f"{'.'.join(path)} names no table of the query")
    return None


def _outside_query(scope: Scope, path: Sequence[str]) -> ColumnMatch | None:
    """Find an Oracle name that is no column: a package's variable, or a function without parentheses."""
    for length in range(2, len(path) + 1):
        if (value := scope.context.variable(".".join(path[:length]))) is not None:
            if isinstance(value, Relation) and length < len(path) and (field := value.find(path[length])):
                scope.read(value)
                return field, None
            return _as_one_field(scope, value), None
    if (result := scope.context.function(path)) is not None:
        return _as_one_field(scope, result), None
    scope.gap(f"{'.'.join(path)} is not a column or a known constant, so its value cannot be followed")
    return None


def is_known(scope: Scope, name: str) -> bool:
    """Return whether this query, or one around it, has an alias or a known column of this name."""
    return any(name in level.aliases or sources_with(level, name) for level in scope.outward())


def is_method(scope: Scope, owner: list[str], call: exp.Expr) -> bool:
    """Return whether `owner.name()` calls a method of a column, rather than a function in a schema."""
    if scope.names.is_like("tsql"):
        return call.name.lower() in keywords.COLUMN_METHODS
    if scope.names.is_like("duckdb") and call.name.upper() in scope.names.dialect.parser_class.FUNCTIONS:
        return owner[-1] not in ("main", "system", "pg_catalog")
    return scope.names.is_like("duckdb", "oracle") and (
        is_known(scope, owner[0]) or (len(owner) > 1 and bool(source_named(scope, owner[:1])))
    )


def source_named(scope: Scope, qualifier: Sequence[str]) -> Source | None:
    """Find the FROM item that a qualifier such as `o` or `sales.orders` refers to."""
    last = qualifier[-1]
    level: Scope | None = scope
    while level is not None:
        for source in level.sources:
            if source.alias == last and (len(qualifier) == 1 or _is_named(source, qualifier)):
                return source
        level = level.outer
    return None


def column_of(scope: Scope, source: Source, name: str, path: Sequence[str] = ()) -> ColumnMatch | None:
    """Find a column in one FROM item."""
    relation = source.relation
    # ClickHouse lists the parts of a nested column under dotted names.
    index = relation.index
    if field := index.get(name) or (len(path) > 1 and index.get(".".join(path))):
        return field, source
    if (
        name in keywords.ALL_PSEUDO_COLUMNS
        and name.startswith(("row", "_", "metadata$", "ctid"))
        and _is_pseudo(scope, name, None)
    ):
        return None
    if stars := relation.stars_with(name):
        if len(stars) == 1 and not stars[0].gap_reason:
            if observed := stars[0].observed:
                observed.in_this_script[name] = None
            return stars[0].pick(name), source
        return _expand_if_star(scope, name, _if_unambiguous(scope, name, [(star, source) for star in stars]))
    if source.members:
        return source.members.pick(name), source
    return _undeclared_column(scope, source, name)


def variable(scope: Scope, name: str) -> Field | None:
    """Return a variable's value as one field. The fields of a record are merged."""
    value = scope.context.variable(name)
    return None if value is None else _as_one_field(scope, value)


def _as_one_field(scope: Scope, value: Field | Relation) -> Field:
    if isinstance(value, Relation):
        scope.read(value)
        return whole_row(scope, value.fields)
    return value


def at_position(scope: Scope, source: Source | None, position: int) -> ColumnMatch | None:
    """Find a column by its position, as in `$2` or `#2`.

    A staged file has no column names, so its column is named `$2`.
    """
    fields = source.relation.fields if source else [field for _, part in scope.star_columns for field in part]
    if not any(field.is_star for field in fields[:position]) and 0 < position <= len(fields):
        return fields[position - 1], source
    if len(fields) == 1 and all("@" in o.table or "/" in o.table for o in fields[0].direct):
        return fields[0].pick(f"${position}"), source
    scope.gap(f"the column at position {position} is unknown")
    return None


def whole_row(scope: Scope, fields: Sequence[Field]) -> Field:
    """Merge these columns into one value, and report a gap if some of them are unknown."""
    row = merge("", fields)
    if unknown := sorted(origin.table for origin in row.direct if origin.column == STAR):
        scope.gap(f"* reads {', '.join(unknown)}, whose columns are unknown")
        row.direct = {origin: how for origin, how in row.direct.items() if origin.column != STAR}
    return row


def _is_named(source: Source, qualifier: Sequence[str]) -> bool:
    pairs = zip(reversed(source.path), reversed(qualifier), strict=False)
    return bool(source.path) and all(mine == theirs or not (mine and theirs) for mine, theirs in pairs)


def _is_pseudo(scope: Scope, name: str, node: exp.Expr | None) -> bool:
    if node is not None and node.this.args.get("quoted"):
        return False
    return keywords.is_pseudo_column(name, scope.names, bool(scope.node and scope.node.args.get("connect")))


def _is_taken_for_string(scope: Scope, name: str) -> bool:
    """Return whether to treat text in double quotes as a string rather than as a column's name.

    When in doubt it chooses a string and reports a gap, because a string mistaken for a column would be
    published without redaction. For the same reason, the gap does not quote the text.
    """
    if is_known(scope, name):
        return False
    if any(source.relation.has_unknown_columns for level in scope.outward() for source in level.sources):
        scope.gap(
            "text in double quotes may be a column or a string; give the dialect or the table's columns"
        )
    return True


def _from_stars(
    scope: Scope, level: Scope, available: SourceIndex, name: str, stars: list[ColumnMatch]
) -> ColumnMatch | None:
    """Choose among the tables whose columns are unknown, or report a gap if the name is ambiguous."""
    if len(stars) == 1:
        if (observed := stars[0][0].observed) and level is scope and observations.has_single_source(scope):
            observed.in_this_script[name] = None
    else:
        # Where the query also writes `t.name`, t has the column, and so no other table can.
        if qualifiers := disambiguation.qualifiers(level).get(name):
            stars = [one for one in stars if one[1] and one[1].alias in qualifiers] or stars
        if len(stars) > 1 and available.has_observations:
            stars = observations.stars_observed_with(level, name, stars) or stars
        if stars is available.stars:
            available.ambiguity = available.ambiguity or ambiguity_of(stars)
            if available.ambiguity:
                scope.gap(f"column {name} {available.ambiguity}")
                return None
    found = _expand_if_star(scope, name, _if_unambiguous(scope, name, stars))
    if found is not None:
        available.resolved[name] = found
    return found


def _prefer_not_inferred(found: list[ColumnMatch]) -> list[ColumnMatch]:
    return [one for one in found if not one[0].is_inferred] or found


def _if_unambiguous(scope: Scope, name: str, found: list[ColumnMatch]) -> ColumnMatch | None:
    if len(found) > 1 and (ambiguity := ambiguity_of(found)):
        scope.gap(f"column {name} {ambiguity}")
        return None
    return found[0]


def _expand_if_star(scope: Scope, name: str, found: ColumnMatch | None) -> ColumnMatch | None:
    if found is None or found[0].name != STAR:
        return found
    star, source = found
    if star.gap_reason:
        scope.gap(f"column {name} {star.gap_reason}")
    return star.pick(name), source


def _fallback(scope: Scope, name: str) -> ColumnMatch | None:
    for level in scope.outward():
        for source in level.sources:
            if source.alias == name:
                return whole_row(scope, source.relation.fields), source
        if found := [(source.members, source) for source in level.sources if source.members]:
            return _expand_if_star(scope, name, _if_unambiguous(scope, name, list(found)))
    sources = [source for level in scope.outward() for source in level.sources if not source.qualified_only]
    if len(sources) == 1:
        return _undeclared_column(scope, sources[0], name)
    if not sources and scope.names.is_like("oracle"):
        return _outside_query(scope, [name])
    # With no FROM at all, the name is a parameter or a keyword.
    if sources:
        scope.gap(f"column {name} is in none of the query's tables")
    return None


def _undeclared_column(scope: Scope, source: Source, name: str) -> ColumnMatch | None:
    """Resolve a column that is missing from the known columns of its FROM item, or report a gap.

    If the item is a persistent table, we trust the query and assume that our list of columns is out of date.
    """
    if source.path and len(source.relation.tables) == 1:
        (table,) = source.relation.tables
        if table.rpartition(".")[2] == source.path[-1]:
            return Field(name, {Origin(table, name): None}), source
    # Try again ignoring case, because a server may be set to ignore the case of quoted names.
    alike = [field for field in source.relation.fields if field.name.lower() == name.lower()]
    if not alike and scope.names.is_like("postgres"):
        # PostgreSQL names a call without an alias after its function.
        alike = [f for f in source.relation.fields if not f.name and methods.function_name(f.node) == name]
    if len(alike) == 1:
        return alike[0], source
    scope.gap(f"column {name} is not in {source.alias or 'the subquery'}")
    return None
