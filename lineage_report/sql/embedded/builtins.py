"""Python's own functions, and the methods of its strings, lists and dicts, on partly known values."""

import re
from collections.abc import Hashable
from dataclasses import replace

from lineage_report.sql.embedded.branches import Branches
from lineage_report.sql.embedded.text import UNKNOWN_PART, Text, concat, joined
from lineage_report.sql.embedded.values import (
    MAX_ITEMS,
    MISSING,
    Call,
    Container,
    Partial,
    Unknown,
    Value,
    as_key,
    as_text,
    from_key,
    inputs_of,
    is_scalar,
    known,
)

_FORMAT_FIELD = re.compile(r"\{\{|\}\}|\{(\w*)([^{}!:]*)(?:!(\w))?(?::([^{}]*))?\}")
_PERCENT_FIELD = re.compile(r"%%|%(?:\((\w+)\))?([-#0 +]*\d{0,3}(?:\.\d{1,2})?)([sdifr])")
_TEMPLATE_FIELD = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_SHORT_SPECIFICATION = re.compile(r"\D*\d{0,2}(?:\D+\d{0,2})?\D*")
# These return their argument's text, or an object that stands for it.
_WRAPPERS = re.compile(
    r"(?:^|\.)(?:dedent|cleandoc|Template|from_string|Path)$|^sqlalchemy\b.*\.(?:text|DDL)$|^text$"
    r"|^psycopg.*\.(?:SQL|AsIs)$|^(?:str|copy\.(?:deep)?copy)$"
)
_TESTS = ("startswith", "endswith", "isdigit")


def formatted(value: Value, conversion: str | None, specification: str | None) -> Text:
    """Return a value as a field of an f-string shows it."""
    plain = as_key(value)
    if specification and plain is not MISSING and _SHORT_SPECIFICATION.fullmatch(specification):
        try:
            return Text.of(format(plain, specification))
        except (TypeError, ValueError):
            return Text.unknown("value")
    return (
        concat(["'", as_text(value), "'"]) if conversion == "r" and not is_scalar(value) else as_text(value)
    )


def percent_format(state: Branches, text: Text, argument: Value) -> Text:
    content = state.content(argument)
    values = iter(content if isinstance(content, tuple) else [argument])

    def field(match: re.Match[str]) -> Text | str:
        if match[0] == "%%":
            return "%"
        value = (
            state.entries(argument).get(match[1], Unknown(match[1])) if match[1] else next(values, Unknown())
        )
        return formatted(value, match[3], match[2])

    return text.substituted(_PERCENT_FIELD, field)


def format_fields(state: Branches, text: Text, call: Call) -> Text:
    positions = iter(range(len(text.value)))

    def field(match: re.Match[str]) -> Text | str:
        if match[1] is None:
            return match[0][0]
        name = match[1] or str(next(positions))
        value = call.get(int(name) if name.isdecimal() else None, name)
        for name in re.findall(r"\w+", match[2]):
            value = state.entries(value).get(name, MISSING)
        if value is MISSING:
            value = Unknown("value" if name.isdecimal() else name)
        return formatted(value, match[3], match[4])

    return text.substituted(_FORMAT_FIELD, field)


def string_method(state: Branches, text: Text, call: Call) -> Value:
    name, first = call.name, call.get(0)
    state.step(len(text.value) // 1000)
    if name in ("format_map", "substitute", "safe_substitute", "render"):
        call = Call(name, [], {str(key): value for key, value in state.entries(first).items()} | call.kwargs)
    if name in ("format", "format_map"):
        return format_fields(state, text, call)
    if name in ("substitute", "safe_substitute", "render"):
        pattern = re.compile(r"\{\{\s*(\w+)()\s*\}\}") if name == "render" else _TEMPLATE_FIELD
        return text.substituted(
            pattern, lambda match: as_text(call.kwargs.get(key := match[1] or match[2], Unknown(key)))
        )
    if name == "join":
        items = state.items(first)
        return as_text(first) if items is None else joined(text, map(as_text, items))
    if name == "replace" and (old := known(first)) and len(call.args) == 2:
        return text.substituted(re.compile(re.escape(old)), lambda _: as_text(call.args[1]))
    if name in ("bindparams", "execution_options", "columns", "encode", "decode", "as_string"):
        return text
    if name in ("lower", "upper"):
        parts = UNKNOWN_PART.split(text.value)
        cased = [
            Text.unknown(part).value if at % 2 else getattr(part, name)() for at, part in enumerate(parts)
        ]
        return replace(text, value="".join(cased))
    arguments = [as_key(argument) for argument in call.args]
    if MISSING in arguments or call.kwargs:
        return Unknown(name)
    if name in ("strip", "lstrip", "rstrip", "removeprefix", "removesuffix"):
        result = getattr(text.value, name)(*arguments)
        return text.cut(start := text.value.find(result), start + len(result))
    if name in ("split", "rsplit", "splitlines", "partition", "rpartition"):
        # An unknown part may hold the separator, but it is not likely to hold the end of a statement.
        if not text.is_known and arguments != [";"]:
            return Unknown(name)
        pieces: list[Value] = []
        position = 0
        for piece in getattr(text.value, name)(*arguments)[: MAX_ITEMS + 1]:
            start = text.value.find(piece, position)
            pieces.append(text.cut(start, position := start + len(piece)))
        return state.sequence(pieces)
    if name in _TESTS and text.is_known and not text.is_default:
        return getattr(text.value, name)(*arguments)
    return Unknown(name, file=text.value if text.value.endswith(".sql") else "")


def container_method(state: Branches, container: Container, call: Call) -> Value:
    content, name, first = state.content(container), call.name, call.get(0)
    unknown = Unknown(known(first) or name, inputs=inputs_of([container, *call.values]))
    changed: Value = unknown
    if isinstance(content, dict):
        if name in ("get", "pop") and (key := as_key(first)) is not MISSING:
            if name == "pop":
                state.assign(container.cell, "content", {k: v for k, v in content.items() if k != key})
            return content.get(key, call.args[1] if len(call.args) > 1 else None)
        if name == "items":
            return Container(tuple(Container((from_key(key), value)) for key, value in content.items()))
        if name in ("keys", "values"):
            return Container(tuple(content.values() if name == "values" else map(from_key, content)))
        if name == "update" and (first is MISSING or isinstance(state.content(first), dict)):
            changed = content | state.entries(first) | call.kwargs
        if name == "setdefault" and (key := as_key(first)) is not MISSING and len(call.args) == 2:
            state.assign(container.cell, "content", content := {key: call.args[1]} | content)
            return content[key]
    elif isinstance(content, tuple) and len(content) < MAX_ITEMS:
        if name in ("append", "add"):
            changed = (*content, first)
        elif name == "extend" and (more := state.items(first)) is not None:
            changed = (*content, *more)
        elif name == "remove" and (key := as_key(first)) is not MISSING:
            changed = tuple(item for item in content if as_key(item) != key)
    if name == "copy" and isinstance(content, tuple | dict):
        return Container(content)
    if name not in ("get", "index", "count", "items", "keys", "values", "copy"):
        state.assign(container.cell, "content", changed)
    return unknown


def function(state: Branches, path: str, call: Call) -> Value:
    """Return the result of a function of the standard library, or MISSING if it is not one that we know."""
    first = call.get(0)
    if _WRAPPERS.search(path) and len(call.args) == 1:
        return as_text(first) if is_scalar(first) else first
    if path.startswith("psycopg") and call.name in ("Identifier", "Literal"):
        return joined(".", map(as_text, call.args)) if call.name == "Identifier" else Text.of("NULL")
    if path in ("os.path.join", "posixpath.join") and not as_text(call.get(-1)).value.endswith(".sql"):
        return joined("/", [as_text(part) for part in call.args]).substituted(
            re.compile(r"(?<![:/])//"), lambda _: "/"
        )
    if path == "functools.partial" and call.args:
        return Partial(first, tuple(call.args[1:]), call.kwargs)
    if path == "dict":
        pairs = [state.items(pair) or [] for pair in state.items(first) or []]
        given: dict[Hashable, Value] = {as_key(pair[0]): pair[1] for pair in pairs if len(pair) == 2}
        given |= state.entries(first)
        is_known = MISSING not in given and (first is MISSING or bool(given))
        return Container(given | dict(call.kwargs.items())) if is_known else MISSING
    if path == "range" and call.args and all(isinstance(bound, int) for bound in call.args):
        numbers = range(*(bound for bound in call.args if isinstance(bound, int)))
        # A long range counts batches or retries, and following one turn is enough.
        return MISSING if numbers[100:] else state.sequence(list(numbers))
    if path not in ("list", "tuple", "set", "sorted", "reversed", "enumerate", "zip", "len"):
        return MISSING
    if first is MISSING:
        return Container(())
    if (items := state.items(first)) is None:
        return MISSING
    if path == "zip":
        lists = [each for value in call.args if (each := state.items(value)) is not None]
        rows: list[Value] = [Container(row) for row in zip(*lists, strict=False)]
        return state.sequence(rows) if len(lists) == len(call.args) else MISSING
    if path == "enumerate":
        start = call.get(1, "start")
        return state.sequence([*map(Container, enumerate(items, start if isinstance(start, int) else 0))])
    if path == "len":
        # A list that one turn of a loop has filled may have any length.
        return len(items) if items and all(isinstance(item, Text) for item in items) else MISSING
    if path == "sorted":
        names = sorted(name for item in items if (name := known(item)) is not None)
        if len(names) == len(items) and not call.kwargs:
            items = [Text.of(name) for name in names]
    return state.sequence(items[::-1] if path == "reversed" else items)
