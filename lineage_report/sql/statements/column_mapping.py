"""Matches the values that a statement writes to the columns of its target, by position or by name."""

from collections.abc import Sequence

from sqlglot import exp

from lineage_report.sql.names import Names
from lineage_report.sql.query import STAR, Context, Field, Relation, Scope, merge
from lineage_report.sql.statements.model import StatementContext, Write, table_of

_UNMATCHED = "comes from a * whose columns are unknown, so it cannot be matched by position"
UNMATCHED_STAR_REASON = "The columns behind a * are unknown, so they cannot be matched by position"


def is_unmatched_star(field: Field) -> bool:
    """Return whether this is the `*` field in which `by_position` puts the values that it cannot match."""
    return field.gap_reason == _UNMATCHED


def listed_columns(target: exp.Expr | None, names: Names) -> list[str]:
    if isinstance(target, exp.Schema | exp.Tuple):
        nodes = target.expressions
    else:
        alias = target.args.get("alias") if target else None
        nodes = alias.columns if isinstance(alias, exp.TableAlias) else []
    return [names.of(node) for node in nodes if isinstance(node, exp.Identifier | exp.Column | exp.ColumnDef)]


def by_position(fields: list[Field], columns: Sequence[str], context: Context) -> list[Field]:
    """Rename each field after the target column at the same position.

    A `*` of unknown width hides the positions. For `a, *, z`, only the first and last values are matched, and
    the rest are returned as one `*` field.
    """
    stars = [index for index, one in enumerate(fields) if one.is_star]
    if len(fields) - len(stars) > len(columns) or (not stars and len(fields) != len(columns)):
        if any(one.direct for one in fields):
            context.gap(f"The statement gives {len(fields)} values for {len(columns)} columns")
        return []
    if not stars:
        return [one.renamed(name) for one, name in zip(fields, columns, strict=True)]
    # The known columns of a partly known table follow its `*`, and their true positions are unknown.
    end = len(fields) if fields[stars[-1]].excluded else stars[-1] + 1
    head = [one.renamed(name) for one, name in zip(fields[: stars[0]], columns, strict=False)]
    tail = [one.renamed(name) for one, name in zip(fields[end:][::-1], columns[::-1], strict=False)]
    unmatched = merge(STAR, fields[stars[0] : end])
    unmatched.gap_reason = _UNMATCHED
    return [*head, unmatched, *tail[::-1]]


def by_name(relation: Relation, table: exp.Table, context: StatementContext) -> list[Field]:
    layout = context.layout(table)
    if layout is None or (relation.has_unknown_columns and not context.names.is_like("spark")):
        return relation.fields
    return [found for name in layout.columns if (found := relation.find(name))]


def fill(target: exp.Expr, source: Relation, context: StatementContext) -> Write | None:
    """Match the values of an INSERT to its target's columns by position, and return the resulting `Write`.

    It takes the column list and the PARTITION clause into account. If the target is not a table, it reports a
    gap and returns None.
    """
    table = table_of(target)
    if table is None:
        context.gap("The statement's target is not a table")
        return None
    fields, inferred = source.fields, False
    static, dynamic = _partition_columns(table, context.names)
    columns = listed_columns(target, context.names)
    if not columns and (layout := context.layout(table)):
        columns = [name for name in layout.visible if name not in static and name not in dynamic]
        if len(fields) != len(columns) + len(dynamic):
            columns = [name for name in columns if name not in layout.generated]
        if context.names.is_like("postgres") and not source.has_unknown_columns:
            columns = columns[: len(fields)]
    if columns and fields:
        fields = by_position(fields, columns + [name for name in dynamic if name not in columns], context)
    elif fields:
        inferred = True
        last = fields[-len(dynamic) :]
        if dynamic and len(last) == len(dynamic) and not source.has_unknown_columns:
            fields = fields[: -len(dynamic)] + by_position(last, dynamic, context)
    fields = fields + [Field(name) for name in static]
    return Write(table, source.with_fields(fields), inferred=inferred)


def _partition_columns(table: exp.Table, names: Names) -> tuple[list[str], list[str]]:
    """Return the static and the dynamic columns of a PARTITION clause.

    In `PARTITION (year = 2027, month)`, `year` is static. `month` is dynamic, and takes the SELECT's last
    value.
    """
    partition = table.args.get("partition")
    # In these dialects the clause names partitions, not columns.
    if not partition or names.is_like("mysql", "oracle"):
        return [], []
    static = [names.of(node.this) for node in partition.expressions if isinstance(node, exp.EQ)]
    return static, [names.of(node) for node in partition.expressions if not isinstance(node, exp.EQ)]


def value_of(node: exp.Expr, scope: Scope, name: str = "") -> Field:
    """Resolve a value in SET or VALUES, where DEFAULT is a keyword and not a column."""
    if isinstance(node, exp.Column) and node.name.upper() == "DEFAULT" and not node.this.quoted:
        return Field(name)
    return scope.value(node, name)


def combined(fields: list[Field]) -> list[Field]:
    """Merge the fields that have the same name, as when two clauses of a MERGE write the same column."""
    groups: dict[str, list[Field]] = {}
    for one in fields:
        groups.setdefault(one.name, []).append(one)
    return [group[0] if len(group) == 1 else merge(name, group) for name, group in groups.items()]


def pass_through(declared: list[Field], sources: list[Relation]) -> Relation:
    """Return the relation of a table that only exposes the rows of other tables, matching columns by name."""
    names = [one.name for one in declared]
    if names == [STAR]:
        names = list(dict.fromkeys(one.name for source in sources for one in source.fields))
    fields = [merge(name, [found for one in sources if (found := one.find(name))]) for name in names]
    rows = {origin: clause for source in sources for origin, clause in source.rows.items()}
    return Relation(fields, rows, {table for source in sources for table in source.tables})
