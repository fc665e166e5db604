"""Parses JavaScript with tree-sitter, and reduces it to the few kinds of node that `Evaluator` follows."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Parser
from tree_sitter import Node as SyntaxNode

# A node's kind, then its parts.
Node = tuple[Any, ...]

_JAVASCRIPT = Language(tree_sitter_javascript.language())
_UNSUPPORTED: Node = ("unsupported",)
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_CODE_PIECE = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/|[{{}}`]", re.DOTALL)
_TEMPLATE_PIECE = re.compile(r"\\.|`|\$\{", re.DOTALL)
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}
_CHANGING_METHODS = frozenset({"push", "pop", "shift", "unshift", "splice", "sort", "reverse"})


class Statement(NamedTuple):
    line: int
    node: Node
    # The variables that it may assign or change.
    changed: set[str]


class NotFollowedError(Exception):
    """The JavaScript is not valid, or goes beyond what can be worked out without running it."""


def block_end(text: str, at: int) -> int:
    """Return the offset of the `}` that closes the code which starts at `at`."""
    open_marks = ["{"]
    while found := (_TEMPLATE_PIECE if open_marks[-1] == "`" else _CODE_PIECE).search(text, at):
        at = found.end()
        if found[0] == "}" or found[0] == open_marks[-1] == "`":
            open_marks.pop()
            if not open_marks:
                return found.start()
        elif found[0] in ("{", "${", "`"):
            open_marks.append(found[0])
    raise NotFollowedError


def parse_expression(text: str) -> Node:
    root = _parse(f"({text.rstrip().removesuffix(';')}\n)")
    if root.has_error:
        raise NotFollowedError
    return _simplified(_parts(_parts(root)[0])[0])


def parse_statements(text: str) -> Iterator[Statement]:
    for node in _parts(_parse(text)):
        try:
            simplified = _UNSUPPORTED if node.has_error else _simplified(node)
        except RecursionError:
            simplified = _UNSUPPORTED
        yield Statement(node.start_point[0] + 1, simplified, _changed_names(node))


def _parse(text: str) -> SyntaxNode:
    return Parser(_JAVASCRIPT).parse(text.encode(errors="replace")).root_node


def _text(node: SyntaxNode) -> str:
    return (node.text or b"").decode()


def _parts(node: SyntaxNode) -> list[SyntaxNode]:
    return [child for child in node.named_children if child.type != "comment"]


def _changed_names(statement: SyntaxNode) -> set[str]:
    names, pending = set(), [statement]
    while pending:
        node = pending.pop()
        parts = _parts(node)
        pending += parts
        is_change = node.type == "member_expression" and _text(parts[-1]) in _CHANGING_METHODS
        if parts and (is_change or node.type.endswith(("assignment_expression", "update_expression"))):
            names.add(re.split(r"[.\[]", _text(parts[0]))[0])
    return names


def _simplified(node: SyntaxNode) -> Node:
    parts = _parts(node)
    match node.type, parts:
        case "statement_block" | "empty_statement", _:
            return "block", [*map(_simplified, parts)]
        case "lexical_declaration" | "variable_declaration", _:
            return "definitions", [*map(_simplified, parts)]
        case "variable_declarator", [target, value] if target.type != "array_pattern":
            names = [*map(_text, _parts(target))] if target.type == "object_pattern" else _text(target)
            return "define", names, _simplified(value)
        case "function_declaration", [name, parameters, body]:
            return "define", _text(name), _function(parameters, body)
        case "return_statement", [value]:
            return "return", _simplified(value)
        case "if_statement", [test, chosen, *other]:
            return "if", _simplified(test), _simplified(chosen), ("block", [*map(_simplified, other)])
        case "expression_statement", [inner] if inner.type == "assignment_expression":
            return "assign", *map(_simplified, _parts(inner))
        case "expression_statement", [inner]:
            return "evaluate", _simplified(inner)
        case "parenthesized_expression" | "template_substitution" | "else_clause", [inner]:
            return _simplified(inner)
        case "arrow_function" | "function_expression", [*_, parameters, body]:
            return _function(parameters, body)
        case "ternary_expression", _:
            return "choice", *map(_simplified, parts)
        case "binary_expression", [left, right]:
            return "binary", _operator(node), _simplified(left), _simplified(right)
        case "unary_expression", [value] if _operator(node) == "!":
            return "choice", _simplified(value), ("constant", False), ("constant", True)
        case "unary_expression", [value] if _operator(node) == "-":
            return "binary", "-", ("constant", 0), _simplified(value)
        case "member_expression", [owner, name]:
            return "member", _simplified(owner), ("constant", _text(name))
        case "subscript_expression", [owner, key]:
            return "member", _simplified(owner), _simplified(key)
        case "call_expression", [function, arguments] if arguments.type == "arguments":
            return "call", _simplified(function), [*map(_simplified, _parts(arguments))]
        case "array", _:
            return "array", [*map(_simplified, parts)]
        case "object", _:
            return "object", [*map(_property, parts)]
        case "string" | "template_string", _:
            return "template", [*map(_simplified, parts)]
    return _leaf(node.type, _text(node))


def _leaf(kind: str, text: str) -> Node:
    if kind == "identifier":
        return "name", text
    if kind == "string_fragment":
        return "constant", text
    if kind == "escape_sequence":
        return "constant", _ESCAPES.get(text[1:], text[1:])
    if kind == "number" and re.fullmatch(r"[0-9]{1,18}(\.[0-9]+)?", text):
        return "constant", float(text) if "." in text else int(text)
    return ("constant", _CONSTANTS[kind]) if kind in _CONSTANTS else _UNSUPPORTED


def _operator(node: SyntaxNode) -> str:
    return next(child.type for child in node.children if not child.is_named)


def _function(listed: SyntaxNode, body: SyntaxNode) -> Node:
    parameters: list[tuple[str, Node | None]] = []
    for parameter in [listed] if listed.type == "identifier" else _parts(listed):
        name, *default = _parts(parameter) if parameter.type == "assignment_pattern" else [parameter]
        if name.type != "identifier":
            return _UNSUPPORTED
        parameters.append((_text(name), _simplified(default[0]) if default else None))
    code = _simplified(body)
    return "function", parameters, code if body.type == "statement_block" else ("return", code)


def _property(node: SyntaxNode) -> tuple[str | None, Node]:
    """Return an object's key and its value. The key is None for `...other`."""
    match node.type, _parts(node):
        case "pair", [key, value] if key.type != "computed_property_name":
            return _text(key).strip("'\""), _simplified(value)
        case "shorthand_property_identifier", _:
            return _text(node), ("name", _text(node))
        case "spread_element", [value]:
            return None, _simplified(value)
    return None, _UNSUPPORTED
