"""Finds the columns that one expression uses."""

from collections.abc import Callable
from typing import Any

from sqlglot import exp

from lineage_report.sql.printing import Conjunction, Text
from lineage_report.sql.query import keywords, lookup, methods, named_tables, projection
from lineage_report.sql.query.model import STAR, Derivation, Field, Origin, Part, Relation
from lineage_report.sql.query.nodes import LEAVES, PAIRS, QUERIES, WRAPPERS, sort_direction
from lineage_report.sql.query.scope import Scope
from lineage_report.sql.query.source_index import ColumnMatch

# The aggregates for which WITHIN GROUP only sorts the values. For other functions, such as a percentile,
# WITHIN GROUP supplies the values.
_CONCATENATING = (exp.GroupConcat, exp.ArrayAgg, exp.ArrayUniqueAgg, exp.JSONArrayAgg)

# The clauses whose conditions are split into terms, at each AND.
_CLAUSES = frozenset({exp.Where, exp.PreWhere, exp.Having, exp.Qualify, exp.Ordered})
# Limits how many terms of a condition are recorded for a field that has more than this many origins. Without
# it, the work would grow with the number of origins times the number of terms.
_MAX_TERMS = 50


def value(scope: Scope, node: exp.Expr, name: str = "") -> Field:
    """Return a field with this name, whose origins are the columns that the expression uses."""
    while type(node) is exp.Paren:
        node = node.this
    if type(node) is exp.Column and type(node.this) is exp.Identifier and not scope.context.records_parts:
        found = lookup.column(scope, node)
        field = Field(name, found[0].direct, found[0].indirect) if found else Field(name)
        if scope.block:
            field.derivation = scope.derive(node, found[:1] if found else (), name)
        return field
    walk = _Walk(scope)
    walk.run(node)
    parts = tuple(walk.parts) if walk.parts else ()
    derivation = scope.derive(node, walk.values, name) if scope.block else None
    if type(node) is exp.Column and len(walk.values) == 1:
        copied = walk.values[0]
        return Field(name, copied.direct, copied.indirect, None, parts, derivation=derivation)
    field = Field(name, {}, {}, node, parts)
    field.derivation = derivation
    for used in walk.values:
        for origin in used.direct:
            field.direct[origin] = node
        for origin, how in used.indirect.items():
            # Prefer the condition that chose a variable's value: it tells more than the variable's name.
            field.indirect[origin] = node if how is None or isinstance(how, exp.Expr) else how
    for used in walk.keys:
        for origin in (*used.direct, *used.indirect):
            field.indirect[origin] = node
    return field


def fields_in(scope: Scope, node: exp.Expr) -> list[Field]:
    """Return every field that the expression uses, whether as a value or as a window or sort key."""
    walk = _Walk(scope)
    walk.run(node)
    return walk.values + walk.keys


def add_condition(scope: Scope, node: exp.Expr | None, clause: str) -> None:
    """Record each column of a condition as an indirect origin of the query's rows.

    A column is shown with only the terms that use it. In `WHERE a > 1 AND b = 2`, column `a` gets
    `WHERE a > 1`.
    """
    if node is None:
        return
    uses: dict[Origin, list[Text]] = {}
    counts: dict[Field, int] = {}
    walk, dialect = _Walk(scope), scope.names.dialect
    fields = walk.values
    pending = [node]
    while pending:
        term = pending.pop()
        kind = type(term)
        if kind is exp.And:
            pending += term.expression, term.this
        elif kind in _CLAUSES or (kind is exp.Paren and type(term.this) not in (exp.Or, exp.Xor)):
            if kind is exp.Ordered:
                scope.add_filter(sort_direction(term))
            pending.append(term.this)
        elif kind is exp.Order:
            pending += reversed(term.expressions)
        else:
            walk.run(term)
            if walk.keys:
                fields += walk.keys
                walk.keys.clear()
            if fields or scope.block:
                text = Text(term, dialect, clause)
                if scope.block:
                    scope.add_filter(clause, term, text)
                for field in fields:
                    if len(field.direct) > _MAX_TERMS:
                        counts[field] = counts.get(field, 0) + 1
                        if counts[field] > _MAX_TERMS:
                            continue
                    for origin in field.direct | field.indirect if field.indirect else field.direct:
                        uses.setdefault(origin, []).append(text)
                fields.clear()
    rows = scope.rows
    for origin, terms in uses.items():
        if origin not in rows and origin.column != STAR:
            rows[origin] = terms[0] if len(terms) == 1 else Conjunction(terms)


class _Walk:
    """Walks an expression and collects the fields that it uses.

    `values` gets the fields that the result is computed from, and `keys` gets window and sort keys. The walk
    uses its own stack, because a long chain of ANDs would exceed Python's recursion limit.
    """

    __slots__ = ("keys", "parts", "scope", "stack", "values")

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.values: list[Field] = []
        self.keys: list[Field] = []
        self.parts: list[Part] | None = [] if scope.context.records_parts else None
        self.stack: list[exp.Expr] = []

    def run(self, node: exp.Expr) -> None:
        stack, scope = self.stack, self.scope
        while True:
            kind = type(node)
            if kind is exp.Column:
                if self.parts is not None or type(node.this) is not exp.Identifier:
                    self.column(node)
                elif found := lookup.column(scope, node):
                    self.values.append(found[0])
            elif kind in PAIRS:
                if type(right := node.expression) not in LEAVES:
                    stack.append(right)
                node = node.this
                continue
            elif kind in LEAVES:
                pass
            elif kind in WRAPPERS:
                node = node.this
                continue
            elif handler := _HANDLERS.get(kind):
                handler(self, node)
            else:
                stack += node.iter_expressions(True)
            if not stack:
                return
            node = stack.pop()

    def descend(self, node: exp.Expr) -> None:
        self.stack.extend(node.iter_expressions(reverse=True))

    def use(self, found: ColumnMatch | None, qualifier: str = "") -> None:
        if found is not None:
            field, source = found
            self.values.append(field)
            if self.parts is not None:
                self.parts.append(Part(field, qualifier, source.table if source else None))

    def order_by(self, nodes: list[exp.Expr]) -> None:
        for node in nodes:
            self.keys += fields_in(self.scope, node)

    def column(self, node: exp.Expr) -> None:
        kind = type(node.args["this"])
        if kind is exp.Star:
            self.star(node)
        elif kind is exp.Placeholder:
            self.dynamic_name(node)
        elif kind is exp.Parameter and node.this.this.is_int:
            source = lookup.source_named(self.scope, self.scope.names.path(node)[:-1] or [""])
            self.use(lookup.at_position(self.scope, source, int(node.this.name)))
        elif found := lookup.column(self.scope, node):
            self.use(found, "" if self.parts is None else node.text("table"))

    def star(self, node: exp.Expr) -> None:
        if not isinstance(node.parent, exp.Count):
            self.use((lookup.whole_row(self.scope, projection.expand(self.scope, node) or []), None))

    def position(self, node: exp.PositionalColumn) -> None:
        self.use(lookup.at_position(self.scope, None, int(node.name)))

    def variable(self, node: exp.Expr) -> None:
        scope, inner = self.scope, node.args.get("this")
        if (
            isinstance(inner, exp.Literal)
            and inner.is_int
            and scope.sources
            and scope.names.is_like("snowflake")
        ):
            self.use(lookup.at_position(scope, None, int(inner.name)))
        elif isinstance(inner, str) and inner.startswith('"'):
            self.dynamic_name(node)
        elif inner and (field := lookup.variable(scope, scope.names.of(node))) is not None:
            self.use((field, None))
            if scope.block:
                scope.references[id(node)] = field

    def subquery(self, node: exp.Expr) -> None:
        relation = self.scope.inner(correlated=True).named("subquery").resolve(node)
        row = self.row_of(relation)
        if self.scope.block:
            self.scope.references[id(node)] = row
        self.use((row, None))

    def row_of(self, relation: Relation) -> Field:
        """Read the result of a subquery or a function as one value."""
        self.scope.read(relation)
        row = lookup.whole_row(self.scope, relation.fields)
        return row.depending_on(relation.row_derivation()) if self.scope.block else row

    def table(self, node: exp.Table) -> None:
        """Record a read of a table that is passed to a function, such as a model or a table to search."""
        self.scope.read(self.scope.inner().resolve(node))

    def first_argument(self, node: exp.Expr) -> None:
        self.stack.append(node.this)

    def exists(self, node: exp.Exists) -> None:
        if isinstance(node.this, exp.Query):
            relation = self.scope.inner(correlated=True).resolve(node.this)
            self.scope.read(relation)
            if self.scope.block:
                self.scope.references[id(node.this)] = Field("", derivation=relation.row_derivation())
        else:
            self.descend(node)

    def window(self, node: exp.Expr) -> None:
        self.stack.append(node.this)
        seen = set()
        spec: exp.Expr | None = node
        while spec is not None and id(spec) not in seen:
            seen.add(id(spec))
            args = spec.args
            self.order_by(
                [*(args.get("partition_by") or ()), *filter(None, (args.get("order"), args.get("spec")))]
            )
            base = args.get("alias")
            spec = self.scope.windows.get(self.scope.names.of(base)) if base else None
            if spec is not None and self.scope.block and id(spec) not in seen:
                self.scope.references[id(base)] = self.named_window(spec)

    def named_window(self, spec: exp.Expr) -> Field:
        """Return a field whose derivation is the definition of a named window, without its name."""
        parts = [self.scope.derive(one) for one in spec.iter_expressions() if one is not spec.this]
        return Field("", derivation=Derivation(conditions=parts))

    def order(self, node: exp.Order) -> None:
        if node.this:
            self.stack.append(node.this)
        self.order_by(node.expressions)

    def within_group(self, node: exp.WithinGroup) -> None:
        if isinstance(node.this, _CONCATENATING) or node.this.name.lower() in ("listagg", "string_agg"):
            self.descend(node)
        else:
            self.stack += [*node.expression.expressions, node.this]

    def having_max(self, node: exp.HavingMax) -> None:
        self.stack.append(node.this)
        self.order_by([node.expression])

    def comprehension(self, node: exp.Comprehension) -> None:
        scope, before = self.scope, self.scope.bound
        self.stack.append(node.args["iterator"])
        scope.bound += tuple(scope.names.of(n) for n in (node.expression, node.args.get("position")) if n)
        for part in filter(None, (node.this, node.args.get("condition"))):
            for field in fields_in(scope, part):
                self.use((field, None))
        scope.bound = before

    def alias(self, node: exp.Alias) -> None:
        scope = self.scope
        if scope.names.is_like("clickhouse"):
            field = scope.value(node.this, scope.names.of(node.args["alias"]))
            scope.aliases[field.name] = field
            self.use((field, None))
        else:
            self.stack.append(node.this)

    def named_argument(self, node: exp.Expr) -> None:
        self.stack.append(node.expression)

    def dot(self, node: exp.Dot) -> None:
        owner, call = node.this, node.expression
        if not isinstance(call, exp.Func | exp.Window):
            self.stack.append(owner)
            return
        if not methods.is_name(owner):
            methods.restore_columns(owner)
            self.stack += [call, owner]
            return
        if isinstance(call, exp.Window):
            self.stack.append(call)
            return
        self.descend(call)
        scope = self.scope
        path = scope.names.path(owner)
        if lookup.is_method(scope, path, call):
            self.use(lookup.by_path(scope, path))
        else:
            self.defined_function([*path, call.name.lower()])

    def call(self, node: exp.Anonymous) -> None:
        name, arguments = node.name.lower(), node.expressions
        if name in keywords.DATE_PART_FIRST and arguments and _is_word(arguments[0], keywords.DATE_PARTS):
            arguments = arguments[1:]
        elif name in keywords.KEYWORD_ARGUMENTS:
            arguments = self.without_keyword(name, arguments)
        elif name == "identifier" and self.scope.names.is_like("spark", "snowflake"):
            self.dynamic_name(node)
            return
        elif (
            name.startswith("dict")
            and (values := named_tables.dictionary_values(self.scope, node)) is not None
        ):
            arguments = arguments[1:]
            for field in values:
                self.use((field, None))
        self.stack += reversed(arguments)
        self.defined_function([name])

    def call_with_keyword(self, node: exp.Expr) -> None:
        self.stack += reversed(
            self.without_keyword(methods.function_name(node), list(node.iter_expressions()))
        )

    def without_keyword(self, function: str, arguments: list[exp.Expr]) -> list[exp.Expr]:
        position, words, dialects = keywords.KEYWORD_ARGUMENTS[function]
        if not self.scope.names.is_like(*dialects):
            return arguments
        return [one for at, one in enumerate(arguments) if at != position or not _is_word(one, words)]

    def dynamic_name(self, node: exp.Expr) -> None:
        self.scope.gap("a column's name is only known when the query runs")

    def defined_function(self, path: list[str]) -> None:
        if returned := self.scope.context.function(path):
            self.use((self.row_of(returned), None))


def _is_word(node: exp.Expr, words: frozenset[str]) -> bool:
    return type(node) is exp.Column and not node.table and node.name.lower() in words


_HANDLERS: dict[type, Callable[[_Walk, Any], None]] = {
    exp.Star: _Walk.star,
    exp.Columns: _Walk.star,
    exp.PositionalColumn: _Walk.position,
    exp.Parameter: _Walk.variable,
    exp.Placeholder: _Walk.variable,
    exp.Table: _Walk.table,
    exp.Collate: _Walk.first_argument,
    exp.Exists: _Walk.exists,
    exp.Window: _Walk.window,
    exp.Order: _Walk.order,
    exp.WithinGroup: _Walk.within_group,
    exp.HavingMax: _Walk.having_max,
    exp.Comprehension: _Walk.comprehension,
    exp.Alias: _Walk.alias,
    exp.Kwarg: _Walk.named_argument,
    exp.Dot: _Walk.dot,
    exp.DynamicIdentifier: _Walk.dynamic_name,
    exp.Anonymous: _Walk.call,
    **dict.fromkeys((exp.NextDay, exp.PreviousDay, exp.Extract, exp.Normalize), _Walk.call_with_keyword),
    **dict.fromkeys((*QUERIES, exp.Subquery), _Walk.subquery),
}
