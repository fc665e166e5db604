"""Reads the forms of SELECT, INSERT, UPDATE, DELETE and MERGE that only T-SQL has."""

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.source import Location, Source, UnreadableError
from lineage_report.sql.script.tsql.ddl import create_table
from lineage_report.sql.script.tsql.fragment import Fragment, joined, variable_table
from lineage_report.sql.script.tsql.parsing import parse, parse_query
from lineage_report.sql.script.tsql.splitter import DML
from lineage_report.sql.steps import Assign, Sql, Step
from lineage_report.sql.words import words

_OPERATORS = frozenset("+-*/%&|^") | {"||"}
_AFTER_OUTPUT = frozenset({"DEFAULT", "FROM", "OUTPUT", "SELECT", "VALUES", "WHERE"})
_AFTER_PROJECTIONS = frozenset({"FROM", "WHERE", "ORDER BY", "GROUP BY", "UNION", "HAVING"})
_BEFORE_NAME = words(", = AS INTO SELECT FROM JOIN WHERE AND SET")
_AFTER_SET = frozenset({"FROM", "WHERE", "WHEN", "CASE"})


def assignment(item: Fragment) -> tuple[Fragment, Fragment] | None:
    """Splits `a = b` into `a` and `b`, and `a += b` into `a` and `a + (b)`.

    Returns None for anything else.
    """
    equals = item.find(("=",))
    if equals == len(item):
        return None
    value = item[equals + 1 :]
    if item.at(equals - 1) in _OPERATORS:
        return item[: equals - 1], item[:equals] + Fragment.of("(") + value + Fragment.of(")")
    return item[:equals], value


def variable_assignments(fragment: Fragment, verb: int) -> tuple[int, int, list[tuple[str, Fragment]]]:
    """Finds the assignments in `SELECT @a = x, @b = y`.

    Returns the start and end of the select list, and each variable with its value. An ordinary SELECT gives
    no variables.
    """
    start = verb + 1 + (fragment.at(verb + 1) in ("DISTINCT", "ALL"))
    if fragment.at(start) == "TOP":
        start = fragment.after_group(start + 1) if fragment.at(start + 1) == "(" else start + 2
        start += fragment.at(start) == "PERCENT"
        start += 2 * (fragment.at(start) == "WITH")
    if (
        not fragment.is_variable(start)
        or fragment.at(start + 1 + (fragment.at(start + 1) in _OPERATORS)) != "="
    ):
        return start, start, []
    end = fragment.find(_AFTER_PROJECTIONS, start)
    sides = [assignment(item) for item in fragment[start:end].split()]
    if not all(sides):
        raise UnreadableError("The statement cannot be parsed: it both assigns variables and returns rows")
    return start, end, [(pair[0].name(0), pair[1]) for pair in sides if pair]


def read_select(source: Source, fragment: Fragment, verb: int, location: Location) -> Sql | Assign:
    start, end, assigned = variable_assignments(fragment, verb)
    if not assigned:
        return Sql(*location, parse_query(source, fragment))
    query = parse_query(source, fragment[:start] + joined([value for _, value in assigned]) + fragment[end:])
    return Assign(*location, tuple(name for name, _ in assigned), query)


def read_change(source: Source, fragment: Fragment, verb: int, location: Location) -> list[Step]:
    """Reads INSERT, UPDATE, DELETE or MERGE.

    `verb` is the index of that word, which may follow a WITH clause.
    """
    nested = fragment.find(("FROM",), verb) + 1 if fragment.words[verb] == "INSERT" else 0
    if nested and fragment.at(nested) == "(" and fragment.at(nested + 1) in DML - {"SELECT"}:
        return _insert_from_output(source, fragment, verb, nested, location)
    fragment, outputs = _cut_outputs(fragment, verb)
    step = _change(source, fragment, verb, location)
    for columns, into in outputs:
        if into:
            step.output = _output_insert(source, into, columns)
        elif not step.returning_into:
            returned = parse_query(source, Fragment.of("SELECT") + columns).selects
            step.tree.set("returning", exp.Returning(expressions=returned))
    return [step]


def _change(source: Source, fragment: Fragment, verb: int, location: Location) -> Sql:
    word = fragment.words[verb]
    if word == "DELETE":
        fragment = _plain_delete(fragment, verb)
    elif word == "INSERT":
        fragment = _plain_column_list(fragment, verb)
    elif word == "UPDATE":
        fragment = _plain_set_lists(fragment, verb)
    else:
        fragment = _plain_set_lists(_wrap_joined_source(fragment, verb), verb)
    tree = parse(source, fragment)
    if not isinstance(tree, exp.Insert | exp.Update | exp.Delete | exp.Merge):
        raise UnreadableError("The statement cannot be parsed")
    step = Sql(*location, tree)
    if isinstance(tree, exp.Update):
        _move_variables_out(step)
    return step


def _cut_outputs(fragment: Fragment, verb: int) -> tuple[Fragment, list[tuple[Fragment, Fragment]]]:
    """Returns the statement without its OUTPUT clauses, and the columns and target table of each one."""
    outputs: list[tuple[Fragment, Fragment]] = []
    start = verb
    while len(outputs) < 2 and (start := fragment.find(("OUTPUT",), start + 1)) < len(fragment):
        # OUTPUT is not a reserved word, so a column or table may have this name.
        if fragment.at(start - 1) in _BEFORE_NAME:
            continue
        if fragment.at(start + 1) in (",", "=", ".", "FROM", "WHERE") or start + 1 == len(fragment):
            continue
        end = fragment.find(_AFTER_OUTPUT, start + 2)
        clause = fragment[start + 1 : end]
        into = clause.find(("INTO",))
        outputs.append((clause[:into], clause[into + 1 :]))
        fragment = fragment[:start] + fragment[end:]
        start -= 1
    return fragment, outputs


def _output_insert(source: Source, into: Fragment, columns: Fragment) -> exp.Insert:
    tree = parse(source, Fragment.of("INSERT INTO") + into + Fragment.of("SELECT") + columns)
    if not isinstance(tree, exp.Insert):
        raise UnreadableError("The statement's OUTPUT clause cannot be parsed")
    return tree


def _insert_from_output(
    source: Source, fragment: Fragment, verb: int, opening: int, location: Location
) -> list[Step]:
    """Reads `INSERT ... SELECT ... FROM (MERGE ... OUTPUT ...) AS d` as two statements.

    The inner one writes its OUTPUT to a table variable, and the outer one reads that variable.
    """
    inner, outputs = _cut_outputs(fragment[:verb] + fragment.inside(opening), verb)
    if not outputs:
        raise UnreadableError("The statement cannot be parsed: its nested statement has no OUTPUT")
    name = f"@output_{location[0]}"
    between = Fragment([Token(TokenType.PARAMETER, name)], [name.upper()])
    change = _change(source, inner, verb, location)
    change.output = _output_insert(source, between, outputs[-1][0])
    after = fragment.after_group(opening)
    alias_end = after + 1 + (fragment.at(after) == "AS")
    names = [column.alias_or_name for column in change.output.expression.selects]
    rest = fragment[alias_end:]
    if rest.at(0) == "(":
        names = [item.tokens[0].text for item in rest.inside(0).split()]
        rest = rest[rest.after_group(0) :]
    steps: list[Step] = [change]
    if "*" not in names:
        columns = [exp.ColumnDef(this=exp.Identifier(this=column, quoted=False)) for column in names]
        steps.insert(0, Sql(*location, create_table(variable_table(name), columns)))
    return steps + read_change(
        source, fragment[verb:opening] + between + fragment[after:alias_end] + rest, 0, location
    )


def _plain_column_list(fragment: Fragment, verb: int) -> Fragment:
    """Rewrites each name in an INSERT's column list as one quoted name, so `t.key` becomes `[key]`.

    SQL Server ignores a qualifier there, and sqlglot would read some unquoted names as constraints.
    """
    opening = fragment.table(verb + 1 + (fragment.at(verb + 1) == "INTO"))[1]
    if fragment.at(opening) != "(" or fragment.at(opening + 1) in ("SELECT", "WITH", "("):
        return fragment
    items = list(fragment.inside(opening).split())
    if any(len(item) > 1 and item.at(len(item) - 2) != "." for item in items):
        return fragment
    names = [Fragment.quoted(item.tokens[-1]) for item in items]
    return fragment[: opening + 1] + joined(names) + fragment[fragment.after_group(opening) - 1 :]


def _wrap_joined_source(fragment: Fragment, verb: int) -> Fragment:
    """Puts parentheses around the join in `MERGE ... USING a JOIN b ON ... ON ...`, as sqlglot needs them."""
    source = fragment.find(("USING",), verb) + 1
    clauses = fragment[: fragment.find(("THEN",), source)]
    if clauses.find(("JOIN", "APPLY"), source) == len(clauses):
        return fragment
    last_on = source
    while (found := clauses.find(("ON",), last_on + 1)) < len(clauses):
        last_on = found
    return (
        fragment[:source]
        + Fragment.of("(")
        + fragment[source:last_on]
        + Fragment.of(")")
        + fragment[last_on:]
    )


def _plain_delete(fragment: Fragment, verb: int) -> Fragment:
    """Rewrites a DELETE as `DELETE FROM t` or `DELETE t FROM sources`. In T-SQL, either FROM is optional."""
    target = verb + 1 + (fragment.at(verb + 1) == "FROM")
    has_sources = fragment.find(("FROM", "WHERE"), target)
    if fragment.at(has_sources) == "FROM":
        return fragment[: verb + 1] + fragment[target:]
    return fragment[: verb + 1] + Fragment.of("FROM") + fragment[target:]


def _plain_set_lists(fragment: Fragment, verb: int) -> Fragment:
    result = Fragment([], [])
    copied = 0
    while (start := fragment.find(("SET",), max(copied, verb)) + 1) <= len(fragment):
        end = _set_list_end(fragment, start)
        result.extend(fragment[copied:start])
        result.extend(
            joined([plain for item in fragment[start:end].split() for plain in _plain_set_items(item)])
        )
        copied = end
    return result + fragment[copied:]


def _set_list_end(fragment: Fragment, index: int) -> int:
    cases = 0
    while (index := fragment.find(_AFTER_SET | {"END"}, index)) < len(fragment):
        word = fragment.words[index]
        cases += (word == "CASE") - (word == "END")
        if not cases and word != "END":
            break
        index += 1
    return index


def _plain_set_items(item: Fragment) -> list[Fragment]:
    equals = Fragment.of("=")
    sides = assignment(item)
    if sides is None:
        # `body.WRITE(…)` and `doc.modify(…)` change a column in place.
        call = item.find(("(",))
        if item.at(call - 2) != ".":
            return [item]
        column = item[: call - 2]
        return [column + equals + item[call - 1 : call + 1] + column + Fragment.of(",") + item[call + 1 :]]
    target, value = sides
    if (
        target.is_variable(0)
        and "CASE" not in value.words[: value.find(("=",))]
        and (inner := assignment(value))
    ):
        return [inner[0] + equals + inner[1], target + equals + inner[1]]
    return [target + equals + value]


def _move_variables_out(step: Sql) -> None:
    """Moves the assignment in `UPDATE t SET @v = a` to a RETURNING list that fills the variable."""
    items = step.tree.expressions
    assigned = [item for item in items if isinstance(item.this, exp.Parameter)]
    if assigned:
        step.tree.set("expressions", [item for item in items if not isinstance(item.this, exp.Parameter)])
        step.tree.set("returning", exp.Returning(expressions=[item.expression for item in assigned]))
        step.returning_into = tuple(f"@{item.this.name.lower()}" for item in assigned)
