"""Groups of common syntax nodes whose children are known in advance.

Tree walks use them to avoid sqlglot's general way of listing a node's children, which is slow.
"""

from sqlglot import exp

# Nodes with two children, `this` and `expression`.
PAIRS = frozenset(
    {exp.And, exp.Or, exp.EQ, exp.GT, exp.LT, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.GTE, exp.LTE, exp.NEQ}
)
# Nodes with one child, `this`.
WRAPPERS = frozenset({exp.Paren, exp.Not, exp.Neg, exp.Where, exp.Sum, exp.Avg})
# Nodes that never contain a column.
LEAVES = frozenset(
    {exp.Literal, exp.Identifier, exp.DataType, exp.Var, exp.Null, exp.JSONPath, exp.NextValueFor}
)
QUERIES = frozenset({exp.Select, exp.Union, exp.Except, exp.Intersect})


def is_comma(join: exp.Expr) -> bool:
    """Return whether a join is written with a comma, as in `FROM a, b`."""
    return not any(value for key, value in join.args.items() if key != "this")


def sort_direction(key: exp.Expr) -> str:
    """Describe the direction of a sort key, for a digest."""
    return f"{'DESC' if key.args.get('desc') else 'ASC'} {'FIRST' if key.args.get('nulls_first') else 'LAST'}"
