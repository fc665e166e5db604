"""Finds the SQL that JavaScript gives to Snowflake as `sqlText`."""

import re
from functools import cache

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from lineage_report.sql.embedded.branches import MAX_STEPS, Finding
from lineage_report.sql.embedded.text import LimitError, Text, concat, joined
from lineage_report.sql.embedded.unknowns import UNKNOWN_SQL

# A string, an array, an object or a function. An unknown value is a text with one unknown part.
_Value = Text | list["_Value"] | dict[str, "_Value"] | Node

_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function")
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_BRANCHES = ("if_statement", "switch_body", "catch_clause")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression")
_ESCAPES = {"n": "\n", "t": "\t", "r": "", "\n": ""}


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())


def find_in_javascript(body: str) -> list[Finding]:
    root = Parser(_language()).parse(body.encode(errors="replace")).root_node
    if root.has_error:
        return [Finding(1, reason="The procedure's JavaScript cannot be parsed")]
    reader = _Reader(body.split("\n"))
    try:
        reader.evaluate(root)
        for function in reader.functions:
            if function not in reader.called:
                reader.follow(function, [])
    except LimitError as error:
        reader.findings.append(Finding(1, reason=str(error)))
    except RecursionError:
        reader.findings.append(Finding(1, reason="The code is nested too deeply to follow"))
    return reader.findings


def _source(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def _line(node: Node) -> int:
    return node.start_point[0] + 1


def _text(value: _Value) -> Text:
    return value if isinstance(value, Text) else Text.unknown("value")


class _Reader:
    def __init__(self, source: list[str]) -> None:
        self.source = source
        self.findings: list[Finding] = []
        self.variables: dict[str, _Value] = {}
        self.functions: list[Node] = []
        self.called: set[Node] = set()
        self.stack: list[Node] = []
        self.returned: list[_Value] = []
        self.steps = 0

    def field(self, node: Node, name: str) -> _Value:
        child = node.child_by_field_name(name)
        return self.evaluate(child) if child else Text.unknown("value")

    def evaluate(self, node: Node) -> _Value:
        self._step()
        kind = node.type
        if kind in _FUNCTIONS:
            self.functions += [] if node in self.functions else [node]
            return node
        if kind in _LOOPS or kind in _BRANCHES:
            self._uncertain(node)
        elif method := getattr(self, f"_read_{kind}", None):
            value: _Value = method(node)
            return value
        else:
            children = [child for child in node.named_children if child.type != "comment"]
            # A function can be called above its declaration.
            for child in children:
                if child.type == "function_declaration":
                    self.variables[_source(child.child_by_field_name("name"))] = child
            values = [self.evaluate(child) for child in children]
            if kind in ("array", "arguments"):
                return values
            if kind in ("parenthesized_expression", "template_substitution") and values:
                return values[-1]
            if kind == "return_statement":
                self.returned += values
        return Text.unknown("value")

    def _step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > MAX_STEPS:
            raise LimitError(f"The code takes more than {MAX_STEPS:,} steps to follow")

    def _uncertain(self, node: Node) -> None:
        """Follow a branch or a loop. A variable that it assigns is unknown afterwards."""
        items = self.field(node, "right") if node.type == "for_in_statement" else None
        if isinstance(items, list) and _source(node.child_by_field_name("operator")) == "of":
            for item in items:
                self.variables[_source(node.child_by_field_name("left"))] = item
                self.field(node, "body")
            return
        forgotten: dict[str, _Value] = {name: Text.unknown(name) for name in self._assigned(node)}
        if node.type in _LOOPS:
            self.variables |= forgotten
        before = dict(self.variables)
        for child in node.named_children:
            self.evaluate(child)
            self.variables = dict(before)
        self.variables |= forgotten

    def _assigned(self, node: Node) -> set[str]:
        names, pending = set(), [node]
        while pending:
            self._step()
            each = pending.pop()
            pending += each.named_children
            is_push = each.type == "member_expression" and _source(each).endswith(".push")
            if is_push or each.type in (*_ASSIGNMENTS, "variable_declarator", "for_in_statement"):
                names.add(re.split(r"[.\[]", _source(each.named_children[0]))[0])
        return names

    def _read_identifier(self, node: Node) -> _Value:
        return self.variables.get(name := _source(node), Text.unknown(name))

    def _read_number(self, node: Node) -> _Value:
        return Text.of(_source(node))

    def _read_string(self, node: Node) -> _Value:
        parts: list[Text] = []
        for child in node.named_children:
            if child.type == "string_fragment":
                parts.append(Text.located(_source(child), self.source, _line(child), child.end_point[0] + 1))
            elif child.type == "escape_sequence":
                escaped = _source(child)[1:]
                parts.append(Text.of(_ESCAPES.get(escaped, escaped), _line(child)))
            else:
                parts.append(_text(self.evaluate(child)))
        return concat(parts)

    _read_template_string = _read_string

    def _read_binary_expression(self, node: Node) -> _Value:
        left, right = _text(self.field(node, "left")), _text(self.field(node, "right"))
        is_sum = left.value.isdecimal() and right.value.isdecimal()
        if _source(node.child_by_field_name("operator")) not in ("+", "+=") or is_sum:
            return Text.unknown("value")
        self._step(len(left.value) // 1000)
        return concat([left, right])

    def _set(self, target: Node, value: _Value) -> _Value:
        name, *rest = re.split(r"[.\[]", _source(target))
        owner = self.variables.get(name)
        if target.type == "member_expression" and len(rest) == 1 and isinstance(owner, dict):
            self.variables[name] = owner | {rest[0]: value}
        else:
            self.variables[name] = Text.unknown(name) if rest or value == Text.unknown("value") else value
        return value

    def _read_variable_declarator(self, node: Node) -> _Value:
        return self._set(node.named_children[0], self.field(node, "value"))

    def _read_assignment_expression(self, node: Node) -> _Value:
        return self._set(node.named_children[0], self.field(node, "right"))

    def _read_augmented_assignment_expression(self, node: Node) -> _Value:
        return self._set(node.named_children[0], self._read_binary_expression(node))

    def _read_update_expression(self, node: Node) -> _Value:
        return self._set(node.named_children[0], Text.unknown("value"))

    def _read_object(self, node: Node) -> _Value:
        entries: dict[str, _Value] = {}
        for child in node.named_children:
            if child.type == "pair":
                entries[_source(child.child_by_field_name("key")).strip("'\"")] = self.field(child, "value")
            elif child.type == "shorthand_property_identifier":
                entries[_source(child)] = self._read_identifier(child)
        return entries

    def _read_member_expression(self, node: Node) -> _Value:
        owner, name = self.field(node, "object"), _source(node.child_by_field_name("property"))
        return owner[name] if isinstance(owner, dict) and name in owner else Text.unknown(name)

    def _read_call_expression(self, node: Node) -> _Value:
        callee = node.named_children[0]
        is_method = callee.type == "member_expression"
        receiver = self.field(callee, "object") if is_method else self.evaluate(callee)
        given = self.field(node, "arguments")
        arguments = given if isinstance(given, list) else []
        first = arguments[0] if arguments else None
        name = _source(callee.child_by_field_name("property")) if is_method else ""
        if name in ("execute", "createStatement") and first is not None:
            sql = first.get("sqlText") if isinstance(first, dict) else None
            self.findings.append(Finding(_line(node), sql if isinstance(sql, Text) else None, UNKNOWN_SQL))
        elif isinstance(receiver, Node) and not is_method:
            return self.follow(receiver, arguments)
        elif isinstance(receiver, list):
            if name == "join":
                return joined("," if first is None else _text(first), map(_text, receiver))
            if name == "forEach" and isinstance(first, Node):
                for item in receiver:
                    self.follow(first, [item])
            else:
                self._set(callee.named_children[0], [*receiver, *arguments] if name == "push" else {})
        elif isinstance(receiver, Text) and name in ("trim", "toUpperCase", "toLowerCase", "toString"):
            # Snowflake ignores the case of a name that is not quoted.
            return receiver
        return Text.unknown("value")

    def follow(self, function: Node, arguments: list[_Value]) -> _Value:
        body = function.child_by_field_name("body")
        if function in self.stack or body is None:
            return Text.unknown("value")
        self.called.add(function)
        listed = function.child_by_field_name("parameters")
        parameters = listed.named_children if listed else function.children_by_field_name("parameter")
        names = [_source(parameter).partition("=")[0].strip() for parameter in parameters]
        outer, returned = self.variables, self.returned
        self.variables = outer | {name: Text.unknown(name) for name in names}
        self.variables |= zip(names, arguments, strict=False)
        self.returned = []
        self.stack.append(function)
        value = self.evaluate(body)
        self.stack.pop()
        results = self.returned if body.type == "statement_block" else [value]
        changed = self._assigned(body).difference(names).intersection(outer)
        self.variables, self.returned = outer | {name: Text.unknown(name) for name in changed}, returned
        return results[0] if len(results) == 1 else Text.unknown("value")
