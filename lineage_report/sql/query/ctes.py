"""Resolves WITH clauses. Each CTE is resolved once, and adds lineage only to the queries that read it."""

from sqlglot import exp

from lineage_report.sql.query import keywords, set_operations
from lineage_report.sql.query.aliases import with_column_names
from lineage_report.sql.query.model import Relation
from lineage_report.sql.query.scope import Cte, Scope


def define(scope: Scope, clause: exp.Expr) -> None:
    """Resolve each CTE of a WITH clause, and make it available in the scope by its name."""
    scope.ctes = dict(scope.ctes)
    may_recurse = clause.args.get("recursive") or scope.names.is_like(*keywords.RECURSIVE_WITHOUT_KEYWORD)
    for node in clause.expressions:
        alias = node.args["alias"]
        name = scope.names.of(alias)
        if node.args.get("scalar"):
            scope.aliases[name] = scope.value(node.this, name)
            continue
        inner = scope.inner().named("cte", name)
        # Hold back a CTE's gaps until a query reads it. But a CTE that changes data always runs, so its gaps
        # are reported at once.
        gaps: dict[str, None] = {}
        if not isinstance(node.this, exp.DML):
            inner.gap = gaps.setdefault
        body = node.this.unnest() if may_recurse else node.this
        if may_recurse and isinstance(body, exp.SetOperation):
            relation = _recursive(inner, name, alias, body)
        else:
            relation = with_column_names(inner, inner.resolve(node.this), alias)
        scope.ctes[name] = Cte(_with_search_columns(scope, relation, clause), gaps)


def _recursive(scope: Scope, name: str, alias: exp.Expr, body: exp.Expr) -> Relation:
    """Resolve a recursive CTE again and again, until its columns gain no new origins.

    One round is not enough: in `SELECT b, a FROM cte`, each round moves origins to another column.
    """
    if (nested := body.args.get("with_")) is not None:
        define(scope, nested)
    scope.ctes = dict(scope.ctes)
    anchor = scope.inner().resolve(set_operations.chain(body)[0])
    relation = with_column_names(scope, anchor, alias)
    # A filter alone can cause a second round. Always run it, so that a filter alters no column's digest.
    must_repeat = scope.block is not None
    while True:
        so_far = scope.ctes[name] = Cte(relation)
        relation = with_column_names(scope, set_operations.combine(scope.inner(), body, anchor), alias)
        if not so_far.used or (not must_repeat and _size(relation) <= _size(so_far.relation)):
            return relation
        must_repeat = False


def _size(relation: Relation) -> int:
    return len(relation.rows) + sum(len(one.direct) + len(one.indirect) for one in relation.fields)


def _with_search_columns(scope: Scope, relation: Relation, clause: exp.Expr) -> Relation:
    """Add the columns that a `SEARCH … SET` or `CYCLE … SET` clause computes from its key column."""
    search = clause.args.get("search")
    key = relation.find(scope.names.of(search.this)) if search else None
    if search is None or key is None:
        return relation
    added = [key.renamed(scope.names.of(n)) for n in (search.expression, search.args.get("using")) if n]
    return relation.with_fields(relation.fields + added)
