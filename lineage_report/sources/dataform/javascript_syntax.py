"""Parses the part of JavaScript that Dataform projects use for constants and for small functions."""

import re
from collections.abc import Callable, Iterator
from typing import Any

# A node's kind, then its parts.
Node = tuple[Any, ...]

_SPACE = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_TOKEN = re.compile(rf"{_STRING}|\d+(?:\.\d+)?|[\w$]+|\.\.\.|[=!]==?|=>|&&|\|\||\?\?|[<>]=|.|\Z", re.DOTALL)
_ARROW = re.compile(r"(?:([\w$]+)|\(([\w$,\s]*)\))\s*=>")
_CODE_PIECE = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/|[{{}}`]", re.DOTALL)
_TEMPLATE_PIECE = re.compile(r"\\.|`|\$\{", re.DOTALL)
_NEXT_STATEMENT = r"\n[ \t]{0,%d}(?=[\w$\[])"
_OPERATORS = (("??", "||"), ("&&",), ("===", "!==", "==", "!="), ("<", ">", "<=", ">="), ("+", "-"), ("*",))
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_UNSUPPORTED = frozenset({"for", "while", "do", "switch", "try", "class", "new", "throw", "typeof"})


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


def _unescaped(text: str) -> str:
    return re.sub(r"(?s)\\(.)", lambda found: {"n": "\n", "t": "\t", "\n": ""}.get(found[1], found[1]), text)


def parse_expression(text: str) -> Node:
    parser = _Parser(text)
    node = parser.expression()
    parser.accept(";")
    parser.expect("")
    return node


def parse_statements(text: str) -> Iterator[tuple[int, Node]]:
    """Yield each top-level statement with its line. One that cannot be parsed is an `unsupported` node."""
    parser = _Parser(text)
    while parser.peek():
        start = parser.at
        try:
            node = parser.statement()
        except (NotFollowedError, RecursionError):
            indent = start - text.rfind("\n", 0, start) - 1
            following = re.compile(_NEXT_STATEMENT % indent).search(text, start)
            parser.at, node = following.end() if following else len(text), ("unsupported",)
        yield text.count("\n", 0, start) + 1, node


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def peek(self) -> str:
        space = _SPACE.match(self.text, self.at)
        self.at = space.end() if space else self.at
        token = _TOKEN.match(self.text, self.at)
        return token[0] if token else ""

    def take(self) -> str:
        if not (token := self.peek()):
            raise NotFollowedError
        self.at += len(token)
        return token

    def accept(self, token: str) -> bool:
        if found := self.peek() == token:
            self.at += len(token)
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise NotFollowedError

    def _list(self, closing: str, item: Callable[[], Any]) -> list[Any]:
        items = []
        while not self.accept(closing):
            items.append(item())
            if self.peek() != closing:
                self.expect(",")
        return items

    def statement(self) -> Node:
        node: Node
        if self.accept("{"):
            body = []
            while not self.accept("}"):
                body.append(self.statement())
            node = "block", body
        elif self.accept("const") or self.accept("let") or self.accept("var"):
            names = self._list("}", self.take) if self.accept("{") else self.take()
            self.expect("=")
            node = "define", names, self.expression()
        elif self.accept("function"):
            node = "define", self.take(), self._function()
        elif self.accept("return"):
            node = "return", self.expression()
        elif self.accept("if"):
            self.expect("(")
            test = self.expression()
            self.expect(")")
            node = "if", test, self.statement(), self.statement() if self.accept("else") else ("block", [])
        else:
            node = self.expression()
            node = ("assign", node, self.expression()) if self.accept("=") else ("evaluate", node)
        self.accept(";")
        return node

    def _function(self) -> Node:
        self.expect("(")
        parameters = self._list(")", lambda: (self.take(), self.expression() if self.accept("=") else None))
        return "function", parameters, self.statement()

    def expression(self) -> Node:
        self.peek()
        if arrow := _ARROW.match(self.text, self.at):
            self.at = arrow.end()
            parameters = [(name, None) for name in re.findall(r"[\w$]+", arrow[0])]
            return (
                "function",
                parameters,
                self.statement() if self.peek() == "{" else ("return", self.expression()),
            )
        node = self._binary(0)
        if self.accept("?"):
            chosen = self.expression()
            self.expect(":")
            return "choice", node, chosen, self.expression()
        return node

    def _binary(self, level: int) -> Node:
        if level == len(_OPERATORS):
            return self._postfix()
        node = self._binary(level + 1)
        while self.peek() in _OPERATORS[level]:
            node = "binary", self.take(), node, self._binary(level + 1)
        return node

    def _postfix(self) -> Node:
        node = self._primary()
        while True:
            if self.accept("."):
                node = "member", node, ("constant", self.take())
            elif self.accept("["):
                node = "member", node, self.expression()
                self.expect("]")
            elif self.accept("("):
                node = "call", node, self._list(")", self.expression)
            else:
                return node

    def _primary(self) -> Node:
        token = self.take()
        if token == "!":
            return "choice", self._postfix(), ("constant", False), ("constant", True)
        if token == "-":
            return "binary", "-", ("constant", 0), self._postfix()
        if token == "(":
            node = self.expression()
            self.expect(")")
            return node
        if token == "[":
            return "array", self._list("]", self.expression)
        if token == "{":
            return "object", self._list("}", self._property)
        if token == "`":
            return self._template()
        if token == "function":
            return self._function()
        if token[0] in "'\"" and len(token) > 1:
            return "constant", _unescaped(token[1:-1])
        if re.fullmatch(r"[0-9]{1,18}(\.[0-9]+)?", token):
            return "constant", float(token) if "." in token else int(token)
        if token in _UNSUPPORTED or not re.fullmatch(r"[\w$]+", token):
            raise NotFollowedError
        return ("constant", _CONSTANTS[token]) if token in _CONSTANTS else ("name", token)

    def _property(self) -> tuple[str | None, Node]:
        if self.accept("..."):
            return None, self.expression()
        key = self.take().strip("'\"")
        return key, self.expression() if self.accept(":") else ("name", key)

    def _template(self) -> Node:
        parts: list[Node] = []
        while found := _TEMPLATE_PIECE.search(self.text, self.at):
            parts.append(("constant", self.text[self.at : found.start()]))
            self.at = found.end()
            if found[0] == "`":
                return "template", parts
            if found[0] == "${":
                parts.append(self.expression())
                self.expect("}")
            else:
                parts.append(("constant", _unescaped(found[0])))
        raise NotFollowedError
