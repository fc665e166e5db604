"""Where each output column of a query comes from, in one pass over its syntax tree."""

from lineage_report.sql.query.model import STAR, Context, Field, Origin, Origins, Part, Relation, Rows, merge

__all__ = ["STAR", "Context", "Field", "Origin", "Origins", "Part", "Relation", "Rows", "merge"]

# Arriving next, exported from here:
#
# resolve_query(tree, context, outer_scope=None) -> Relation     SELECT, set operation, VALUES, (query), table
#
# scope = Scope(context, outer_scope=None)       for UPDATE, DELETE, MERGE and upserts
# scope.add_ctes(tree.args.get("with_"))         None is fine; pass the scope as outer_scope to share them
# scope.add_from(node) -> Source                 a FROM/USING item (or exp.From) with its joins
# scope.add_join(join)
# scope.add(alias, relation, qualified_only=False) -> Source      such as `excluded` or `inserted`
# scope.sources: list[Source]                    each has alias, relation, table (exp.Table | None)
# scope.value(node, name="") -> Field            one expression
# scope.select(nodes) -> list[Field]             a select, RETURNING or OUTPUT list, with stars expanded
# scope.condition(node, "WHERE")                 adds to scope.rows; None is fine
# scope.rows, scope.tables                       of all sources, conditions and subqueries so far
