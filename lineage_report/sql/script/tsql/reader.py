"""Reads the statements of a T-SQL script into steps."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlglot import exp

from lineage_report.sql.script.source import Location, Source, UnreadableError
from lineage_report.sql.script.targets import is_name
from lineage_report.sql.script.tokens import BROKEN
from lineage_report.sql.script.tsql import ddl, dml
from lineage_report.sql.script.tsql.execute import Execution
from lineage_report.sql.script.tsql.flow import ControlFlow
from lineage_report.sql.script.tsql.fragment import Fragment, select_all, variable_table
from lineage_report.sql.script.tsql.lexer import lex_in_parts
from lineage_report.sql.script.tsql.parsing import parse_query
from lineage_report.sql.script.tsql.rewrite import simplify
from lineage_report.sql.script.tsql.routines import Header, read_header
from lineage_report.sql.script.tsql.rowsets import ROWSETS
from lineage_report.sql.script.tsql.splitter import (
    DML,
    EXEC,
    ROUTINES,
    WITHOUT_DATA,
    object_kind_index,
    split_statements,
)
from lineage_report.sql.steps import Assign, Declare, EndRoutine, Repeat, Return, Sql, Step, Unreadable

MAX_DYNAMIC_DEPTH = 5
_NO_STEP = WITHOUT_DATA | {"DISABLE", "ENABLE", "EXTERNAL", "GET", "MOVE", "SEND", "ADD"}


@dataclass(slots=True)
class SharedState:
    """The state that a script shares with the dynamic SQL in it."""

    # How many more characters of dynamic SQL may be read. This keeps the time in proportion to the script.
    dynamic_budget: int
    table_types: dict[str, Fragment] = field(default_factory=dict)
    cursors: dict[str, exp.Query] = field(default_factory=dict)


class Reader:
    """Reads one T-SQL script, or one piece of dynamic SQL, into steps."""

    def __init__(self, source: Source, shared: SharedState, depth: int = 0) -> None:
        self._source = source
        self._shared = shared
        self._depth = depth
        self._steps: list[Step] = []
        self._flow = ControlFlow()
        self._routine: Header | None = None
        self._starts_batch = True
        self._location: Location = (0, 0, 1)

    def read(self) -> Iterator[list[Step]]:
        """Yields the steps, in one list or, if the script is long, in several."""
        parts = lex_in_parts(self._source.text, self._source.dialect)
        for fragments, tokens, next_word in split_statements(parts):
            self._source.note_tables(tokens)
            first_words = [*(fragment.words[0] for fragment in fragments), next_word or ""]
            for fragment, following in zip(fragments, first_words[1:], strict=True):
                self._read_statement(fragment, following)
            if next_word is not None and not self._flow.is_in_loop:
                yield self._steps
                self._steps = []
        self._end_batch()
        yield self._steps

    def _read_statement(self, fragment: Fragment, next_word: str) -> None:
        head = fragment.words[0]
        if head == "GO":
            self._end_batch()
            return
        if self._is_header(fragment) or (
            head == "CREATE" and fragment.at(object_kind_index(fragment)) == "VIEW"
        ):
            self._end_batch()
        self._location = self._source.location(fragment.tokens)
        try:
            self._statement(simplify(fragment))
        except UnreadableError as error:
            self._steps.append(Unreadable(*self._location, str(error), _certain_target(fragment)))
        self._starts_batch = False
        self._follow_flow(fragment, next_word)

    @staticmethod
    def _is_header(fragment: Fragment) -> bool:
        return fragment.at(0) in ("CREATE", "ALTER") and fragment.at(object_kind_index(fragment)) in ROUTINES

    def _follow_flow(self, fragment: Fragment, next_word: str) -> None:
        flow, (start, end, _) = self._flow, self._location
        match fragment.words[:2]:
            case ["IF" | "WHILE" as kind, *_]:
                flow.enter(kind, start)
            case ["BEGIN", "CATCH"]:
                flow.enter("CATCH", start)
                flow.begin_block()
            case ["BEGIN"] | ["BEGIN", "TRY" | "ATOMIC"]:
                flow.begin_block()
            case ["END", "TRY"]:
                flow.end_block()
            case ["ELSE"]:
                pass
            case words:
                if words in (["END"], ["END", "CATCH"]):
                    flow.end_block()
                for since in flow.end_statement(next_word == "ELSE", end):
                    self._steps.append(Repeat(since, end, self._location[2]))

    def _end_batch(self) -> None:
        if self._routine:
            if result := self._routine.result_table:
                self._steps.append(Return(*self._location, select_all(variable_table(result.name(0)))))
            self._steps.append(EndRoutine(*self._location))
        self._routine = None
        self._flow = ControlFlow()
        self._starts_batch = True

    def _statement(self, fragment: Fragment) -> None:
        if BROKEN.upper() in fragment.words:
            raise UnreadableError("The statement cannot be parsed: a quote or comment is not closed")
        match head := fragment.at(0):
            case "SELECT" | "INSERT" | "UPDATE" | "DELETE" | "MERGE" | "WITH" | "(":
                self._data_statement(fragment)
            case "IF" | "WHILE" | "PRINT":
                self._subqueries(fragment)
            case "DECLARE":
                self._declare(fragment)
            case "SET":
                self._set(fragment[1:])
            case "FETCH":
                self._fetch(fragment)
            case "RETURN":
                self._return(fragment[1:])
            case "EXEC" | "EXECUTE":
                self._execute(fragment)
            case "CREATE" | "ALTER":
                self._define(fragment)
            case "DROP":
                self._add(*ddl.read_drop(self._source, fragment))
            case "TRUNCATE" | "USE":
                self._add(self._source.parse(fragment[: fragment.find(("WITH",))].for_parser()))
            case "BULK" | "COPY":
                self._add(ddl.read_bulk_insert(fragment))
            case "RENAME":
                table, _ = ddl.required_table(fragment, 2 + (fragment.at(2) == "::"))
                self._add(ddl.rename_table(table, fragment.tokens[-1].text))
            case "RECEIVE" | "WAITFOR" if "RECEIVE" in fragment.words:
                raise UnreadableError("It receives messages from a queue, whose senders are not known")
            case _ if head in _NO_STEP or head in ("BEGIN", "END", "ELSE") or not fragment:
                pass
            case _ if self._starts_batch and _is_bare_call(fragment):
                self._execute(Fragment.of("EXECUTE") + fragment)
            case _:
                self._source.parse(fragment.for_parser())
                raise UnreadableError("The statement cannot be parsed: it is of an unknown kind")

    def _add(self, *trees: exp.Expr) -> None:
        self._steps += [Sql(*self._location, tree) for tree in trees]

    def _data_statement(self, fragment: Fragment) -> None:
        verb = 0 if fragment.words[0] == "(" else fragment.find(DML)
        if fragment.at(verb) in ("SELECT", "(", ""):
            assigned = dml.variable_assignments(fragment, verb)[2]
            for name, value in assigned:
                self._flow.assign_text(name, value if "FROM" not in fragment.words else Fragment([], []))
            step = dml.read_select(self._source, fragment, verb, self._location)
            if isinstance(step, Assign):
                self._assign(step.variables, step.query)
            else:
                self._steps.append(step)
        elif fragment.words[verb] == "INSERT" and (call := fragment.find(EXEC, verb)) < len(fragment):
            table, after = ddl.required_table(fragment, verb + 1 + (fragment.at(verb + 1) == "INTO"))
            names = [column.this for column in ddl.column_definitions(fragment[:call].inside(after))]
            self._execute(fragment[call:], exp.Schema(this=table, expressions=names) if names else table)
        else:
            for change in dml.read_change(self._source, fragment, verb, self._location):
                self._steps.append(change)
                for name in change.returning_into if isinstance(change, Sql) else ():
                    self._flow.set_texts(name, None)

    def _subqueries(self, fragment: Fragment) -> None:
        """Adds a step for each subquery in a condition or a message, because these read tables."""
        after = 0
        for index, word in enumerate(fragment.words):
            if word == "SELECT" and index >= after and fragment.at(index - 1) == "(":
                after = fragment.after_group(index - 1)
                query = parse_query(self._source, fragment[index - 1 : after])
                if fragment.at(index - 2) == "EXISTS":
                    # `EXISTS (SELECT * ...)` reads none of the columns that the `*` stands for.
                    query = exp.Subquery(this=exp.Select(expressions=[exp.Exists(this=query)]))
                self._add(query)

    def _declare(self, fragment: Fragment) -> None:
        if not fragment.is_variable(1):
            self._cursor(fragment.name(1), fragment)
            return
        for item in fragment[1:].split():
            if self._declare_table(item):
                continue
            name = item.name(0)
            self._steps.append(Declare(*self._location, (name,)))
            self._flow.set_texts(name, ())
            if (equals := item.find(("=",))) < len(item):
                self._set_variable(name, item[equals + 1 :])

    def _declare_table(self, item: Fragment) -> bool:
        """Declares a table variable, and returns whether the item was one.

        Its columns must be listed in the declaration, or in a table type that the script creates.
        """
        index = 1 + (item.at(1) == "AS")
        if item.at(index) == "TABLE":
            body = item.inside(index + 1)
        elif self._shared.table_types and (kind := item.table(index)[0]):
            body = self._shared.table_types.get(kind.name.lower(), Fragment([], []))
        else:
            return False
        if body:
            self._add(ddl.create_table(variable_table(item.tokens[0].text), ddl.column_definitions(body)))
        return bool(body)

    def _set(self, item: Fragment) -> None:
        if not item.is_variable(0):
            return
        if item.at(2) == "CURSOR":
            self._cursor(item.name(0), item)
        elif sides := dml.assignment(item):
            self._set_variable(item.name(0), sides[1])

    def _set_variable(self, name: str, value: Fragment) -> None:
        self._flow.assign_text(name, value)
        query = parse_query(self._source, Fragment.of("SELECT") + value)
        is_constant = not any(word == "SELECT" or word.startswith("@") for word in value.words)
        self._assign((name,), query, is_constant)

    def _assign(self, names: tuple[str, ...], query: exp.Query, is_constant: bool = False) -> None:
        conditional = self._flow.keeps_earlier_value(names, self._location[0], is_constant)
        self._steps.append(Assign(*self._location, names, query, conditional=conditional))

    def _cursor(self, name: str, fragment: Fragment) -> None:
        self._shared.cursors.pop(name, None)
        if rows := fragment[fragment.find(("FOR",)) + 1 :]:
            query = self._shared.cursors[name] = parse_query(self._source, rows)
            self._add(exp.Subquery(this=query))

    def _fetch(self, fragment: Fragment) -> None:
        into = fragment.find(("INTO",))
        names = tuple(item.name(0) for item in fragment[into + 1 :].split())
        for name in names:
            self._flow.set_texts(name, None)
        if query := names and self._shared.cursors.get(fragment.name(into - 1)):
            self._assign(names, query)
        elif names:
            raise UnreadableError("The query of the cursor that it fetches from is not known")

    def _return(self, value: Fragment) -> None:
        if not value or self._routine is None or self._routine.step.kind != "function":
            self._subqueries(value)
            return
        if not self._routine.returns_table and value.at(0) != "SELECT":
            value = Fragment.of("SELECT") + value
        self._steps.append(Return(*self._location, parse_query(self._source, value)))

    def _execute(self, fragment: Fragment, into: exp.Table | exp.Schema | None = None) -> None:
        self._steps += Execution(self._source, self._flow, self._location, self._read_dynamic, into).read(
            fragment
        )

    def _read_dynamic(self, text: str) -> list[Step]:
        self._shared.dynamic_budget -= len(text)
        if self._depth >= MAX_DYNAMIC_DEPTH or self._shared.dynamic_budget < 0:
            raise UnreadableError("Dynamic SQL: there is more of it, or it is nested deeper, than the limit")
        reader = Reader(Source(text, self._source.dialect), self._shared, self._depth + 1)
        return [step for steps in reader.read() for step in steps]

    def _define(self, fragment: Fragment) -> None:
        if self._is_header(fragment):
            self._routine = read_header(fragment, self._location)
            self._steps.append(self._routine.step)
            if self._routine.result_table:
                self._declare_table(self._routine.result_table)
        elif fragment.at(1) == "TYPE":
            kind, after = ddl.required_table(fragment, 2)
            if fragment.at(after + 1) == "TABLE":
                self._shared.table_types[kind.name.lower()] = fragment.inside(after + 2)
        else:
            self._add(*ddl.read_definition(self._source, fragment))


def _is_bare_call(fragment: Fragment) -> bool:
    """Whether the tokens call a procedure without EXEC, which the first statement of a batch may do.

    The test is strict, so that prose or a mistyped keyword is not taken for a call.
    """
    table, after = fragment.table(0)
    if table is None or not is_name(fragment.tokens[0]):
        return False
    if len(fragment) == after:
        return after > 1 or table.name.lower().startswith(("sp_", "usp"))
    return fragment.is_variable(after) or (
        not is_name(fragment.tokens[after]) and not fragment.words[after].strip("0123456789")
    )


def _certain_target(fragment: Fragment) -> exp.Table | None:
    verb = fragment.find(DML) if fragment.at(0) == "WITH" else 0
    if fragment.at(verb) in ("INSERT", "MERGE") and fragment.at(verb + 1) != "TOP":
        table, after = fragment.table(verb + 1 + (fragment.at(verb + 1) == "INTO"))
        is_whole = fragment.at(after) != "{" and fragment.at(after - 1) not in DML | ROWSETS
        return table if is_whole else None
    index = object_kind_index(fragment)
    return (
        fragment.table(index + 1)[0]
        if fragment.at(0) == "CREATE" and fragment.at(index) in ("TABLE", "VIEW")
        else None
    )
