"""Reads code that the server runs by itself: triggers, rules, events and tasks."""

from dataclasses import replace
from operator import attrgetter

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.plsql.reader import Frame, Reader, Trigger
from lineage_report.sql.script.plsql.values import every_field
from lineage_report.sql.script.scan import IF_NOT_EXISTS, Tokens, find, skip, statement_end, word_at
from lineage_report.sql.script.targets import read_table
from lineage_report.sql.steps import Assign, BeginRoutine, Call, EndRoutine, Step, tree_of

_BODY_STARTS = frozenset({"DECLARE", "BEGIN", "COMPOUND", "CALL", "EXECUTE"})
_ROWS = ("new", "old")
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
            reader.triggers.setdefault(function.name.lower(), []).append(
                Trigger(reader.location(tokens[start : body + 3]), table, function, renamed)
            )
        return statement_end(tokens, body)
    on_table = None if table.name.upper() in ("DATABASE", "SCHEMA") else table
    routine = BeginRoutine(*reader.location(tokens[start:body]), name, "trigger", on_table=on_table)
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
        routine = BeginRoutine(*reader.location(tokens[start:body]), name, "trigger", on_table=table)
        reader.open(Frame("body", routine=routine))
        reader.read(tokens[body + 1 : end - 1] if word_at(tokens, body) == "(" else tokens[body:end])
        reader.close()
    return end


def read_scheduled(reader: Reader, tokens: Tokens, start: int, keyword: int) -> int:
    """Reads the header of a MySQL event or a Snowflake task, and returns the index of its body."""
    name, index = read_table(tokens, skip(tokens, keyword + 1, IF_NOT_EXISTS))
    body = find(tokens, ("DO", "AS"), index)
    if word_at(tokens, body - 1) == "EXECUTE":
        body = find(tokens, ("AS",), body + 1)
    if name is None or word_at(tokens, body) not in ("DO", "AS"):
        return body
    if not reader.routines:
        routine = BeginRoutine(*reader.location(tokens[start:body]), name, tokens[keyword].text.lower())
        reader.open(Frame("body", routine=routine))
    return body + 1


def attach_triggers(steps: list[Step], triggers: dict[str, list[Trigger]]) -> list[Step]:
    """Repeats the steps of each PostgreSQL trigger function once for each table whose trigger calls it."""
    attached: list[Step] = []
    starts: list[int] = []
    for step in steps:
        if isinstance(step, BeginRoutine):
            starts.append(len(attached))
        attached.append(step)
        if isinstance(step, EndRoutine) and starts:
            start = starts.pop()
            routine = attached[start]
            if isinstance(routine, BeginRoutine) and routine.kind == "trigger":
                attached[start:] = _for_each_table(routine, attached[start + 1 :], triggers)
    return attached


def calls_of_other_functions(triggers: dict[str, list[Trigger]]) -> list[Step]:
    """Returns the steps of the triggers for which `attach_triggers` found no function."""
    left = [trigger for listed in triggers.values() for trigger in listed if not trigger.is_attached]
    return [
        step for trigger in sorted(left, key=attrgetter("location")) for step in _call_of_function(trigger)
    ]


def _for_each_table(
    routine: BeginRoutine, body: list[Step], triggers: dict[str, list[Trigger]]
) -> list[Step]:
    tables = {routine.on_table: None} if routine.on_table else {}
    for trigger in [] if tables else triggers.get(routine.name.name.lower(), []):
        if len({trigger.function.db.lower(), routine.name.db.lower()} - {""}) < 2:
            tables[trigger.table] = None
            trigger.is_attached = True
            _rename_transition_tables(body, trigger.transition_tables)
    if not tables:
        return [replace(routine, parameters=_ROWS), *body]
    return [step for table in tables for step in (replace(routine, on_table=table), *body)]


def _rename_transition_tables(body: list[Step], renamed: dict[str, str]) -> None:
    for tree in filter(None, map(tree_of, body)) if renamed else ():
        for table in list(tree.find_all(exp.Table)):
            if not table.db and (rows := renamed.get(table.name.lower())):
                table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
                table.set("this", exp.to_identifier(_TRANSITION_TABLES[rows]))


def _call_of_function(trigger: Trigger) -> list[Step]:
    """Builds the steps for a trigger whose function is in another script: a call with the changed rows."""
    location = trigger.location
    # The trigger's own name is not used, because it is often the same as its function's.
    name = exp.Table(this=exp.to_identifier(f"trigger on {trigger.table.name}"))
    return [
        BeginRoutine(*location, name, "trigger", on_table=trigger.table),
        Assign(*location, ("changed",), every_field("new"), is_record=True),
        Call(*location, trigger.function, tuple((row, exp.column("changed")) for row in _ROWS)),
        EndRoutine(*location),
    ]
