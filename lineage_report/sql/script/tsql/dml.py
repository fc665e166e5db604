"""SELECT, INSERT, UPDATE, DELETE and MERGE, in the forms that only T-SQL has."""

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.source import Place, Source, UnreadableError
from lineage_report.sql.script.tsql.ddl import create_table
from lineage_report.sql.script.tsql.parsing import parse, parse_query
from lineage_report.sql.script.tsql.run import Run, joined, variable_table
from lineage_report.sql.script.tsql.splitter import DML
from lineage_report.sql.steps import Assign, Sql, Step

_OPERATORS = frozenset("+-*/%&|^") | {"||"}
_AFTER_OUTPUT = frozenset({"DEFAULT", "FROM", "OUTPUT", "SELECT", "VALUES", "WHERE"})
_AFTER_PROJECTIONS = frozenset({"FROM", "WHERE", "ORDER BY", "GROUP BY", "UNION", "HAVING"})
_AFTER_SET = frozenset({"FROM", "WHERE", "WHEN", "CASE"})


def assignment(item: Run) -> tuple[Run, Run] | None:
    """The two sides of `a = b`. For `a += b` they are `a` and `a + (b)`."""
    equals = item.find(("=",))
    if equals == len(item):
        return None
    value = item[equals + 1 :]
    if item.at(equals - 1) in _OPERATORS:
        return item[: equals - 1], item[:equals] + Run.of("(") + value + Run.of(")")
    return item[:equals], value


def variable_assignments(run: Run, verb: int) -> tuple[int, int, list[tuple[str, Run]]]:
    """The span of the list in `SELECT @a = x, @b = y`, and its variables and values, if any."""
    start = verb + 1 + (run.at(verb + 1) in ("DISTINCT", "ALL"))
    if run.at(start) == "TOP":
        start = run.after_group(start + 1) if run.at(start + 1) == "(" else start + 2
        start += run.at(start) == "PERCENT"
        start += 2 * (run.at(start) == "WITH")
    if not run.is_variable(start) or run.at(start + 1 + (run.at(start + 1) in _OPERATORS)) != "=":
        return start, start, []
    end = run.find(_AFTER_PROJECTIONS, start)
    sides = [assignment(item) for item in run[start:end].split()]
    if not all(sides):
        raise UnreadableError("The statement cannot be parsed: it both assigns variables and returns rows")
    return start, end, [(pair[0].name(0), pair[1]) for pair in sides if pair]


def read_select(source: Source, run: Run, verb: int, place: Place) -> Sql | Assign:
    start, end, assigned = variable_assignments(run, verb)
    if not assigned:
        return Sql(*place, parse_query(source, run))
    query = parse_query(source, run[:start] + joined([value for _, value in assigned]) + run[end:])
    return Assign(*place, tuple(name for name, _ in assigned), query)


def read_change(source: Source, run: Run, verb: int, place: Place) -> list[Step]:
    """INSERT, UPDATE, DELETE or MERGE, whose verb is at `verb`, after any WITH."""
    nested = run.find(("FROM",), verb) + 1 if run.words[verb] == "INSERT" else 0
    if nested and run.at(nested) == "(" and run.at(nested + 1) in DML - {"SELECT"}:
        return _composed(source, run, verb, nested, place)
    run, outputs = _cut_outputs(run, verb)
    step = _change(source, run, verb, place)
    for columns, into in outputs:
        if into:
            step.output = _output_insert(source, into, columns)
        elif not step.returning_into:
            returned = parse_query(source, Run.of("SELECT") + columns).selects
            step.tree.set("returning", exp.Returning(expressions=returned))
    return [step]


def _change(source: Source, run: Run, verb: int, place: Place) -> Sql:
    word = run.words[verb]
    if word == "DELETE":
        run = _plain_delete(run, verb)
    elif word == "INSERT":
        run = _plain_column_list(run, verb)
    elif word == "UPDATE":
        run = _plain_set_lists(run, verb)
    else:
        run = _plain_set_lists(_wrap_joined_source(run, verb), verb)
    tree = parse(source, run)
    if not isinstance(tree, exp.Insert | exp.Update | exp.Delete | exp.Merge):
        raise UnreadableError("The statement cannot be parsed")
    step = Sql(*place, tree)
    if isinstance(tree, exp.Update):
        _move_variables_out(step)
    return step


def _cut_outputs(run: Run, verb: int) -> tuple[Run, list[tuple[Run, Run]]]:
    """The statement without its OUTPUT clauses, and the list and the target of each."""
    outputs: list[tuple[Run, Run]] = []
    start = verb
    while len(outputs) < 2 and (start := run.find(("OUTPUT",), start + 1)) < len(run):
        # It is not reserved, so a column or table may have this name.
        if run.at(start - 1) in (",", "=", "AS", "INTO", "SELECT", "FROM", "JOIN", "WHERE", "AND", "SET"):
            continue
        if run.at(start + 1) in (",", "=", ".", "FROM", "WHERE") or start + 1 == len(run):
            continue
        end = run.find(_AFTER_OUTPUT, start + 2)
        clause = run[start + 1 : end]
        into = clause.find(("INTO",))
        outputs.append((clause[:into], clause[into + 1 :]))
        run = run[:start] + run[end:]
        start -= 1
    return run, outputs


def _output_insert(source: Source, into: Run, columns: Run) -> exp.Insert:
    tree = parse(source, Run.of("INSERT INTO") + into + Run.of("SELECT") + columns)
    if not isinstance(tree, exp.Insert):
        raise UnreadableError("The statement's OUTPUT clause cannot be parsed")
    return tree


def _composed(source: Source, run: Run, verb: int, opening: int, place: Place) -> list[Step]:
    """`INSERT … SELECT … FROM (MERGE … OUTPUT …) AS d` is two statements joined by a table variable."""
    inner, outputs = _cut_outputs(run[:verb] + run.inside(opening), verb)
    if not outputs:
        raise UnreadableError("The statement cannot be parsed: its nested statement has no OUTPUT")
    name = f"@output_{place[0]}"
    between = Run([Token(TokenType.PARAMETER, name)], [name.upper()])
    change = _change(source, inner, verb, place)
    change.output = _output_insert(source, between, outputs[-1][0])
    after = run.after_group(opening)
    alias_end = after + 1 + (run.at(after) == "AS")
    names = [column.alias_or_name for column in change.output.expression.selects]
    rest = run[alias_end:]
    if rest.at(0) == "(":
        names = [item.tokens[0].text for item in rest.inside(0).split()]
        rest = rest[rest.after_group(0) :]
    steps: list[Step] = [change]
    if "*" not in names:
        columns = [exp.ColumnDef(this=exp.Identifier(this=column, quoted=False)) for column in names]
        steps.insert(0, Sql(*place, create_table(variable_table(name), columns)))
    return steps + read_change(source, run[verb:opening] + between + run[after:alias_end] + rest, 0, place)


def _plain_column_list(run: Run, verb: int) -> Run:
    """SQL Server ignores a qualifier in the list, and sqlglot takes some names there for constraints."""
    opening = run.table(verb + 1 + (run.at(verb + 1) == "INTO"))[1]
    if run.at(opening) != "(" or run.at(opening + 1) in ("SELECT", "WITH", "("):
        return run
    items = list(run.inside(opening).split())
    if any(len(item) > 1 and item.at(len(item) - 2) != "." for item in items):
        return run
    names = [Run.quoted(item.tokens[-1]) for item in items]
    return run[: opening + 1] + joined(names) + run[run.after_group(opening) - 1 :]


def _wrap_joined_source(run: Run, verb: int) -> Run:
    """`USING a JOIN b ON … ON …` needs parentheses around the join."""
    source = run.find(("USING",), verb) + 1
    clauses = run[: run.find(("THEN",), source)]
    if clauses.find(("JOIN", "APPLY"), source) == len(clauses):
        return run
    last_on = source
    while (found := clauses.find(("ON",), last_on + 1)) < len(clauses):
        last_on = found
    return run[:source] + Run.of("(") + run[source:last_on] + Run.of(")") + run[last_on:]


def _plain_delete(run: Run, verb: int) -> Run:
    """`DELETE FROM t` or `DELETE t FROM sources`: either FROM is optional in T-SQL."""
    target = verb + 1 + (run.at(verb + 1) == "FROM")
    has_sources = run.find(("FROM", "WHERE"), target)
    if run.at(has_sources) == "FROM":
        return run[: verb + 1] + run[target:]
    return run[: verb + 1] + Run.of("FROM") + run[target:]


def _plain_set_lists(run: Run, verb: int) -> Run:
    result = Run([], [])
    copied = 0
    while (start := run.find(("SET",), max(copied, verb)) + 1) <= len(run):
        end = _set_list_end(run, start)
        result.extend(run[copied:start])
        result.extend(joined([plain for item in run[start:end].split() for plain in _plain_set_items(item)]))
        copied = end
    return result + run[copied:]


def _set_list_end(run: Run, index: int) -> int:
    cases = 0
    while (index := run.find(_AFTER_SET | {"END"}, index)) < len(run):
        word = run.words[index]
        cases += (word == "CASE") - (word == "END")
        if not cases and word != "END":
            break
        index += 1
    return index


def _plain_set_items(item: Run) -> list[Run]:
    equals = Run.of("=")
    sides = assignment(item)
    if sides is None:
        # `body.WRITE(…)` and `doc.modify(…)` change a column in place.
        call = item.find(("(",))
        if item.at(call - 2) != ".":
            return [item]
        column = item[: call - 2]
        return [column + equals + item[call - 1 : call + 1] + column + Run.of(",") + item[call + 1 :]]
    target, value = sides
    if (
        target.is_variable(0)
        and "CASE" not in value.words[: value.find(("=",))]
        and (inner := assignment(value))
    ):
        return [inner[0] + equals + inner[1], target + equals + inner[1]]
    return [target + equals + value]


def _move_variables_out(step: Sql) -> None:
    """`UPDATE t SET @v = a` gives the variable a value, as a RETURNING list would."""
    items = step.tree.expressions
    assigned = [item for item in items if isinstance(item.this, exp.Parameter)]
    if assigned:
        step.tree.set("expressions", [item for item in items if not isinstance(item.this, exp.Parameter)])
        step.tree.set("returning", exp.Returning(expressions=[item.expression for item in assigned]))
        step.returning_into = tuple(f"@{item.this.name.lower()}" for item in assigned)
