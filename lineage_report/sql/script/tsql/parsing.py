"""Runs of T-SQL tokens to syntax trees."""

from sqlglot import exp

from lineage_report.sql.script.source import Source, UnreadableError
from lineage_report.sql.script.tsql.run import Run


def parse(source: Source, run: Run) -> exp.Expr:
    tree = source.parse(run.for_parser())
    if run.words.count("SELECT") > 1:
        for select in list(tree.find_all(exp.Select)):
            for column in select.expressions:
                _name_subquery(column)
    return tree


def _name_subquery(column: exp.Expr) -> None:
    """sqlglot gives `total = (SELECT …)` a table's alias, where `(SELECT …) AS total` has a column's."""
    if isinstance(column, exp.Subquery) and (alias := column.args.get("alias")):
        column.set("alias", None)
        named = exp.Alias(alias=alias.this if isinstance(alias, exp.TableAlias) else alias)
        column.replace(named)
        named.set("this", column)


def parse_query(source: Source, run: Run) -> exp.Query:
    tree = parse(source, run)
    if not isinstance(tree, exp.Query):
        raise UnreadableError("The statement cannot be parsed: a query was expected")
    return tree
