"""Parses queries that are written inside strings, such as the argument of T-SQL's OPENQUERY."""

from sqlglot import exp

from lineage_report.sql.script import read_script
from lineage_report.sql.steps import Sql


def one_query(text: str, dialect: str) -> exp.Query | None:
    """Parse text that should hold exactly one query. Return None if it holds anything else."""
    steps = read_script(text, dialect)
    query = steps[0].tree if len(steps) == 1 and isinstance(steps[0], Sql) else None
    return query if isinstance(query, exp.Query) else None


def _stored_tables(query: exp.Query) -> list[exp.Table]:
    ctes = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    return [table for table in query.find_all(exp.Table) if table.db or table.name.lower() not in ctes]


def federated_query(connection: str, text: str) -> exp.Query | None:
    """Return the query in BigQuery's `EXTERNAL_QUERY`, with the connection's ID added to each of its tables.

    Return None if the ID is not `project.location.name`. Also return None if the text has double quotes,
    which hold a string in MySQL and a name in PostgreSQL, because the connection may be to either.
    """
    if connection.count(".") != 2 or '"' in text:
        return None
    query = one_query(text, "mysql" if "`" in text else "postgres")
    tables = _stored_tables(query) if query else []
    if not tables or not all(type(one.this) is exp.Identifier and not one.catalog for one in tables):
        return None
    location, _, name = connection.rpartition(".")
    for table in tables:
        if table.db:
            table.set("this", exp.Dot(this=table.args["db"], expression=table.this))
        table.set("db", exp.to_identifier(name))
        table.set("catalog", exp.to_identifier(location))
    return query


def linked_query(call: exp.Expr) -> exp.Query | None:
    """Return the query in `OPENQUERY(server, '…')`, with the server's name added to each of its tables.

    Return None unless every table has a database and a schema, because the linked server's defaults are
    unknown.
    """
    if len(call.expressions) != 2:
        return None
    server, text = call.expressions
    query = one_query(text.name, "tsql")
    if query is None:
        return None
    tables = _stored_tables(query)
    if not tables or not all(type(one.this) is exp.Identifier and one.db and one.catalog for one in tables):
        return None
    for table in tables:
        table.set("this", exp.Dot(this=table.args["db"], expression=table.this))
        table.set("db", table.args["catalog"])
        table.set("catalog", exp.to_identifier(server.name))
    return query
