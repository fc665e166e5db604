"""Table aliases and their column lists, as in `(SELECT 1, 2) AS t (a, b)`."""

from sqlglot import exp

from lineage_report.sql.query import keywords, methods
from lineage_report.sql.query.model import Field, Relation, Source
from lineage_report.sql.query.scope import Scope


def add_named(scope: Scope, relation: Relation, alias: exp.Expr | None) -> Source:
    """Add the result of a subquery or function to the FROM clause, under its alias."""
    name = alias_name(scope, alias)
    return scope.add_source(Source(name, with_column_names(scope, relation, alias), has_alias=True))


def alias_name(scope: Scope, alias: exp.Expr | None) -> str:
    return scope.names.of(alias) if alias is not None and alias.args.get("this") else ""


def with_column_names(scope: Scope, relation: Relation, alias: exp.Expr | None) -> Relation:
    """Rename the relation's columns as the alias lists them, as in `AS t (a, b)`.

    Columns without a name first get the names that PostgreSQL and Hive would give them.
    """
    listed = alias.args.get("columns") if alias is not None else None
    if scope.names.is_like("postgres") and not all(field.name for field in relation.fields):
        relation = relation.with_fields(list(map(_named_after_call, relation.fields)))
    if (
        scope.names.is_hive
        and not relation.has_unknown_columns
        and not all(field.name for field in relation.fields)
    ):
        named = [
            one.renamed(one.name or scope.names.unnamed_column(at)) for at, one in enumerate(relation.fields)
        ]
        relation = relation.with_fields(named)
    if not listed:
        return relation
    names, fields = [scope.names.of(column) for column in listed], relation.fields
    known = next((position for position, field in enumerate(fields) if field.is_star), len(fields))
    renamed = [field.renamed(name) for field, name in zip(fields[:known], names, strict=False)]
    if len(names) > known:
        scope.gap(f"the columns that {', '.join(names[known:])} rename are unknown")
        renamed += map(Field, names[known:])
    else:
        renamed += fields[len(names) :]
    return relation.with_fields(renamed)


def _named_after_call(field: Field) -> Field:
    """Name a column after its function, as PostgreSQL names `sum(x)` "sum" when it has no alias."""
    name = "" if field.name else methods.function_name(field.node)
    return field.renamed(name) if name in keywords.FUNCTIONS_WITH_ONE_NAME else field
