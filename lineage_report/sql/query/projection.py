"""Resolves a select list: names each output column, and expands each `*`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from sqlglot import exp

from lineage_report.sql.query import keywords, lookup, table_functions
from lineage_report.sql.query.model import STAR, Field, Part, Relation, without
from lineage_report.sql.query.scope import Scope

_LIKE_TO_GLOB = str.maketrans({"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"})
_KEEP_NAME = frozenset({exp.Paren, exp.Cast, exp.TryCast, exp.Collate, exp.FormatPhrase})
# Hive's and Spark's way to write "every column except a and b" is the quoted pattern `(a|b)?+.+`.
_ALL_BUT = re.compile(r"\(([\w|]+)\)\?\+\.\+")
_MAY_EXPAND = frozenset({exp.Star, exp.Column, exp.Dot, exp.Columns, exp.Apply})


def select_list(scope: Scope, nodes: Iterable[exp.Expr]) -> list[Field]:
    names = scope.names
    lateral = names.is_like(*keywords.LATERAL_ALIASES)
    fields: list[Field] = []
    remaining = iter(nodes)
    for node in remaining:
        kind = type(node)
        if kind is exp.Alias:
            field = scope.value(node.this, names.of(node.args["alias"]))
            fields.append(field)
            if type(node.this) is exp.QueryTransform:
                # In `TRANSFORM(…) … AS a, b`, sqlglot parses the names after `a` as more select items.
                fields += [field.renamed(names.of(name)) for name in remaining]
            if lateral:
                define_alias(scope, field)
        elif kind is exp.Column and type(name := node.args["this"]) is exp.Identifier:
            if name.args.get("quoted") and (excluded := _ALL_BUT.fullmatch(name.name)):
                fields += _all_but(scope, node, excluded[1])
            else:
                fields.append(scope.value(node, names.of(name)))
        elif kind in _MAY_EXPAND and (expanded := expand(scope, node)) is not None:
            fields += expanded
        elif kind is exp.PropertyEQ and type(node.this) is exp.Identifier:
            fields.append(scope.value(node.expression, names.of(node.this)))
        elif kind is exp.Aliases:
            generated = scope.value(node.this)
            fields += [generated.renamed(names.of(alias)) for alias in node.expressions]
        elif kind is exp.QueryTransform:
            schema = node.args.get("schema")
            given = scope.value(node)
            fields += map(given.renamed, map(names.of, schema.expressions) if schema else ("key", "value"))
        elif isinstance(node, exp.Explode) and names.is_like("hive"):
            fields += map(scope.value(node).renamed, table_functions.default_columns(scope, node) or ())
        else:
            fields.append(scope.value(node, _implied_name(scope, node)))
    return fields


def expand(scope: Scope, node: exp.Expr) -> list[Field] | None:
    """Return the columns that `*`, `t.*` or `COLUMNS(…)` stands for, or None for any other expression."""
    if type(node) is exp.Star:
        return _modified(scope, node, star_fields(scope))
    if type(node) is exp.Column:
        return _qualified(scope, node) if type(node.args["this"]) is exp.Star else None
    if type(node) is exp.Dot and type(node.expression) is exp.Star:
        return _members(scope, node.this)
    if type(node) is exp.Columns:
        return _matching(scope, node.this)
    if type(node) is exp.Apply and (fields := expand(scope, node.this)) is not None:
        return [
            replace(
                field,
                direct=dict.fromkeys(field.direct, node),
                node=node,
                derivation=scope.derive(node, [field]) if scope.block else None,
            )
            for field in fields
        ]
    return None


def star_fields(scope: Scope) -> list[Field]:
    """Return the columns that a plain `*` stands for in this scope."""
    return [
        field
        for source, fields in scope.star_columns
        for field in _copies(scope, fields, "", source.table if source else None)
    ]


def define_alias(scope: Scope, field: Field) -> None:
    """Let the rest of the query refer to an output column by its alias.

    An alias such as `trim(name) AS name` is skipped. It shows that the table has a column `name`, and a
    column takes priority over an alias.
    """
    for origin in field.direct:
        if origin.column == field.name:
            return
    scope.aliases[field.name] = field


def _implied_name(scope: Scope, node: exp.Expr) -> str:
    while type(node) in _KEEP_NAME:
        node = node.this
    if type(node) is exp.Column:
        return scope.names.of(node.this)
    if type(node) is exp.Dot and type(node.expression) is exp.Identifier:
        return scope.names.of(node.expression)
    if isinstance(node, exp.JSONExtract) and scope.names.is_like("databricks"):
        return str(node.expression.output_name).lower()
    if type(node) is exp.Subquery and isinstance(node.this, exp.Select) and node.this.expressions:
        first = node.this.expressions[0]
        return scope.names.of(first.args["alias"]) if type(first) is exp.Alias else ""
    return ""


def _copies(scope: Scope, fields: list[Field], qualifier: str, table: exp.Table | None) -> list[Field]:
    fields = [field for field in fields if not field.is_invisible]
    if not scope.context.records_parts:
        return fields
    return [replace(field, node=None, parts=(Part(field, qualifier, table),)) for field in fields]


def _qualified(scope: Scope, node: exp.Column) -> list[Field]:
    path = scope.names.path(node)[:-1]
    if not path:
        return _modified(scope, node.this, star_fields(scope))
    if source := lookup.source_named(scope, path):
        fields = source.relation.fields
        if (
            source.members
            and [field.name for field in fields] == [source.alias]
            and scope.names.is_like("bigquery")
        ):
            fields = [source.members]
        return _modified(scope, node.this, _copies(scope, fields, node.table, source.table))
    record = scope.context.variable(path[0])
    if record is not None and not isinstance(record, Field):
        scope.read(record)
        return record.fields
    found = lookup.by_path(scope, path)
    return _modified(scope, node.this, _struct_fields(scope, found[0] if found else Field("")))


def _all_but(scope: Scope, node: exp.Expr, excluded: str) -> list[Field]:
    star = exp.Column(this=exp.Star())
    if qualifier := node.args.get("table"):
        star.set("table", exp.Identifier(**qualifier.args))
    return without(_qualified(scope, star), set(excluded.lower().split("|")))


def _members(scope: Scope, node: exp.Expr) -> list[Field]:
    inner = node.unnest()
    if type(inner) is exp.Column and (source := lookup.source_named(scope, scope.names.path(inner))):
        return source.relation.fields
    return _struct_fields(scope, scope.value(node))


def _struct_fields(scope: Scope, struct: Field) -> list[Field]:
    """Expand `struct.*`. Each resulting column gets the origins of the whole struct.

    The names are known only if the query itself builds the struct.
    """
    built = struct.node.expressions if isinstance(struct.node, exp.Struct) else []
    names = [
        scope.names.of(n.this) if isinstance(n, exp.PropertyEQ) else _implied_name(scope, n) for n in built
    ]
    return [struct.renamed(name) for name in (names if names and all(names) else [STAR])]


def _matching(scope: Scope, pattern: exp.Expr) -> list[Field]:
    """Return the columns that `COLUMNS(…)` selects in DuckDB and ClickHouse."""
    if (fields := expand(scope, pattern)) is not None:
        return fields
    if isinstance(pattern, exp.Array) and all(item.is_string for item in pattern.expressions):
        return [scope.value(exp.column(item.name), item.name.lower()) for item in pattern.expressions]
    # Run only simple patterns, because a complex one could take very long to match.
    if (
        pattern.is_string
        and re.fullmatch(r"(?:[\w|^$.]|(?<=\.)[*+])*", pattern.name)
        and len(re.findall("[*+]", pattern.name)) < 4
    ):
        return [f for f in star_fields(scope) if f.is_star or re.search(pattern.name, f.name, re.IGNORECASE)]
    scope.gap("the columns that COLUMNS picks are unknown")
    return [Field(STAR)]


def _modified(scope: Scope, star: exp.Expr, fields: list[Field]) -> list[Field]:
    args, of = star.args, scope.names.of
    if like := args.get("ilike"):
        pattern = like.name.lower().translate(_LIKE_TO_GLOB)
        fields = [field for field in fields if field.is_star or fnmatchcase(field.name.lower(), pattern)]
    if dropped := args.get("except_"):
        fields = _dropping(scope, fields, dropped)
    if changes := args.get("replace"):
        names = [of(change.args.get("alias") or change) for change in changes]
        values = {name: scope.value(one.unalias(), name) for name, one in zip(names, changes, strict=True)}
        fields = _swapping(fields, values)
    if changes := args.get("rename"):
        current, renamed = Relation(fields).index, {}
        for change in changes:
            field = current.get(of(change.this)) or scope.value(change.this)
            renamed[of(change.this)] = field.renamed(of(change.args.get("alias") or change))
        fields = _swapping(fields, renamed)
    return fields


def _dropping(scope: Scope, fields: list[Field], columns: list[exp.Expr]) -> list[Field]:
    by_qualifier: dict[tuple[str, ...], set[str]] = {}
    for *qualifier, name in map(scope.names.path, columns):
        by_qualifier.setdefault(tuple(qualifier), set()).add(name)
    for table, names in by_qualifier.items():
        if not table:
            fields = without(fields, names)
        # In `EXCEPT (address.city)`, `address` may be a struct rather than a table. Then the column stays.
        elif source := lookup.source_named(scope, table):
            own = {id(field.direct) for field in source.relation.fields}
            fields = [kept for f in fields for kept in (without([f], names) if id(f.direct) in own else [f])]
    return fields


def _swapping(fields: list[Field], new: dict[str, Field]) -> list[Field]:
    """Put each new field in the place of the column of that name, or at the end if a `*` hides the column."""
    hidden = new.keys() - {field.name for field in fields}
    swapped = [new.get(field.name, field) for field in without(fields, hidden)]
    return swapped + [field for name, field in new.items() if name in hidden]
