"""Code that the server starts: triggers, rules, events and tasks."""

from collections import defaultdict
from dataclasses import replace

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.plsql.reader import Frame, Reader, Trigger
from lineage_report.sql.script.plsql.routines import IF_NOT_EXISTS
from lineage_report.sql.script.plsql.scan import Tokens, find, skip, statement_end, word_at
from lineage_report.sql.script.targets import read_table
from lineage_report.sql.steps import Assign, BeginRoutine, Declare, EndRoutine, Return, Sql, Step, Unreadable

_BODY_STARTS = frozenset({"DECLARE", "BEGIN", "COMPOUND", "CALL", "EXECUTE"})
_TRANSITION_TABLES = {"NEW": "inserted", "OLD": "deleted"}


def read_trigger(reader: Reader, tokens: Tokens, start: int, keyword: int) -> int:
    name, index = read_table(tokens, skip(tokens, keyword + 1, IF_NOT_EXISTS))
    table, index = read_table(tokens, find(tokens, ("ON",), index) + 1)
    if reader.family == "mysql":
        body = skip(tokens, index, ("FOR", "EACH", "ROW"))
        body += 2 * (word_at(tokens, body) in ("FOLLOWS", "PRECEDES"))
    else:
        body = find(tokens, _BODY_STARTS, index)
    if (
        name is None
        or table is None
        or body >= len(tokens)
        or (reader.routines[-1:] and reader.family != "postgres")
    ):
        end = statement_end(tokens, start)
        reader.gap(tokens[start:end], "The trigger cannot be read")
        return end
    renamed = {
        tokens[alias].text.lower(): word_at(tokens, at)
        for at in range(index, body)
        if word_at(tokens, at) in _TRANSITION_TABLES and word_at(tokens, at + 1) != "."
        if (alias := skip(tokens, at + 1, ("TABLE", "AS"))) < body
    }
    if word_at(tokens, body) == "EXECUTE":
        if function := read_table(tokens, body + 2)[0]:
            reader.triggers.append(Trigger(table, function, renamed))
        return statement_end(tokens, body)
    on_table = None if table.name.upper() in ("DATABASE", "SCHEMA") else table
    routine = BeginRoutine(*reader.place(tokens[start:body]), name, "trigger", on_table=on_table)
    reader.open(Frame("body", routine=routine))
    reader.aliases.update({alias: row.lower() for alias, row in renamed.items()})
    if word_at(tokens, body) == "COMPOUND":
        reader.open(Frame("block", declaring=True))
        return body + 2
    return body


def read_rule(reader: Reader, tokens: Tokens, start: int, keyword: int) -> int:
    table, index = read_table(tokens, find(tokens, ("TO",), keyword) + 1)
    body = end = skip(tokens, find(tokens, ("DO",), index), ("DO", "ALSO", "INSTEAD", "NOTHING"))
    depth = 0
    while end < len(tokens) and (depth > 0 or tokens[end].token_type is not TokenType.SEMICOLON):
        depth += {"(": 1, ")": -1}.get(word_at(tokens, end), 0)
        end += 1
    if name := read_table(tokens, keyword + 1)[0]:
        routine = BeginRoutine(*reader.place(tokens[start:body]), name, "trigger", on_table=table)
        reader.open(Frame("body", routine=routine))
        reader.read(tokens[body + 1 : end - 1] if word_at(tokens, body) == "(" else tokens[body:end])
        reader.close()
    return end


def read_scheduled(reader: Reader, tokens: Tokens, start: int, keyword: int) -> int:
    """A MySQL event or a Snowflake task."""
    name, index = read_table(tokens, skip(tokens, keyword + 1, IF_NOT_EXISTS))
    body = find(tokens, ("DO", "AS"), index)
    if word_at(tokens, body - 1) == "EXECUTE":
        body = find(tokens, ("AS",), body + 1)
    if name is None or word_at(tokens, body) not in ("DO", "AS"):
        return body
    if not reader.routines:
        routine = BeginRoutine(*reader.place(tokens[start:body]), name, tokens[keyword].text.lower())
        reader.open(Frame("body", routine=routine))
    return body + 1


def attach_triggers(steps: list[Step], triggers: list[Trigger]) -> list[Step]:
    """A trigger function's steps stand once for each table that it serves."""
    by_function: defaultdict[str, list[Trigger]] = defaultdict(list)
    for trigger in triggers:
        by_function[trigger.function.name.lower()].append(trigger)
    attached: list[Step] = []
    starts: list[int] = []
    for step in steps:
        if isinstance(step, BeginRoutine):
            starts.append(len(attached))
        attached.append(step)
        if isinstance(step, EndRoutine):
            start = starts.pop()
            routine = attached[start]
            if isinstance(routine, BeginRoutine) and routine.kind == "trigger":
                attached[start:] = _for_each_table(routine, attached[start + 1 :], by_function)
    return attached


def _for_each_table(
    routine: BeginRoutine, body: list[Step], triggers: dict[str, list[Trigger]]
) -> list[Step]:
    tables = {routine.on_table: None} if routine.on_table else {}
    for trigger in [] if tables else triggers.get(routine.name.name.lower(), []):
        if len({trigger.function.db.lower(), routine.name.db.lower()} - {""}) < 2:
            tables[trigger.table] = None
            _rename_transition_tables(body, trigger.transition_tables)
    if not tables:
        return [routine, *_without_table(routine, body)]
    steps: list[Step] = []
    for table in tables:
        steps.append(replace(routine, on_table=table))
        for step in body:
            steps += _new_row_write(step, table) or [step]
    return steps


def _trees(steps: list[Step]) -> list[exp.Expr]:
    return [
        step.tree if isinstance(step, Sql) else step.query
        for step in steps
        if isinstance(step, Sql | Assign | Return)
    ]


def _rename_transition_tables(body: list[Step], renamed: dict[str, str]) -> None:
    for tree in _trees(body) if renamed else ():
        for table in list(tree.find_all(exp.Table)):
            if not table.db and (rows := renamed.get(table.name.lower())):
                table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
                table.set("this", exp.to_identifier(_TRANSITION_TABLES[rows]))


def _without_table(routine: BeginRoutine, body: list[Step]) -> list[Step]:
    columns = (column for tree in _trees(body) for column in tree.find_all(exp.Column))
    if not any(column.table.lower() in ("new", "old") for column in columns):
        return body
    place = routine.start, routine.end, routine.line
    reason = "The trigger function's table is unknown: its CREATE TRIGGER is not in this script"
    return [Unreadable(*place, reason), Declare(*place, ("new", "old")), *body]


def _new_row_write(step: Step, table: exp.Table) -> list[Step]:
    """Setting a field of NEW writes that column of the trigger's table."""
    if not isinstance(step, Assign) or not any(name.startswith("new.") for name in step.variables):
        return []
    place = step.start, step.end, step.line
    held = tuple(name.replace("new.", "new$") for name in step.variables)
    settings = [
        exp.EQ(this=exp.column(name[4:].partition(".")[0]), expression=exp.column(name))
        for name in held
        if name.startswith("new$")
    ]
    target = exp.Table(**{part: table.args.get(part) for part in ("this", "db", "catalog")})
    return [
        Declare(*place, tuple(name for name in held if name.startswith("new$"))),
        replace(step, variables=held, conditional=False),
        Sql(*place, exp.Update(this=target, expressions=settings)),
    ]
