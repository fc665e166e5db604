"""Applies one statement or assignment to the state of a session."""

from collections.abc import Sequence

from sqlglot import exp

from lineage_report.sql.query import STAR, Field, QueryScope, Relation, resolve_query
from lineage_report.sql.query.model import Derivation
from lineage_report.sql.session.alterations import alterations
from lineage_report.sql.session.staging import dropped_tables
from lineage_report.sql.session.state import State
from lineage_report.sql.session.values import SessionValue, scalar
from lineage_report.sql.statements import extract, fill, returned
from lineage_report.sql.statements.column_mapping import UNMATCHED_STAR_REASON, by_position
from lineage_report.sql.steps import UNSET_CLAUSES, Sql


def run_sql(state: State, step: Sql, is_staging: bool) -> None:
    tree = step.tree
    if type(tree) is exp.LockingStatement:
        tree = tree.expression
    elif type(tree) is exp.Summarize and isinstance(tree.this, exp.Query):
        tree = tree.this
    if isinstance(tree, exp.Use):
        state.naming.use(tree)
    elif isinstance(tree, exp.Drop):
        for table in dropped_tables(tree):
            state.drop(table)
    elif isinstance(tree, exp.Set):
        _set(state, tree)
    elif isinstance(tree, exp.Alter) and isinstance(tree.this, exp.Table):
        _alter(state, tree.this, tree.args.get("actions") or [], is_staging)
    effects = extract(tree, state)
    for variable in step.tree.meta_get(UNSET_CLAUSES) or ():
        state.gap(f"{variable} stands for a whole clause, and is not set")
        # The clause may join or add another table, so only the edges between tables are certain.
        for write in effects.writes:
            write.relation = Relation([Field(STAR)], {}, write.relation.tables)
    state.apply(effects, is_staging)
    if effects.result and state.depth:
        state.frame.results.append(state.with_variable_tables(effects.result))
    if step.output:
        fill_rows(state, step.output.this, returned(step.output.expression.expressions, effects, state))
    elif step.returning_into and (returning := tree.args.get("returning")):
        assign_row(state, step.returning_into, returned(returning.expressions, effects, state))


def _alter(state: State, table: exp.Table, actions: list[exp.Expr], is_staging: bool) -> None:
    for action in actions:
        if isinstance(action, exp.AlterRename):
            state.rename(table, state.naming.new_name(table, action.this), is_staging)
        elif isinstance(action, exp.SwapTable):
            state.swap(table, action.this)
        elif isinstance(action, exp.Delete):
            state.apply(extract(exp.Delete(this=table, where=action.args.get("where")), state))
        for alteration in alterations(action, state.names):
            state.alter(table, alteration)


def _set(state: State, tree: exp.Expr) -> None:
    for item in tree.expressions:
        if isinstance(item.this, exp.EQ) and item.this.expression.find(exp.Query, exp.Parameter):
            name = state.names.of(item.this.this)
            # Snowflake sets `total` and reads `$total`, which parses as `@total` does.
            name = f"@{name}" if state.names.is_like("snowflake") else name
            state.assign(name, value_of(state, item.this.expression), conditional=False)


def fill_rows(state: State, target: exp.Expr, rows: Relation) -> None:
    if write := fill(target, rows, state):
        state.write(write)


def declare(state: State, names: Sequence[str]) -> None:
    for name in names:
        # A parameter's value is unknown, so only its name tells it from another.
        unknown = Field("", derivation=Derivation(label=name) if state.block else None)
        state.frame.variables[name] = scalar(unknown, Relation())


def assign_row(
    state: State,
    variables: Sequence[str],
    source: Relation,
    is_record: bool = False,
    conditional: bool = True,
) -> None:
    """Assign a query's columns to variables by position. One variable for several columns is a record."""
    source = state.with_variable_tables(source)
    if len(variables) == 1 and (is_record or len(source.fields) > 1 or source.has_unknown_columns):
        fields = [
            one if one.is_star else scalar(one, source).relation.fields[0].renamed(one.name)
            for one in source.fields
        ]
        state.assign(
            variables[0],
            SessionValue(source.with_fields(fields)),
            conditional,
        )
        return
    for value in by_position(source.fields, variables, state):
        if value.is_star:
            state.gap(UNMATCHED_STAR_REASON)
        else:
            state.assign(value.name, scalar(value, source), conditional)


def as_type(state: State, rows: Relation, row_type: exp.Table | None) -> Relation | None:
    """Rename the columns after the fields of a table or composite type, by position.

    Return None if the columns on either side are unknown, or differ in number.
    """
    layout = state.layout(row_type) if row_type else None
    if layout is None or rows.has_unknown_columns or len(rows.fields) != len(layout.visible):
        return None
    return rows.with_fields(by_position(rows.fields, layout.visible, state))


def returned_rows(state: State, query: exp.Query) -> Relation:
    """Resolve the query of a RETURN. A returned record variable gives one column for each of its fields."""
    if len(query.expressions) == 1 and not query.args.get("from_"):
        value = query.expressions[0]
        is_name = type(value) is exp.Column and not value.table
        if is_name and isinstance(record := state.variable(state.names.of(value)), Relation):
            return record
    return resolve_query(query, state)


def value_of(state: State, node: exp.Expr) -> SessionValue:
    is_name = isinstance(node, exp.Parameter | exp.Column) and not node.args.get("table")
    if is_name and (stored := state.frame.variables.get(state.names.of(node))):
        return SessionValue(stored.relation, stored.generated, stored.is_scalar)
    state.variable_tables = set()
    scope = QueryScope(state)
    return scalar(scope.value(node), state.with_variable_tables(scope.result([])))
