"""Expands SQLMesh's `@variables` and built-in `@MACROS(...)` in the text of a model."""

import re
from collections.abc import Mapping

from sqlglot import exp
from sqlglot.optimizer.simplify import simplify

from lineage_report.sql.query.embedded import one_query
from lineage_report.sql.quote_patterns import COMMENT
from lineage_report.templating import Rendered, TemplateFailure, Unknown
from lineage_report.templating.limits import Budget, RefusedError
from lineage_report.templating.result import Output
from lineage_report.templating.unknown import NOT_A_TABLE
from lineage_report.templating.variables import STRING, is_literal

_SKIPPED = rf"{STRING}|{COMMENT}"
_PUNCTUATION = re.compile(rf"{_SKIPPED}|\"[^\"]*\"|`[^`]*`|[()\[\],]|<(?=[\w\s,<]+>)|(?<=[\w>])>", re.DOTALL)
_MACRO = re.compile(rf"{_SKIPPED}|@\{{(?P<braced>\w+)\}}|(?<!@)@(?P<name>\w+)(?P<call>\()?", re.DOTALL)
_LAMBDA = re.compile(r"\s*\(?([\w\s,]+?)\)?\s*->(.*)", re.DOTALL)
# Macros whose result is computed from all of their arguments, so they can be read as functions.
_FUNCTIONS = frozenset({"GENERATE_SURROGATE_KEY", "SAFE_ADD", "SAFE_SUB", "SAFE_DIV", "HAVERSINE_DISTANCE"})
_CLAUSES = frozenset({"WITH", "JOIN", "WHERE", "GROUP_BY", "HAVING", "ORDER_BY", "LIMIT"})


def arguments(text: str, at: int) -> tuple[list[str], int]:
    """Split what is in the brackets that open just before `at`. Also return the offset after them."""
    parts, depth, angles = [], 1, 0
    for found in _PUNCTUATION.finditer(text, at):
        mark = found[0]
        depth += (mark in ("(", "[")) - (mark in (")", "]"))
        # The commas in a type such as STRUCT<a INT, b INT> separate nothing.
        angles = max(0, angles + (mark == "<") - (mark == ">"))
        if not depth or (depth == 1 and mark == "," and not angles):
            parts.append(text[at : found.start()].strip())
            at = found.end()
        if not depth:
            return list(filter(None, parts)), at
    raise TemplateFailure(text.count("\n", 0, at) + 1, "A bracket is not closed")


def items_of(text: str) -> list[str]:
    return arguments(text, 1)[0] if text.startswith(("(", "[")) else [text]


def unquoted(text: str) -> str:
    return text[1:-1].replace("''", "'") if re.fullmatch(rf"{STRING}|\"[^\"]*\"", text) else text


class Expander:
    """Expands one model. `variables` hold SQL text. `side` is the side to take at an unknown `@IF`."""

    def __init__(self, variables: Mapping[str, str], side: bool = True) -> None:
        self._variables = {name.lower(): value for name, value in variables.items()}
        self._side, self._budget, self._line = side, Budget(), 1
        self._functions: dict[str, str] = {}
        # The condition of an @IF is never published, so its literals can be filled in.
        self._in_condition = False
        self._gaps: dict[tuple[int, str], None] = {}

    def render(self, text: str) -> Rendered:
        out = Output()
        try:
            self._write(text, self._variables, out, is_top=True)
        except (RefusedError, RecursionError):
            raise TemplateFailure(self._line, "Its macros repeat too often, or build too much text") from None
        return out.rendered(tuple(self._gaps))

    def _expanded(self, text: str, variables: dict[str, str]) -> str:
        out = Output()
        self._write(text, variables, out, is_top=False)
        return str(self._budget.charge("".join(out.pieces)))

    def _write(self, text: str, variables: dict[str, str], out: Output, *, is_top: bool) -> None:
        start, at, line = 0, 0, 1
        while found := _MACRO.search(text, at):
            self._budget.step()
            at = found.end()
            if not (name := found["braced"] or found["name"]):
                continue
            out.add(text[start : found.start()], line, is_verbatim=True)
            line += text.count("\n", start, found.start())
            self._line = line if is_top else self._line
            before = text[max(0, found.start() - 80) : found.start()]
            if found["call"]:
                args, at = arguments(text, at)
                new = self._call(name, args, variables)
            elif (value := variables.get(name.lower())) is None:
                new = str(Unknown(name))
            elif found["braced"] or re.search(r"[\w.]$", before) or text.startswith(".", at):
                new = unquoted(value)
            else:
                is_private = value.startswith("'") and not self._in_condition and is_literal(value, before)
                new = str(Unknown(name)) if is_private else value
            out.add(self._budget.charge(new), line)
            line += text.count("\n", found.start(), at)
            if not new and (comma := re.compile(r"[ \t]*,").match(text, at)):
                at = comma.end()
            start = at
        out.add(text[start:], line, is_verbatim=True)

    def _call(self, name: str, args: list[str], variables: dict[str, str]) -> str:
        def expanded(text: str) -> str:
            return self._expanded(text, variables)

        match name.upper(), args:
            case "DEF", [key, value]:
                if _LAMBDA.match(value):
                    self._functions[key.upper()] = value
                else:
                    variables[key.lower()] = expanded(value)
                return ""
            case "VAR" | "BLUEPRINT_VAR", [key, *default]:
                key = unquoted(key).lower()
                return expanded(f"@{key}" if key in variables or not default else default[0])
            case "IF", [test, chosen, *other]:
                side = self._side if (known := self._truth(test, variables)) is None else known
                return expanded(chosen if side or not other else other[0])
            case "EACH", [items, function] if (listed := expanded(items)).startswith(("[", "(")):
                return ", ".join(self._apply(function, [item], variables) for item in items_of(listed))
            case "AND" | "OR" as joiner, _:
                return "(" + f" {joiner} ".join(map(expanded, args)) + ")"
            case "STAR", [table]:
                return f"{expanded(table).rpartition('.')[2]}.*"
            case "UNION", [*tables] if tables:
                kind = unquoted(tables.pop(0)) if tables[0].startswith("'") else "ALL"
                return f" UNION {kind} ".join(f"SELECT * FROM {expanded(table)}" for table in tables)
            case macro, _ if macro in _CLAUSES:
                return macro.replace("_", " ") + " "
            case macro, _ if macro in _FUNCTIONS:
                return f"{name}({', '.join(expanded(one) for one in args if ':=' not in one)})"
            case macro, _ if macro in self._functions:
                return self._apply(self._functions[macro], list(map(expanded, args)), variables)
        self._gaps[self._line, f"The macro @{name} cannot be followed"] = None
        return f"{NOT_A_TABLE}{name}}}"

    def _truth(self, test: str, variables: dict[str, str]) -> bool | None:
        """Return the value of a condition, or None if it is only known when the model runs."""
        outer, self._in_condition = self._in_condition, True
        text = re.sub(r"\$\{[^{}]*\}", "unset", self._expanded(test, variables))
        self._in_condition = outer
        query = one_query(f"SELECT {text}", "duckdb")
        if query is None or len(query.selects) != 1:
            return None
        for node in list(query.find_all(exp.In)):
            if node.expressions:
                node.replace(exp.paren(exp.or_(*(node.this.eq(one) for one in node.expressions))))
        value = simplify(query.selects[0]).unnest()
        return bool(value.this) if isinstance(value, exp.Boolean) else None

    def _apply(self, function: str, values: list[str], variables: dict[str, str]) -> str:
        if not (found := _LAMBDA.match(function)):
            return self._call(function.lstrip("@"), values, variables)
        names, body = re.findall(r"\w+", found[1].lower()), found[2].strip()
        # A parameter may be written without its @.
        bare = re.compile(rf"{STRING}|(?<![\w@{{.])({'|'.join(names)})\b", re.IGNORECASE)
        body = bare.sub(lambda one: f"@{one[1]}" if one[1] else one[0], body)
        return self._expanded(body, {**variables, **dict(zip(names, values, strict=False))})
