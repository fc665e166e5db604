"""Works out the value of simple JavaScript from its syntax tree. No JavaScript engine is involved."""

import operator
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from lineage_report.sources.dataform.javascript_syntax import Node, NotFollowedError
from lineage_report.templating import Unknown
from lineage_report.templating.limits import Budget, RefusedError, check_call, size_of

Scope = ChainMap[str, Any]
# The value of an object's property that cannot be worked out. The other properties are still of use.
NOT_FOLLOWED = Unknown("javascript")

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(("==", "==="), operator.eq),
    **dict.fromkeys(("!=", "!=="), operator.ne),
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": lambda left, right: float(left) * float(right),
}


def _join(items: list[Any], separator: str = ",") -> str:
    check_call("join", items, [separator], {})
    return separator.join(map(as_text, items))


_METHODS: dict[str, Callable[..., Any]] = {
    "map": lambda items, function: [function(item, at) for at, item in enumerate(items)],
    "forEach": lambda items, function: [function(item, at) for at, item in enumerate(items)] and None,
    "filter": lambda items, function: [item for item in items if _is_true(function(item))],
    "join": _join,
    "includes": operator.contains,
    "toUpperCase": str.upper,
    "toLowerCase": str.lower,
    "trim": str.strip,
    "split": str.split,
}
BUILTINS = {"Object": {"keys": list, "values": lambda table: list(table.values())}}


@contextmanager
def following() -> Iterator[None]:
    """Turn whatever odd JavaScript makes Python raise into NotFollowedError."""
    try:
        yield
    except (RefusedError, RecursionError, TypeError, ValueError, LookupError, AttributeError) as error:
        raise NotFollowedError from error


def as_text(value: object) -> str:
    if value is None or value is NOT_FOLLOWED or callable(value) or isinstance(value, dict):
        raise NotFollowedError
    if isinstance(value, list):
        size_of(value)
        return _join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _is_true(value: object) -> bool:
    if isinstance(value, Unknown):
        raise NotFollowedError
    return isinstance(value, list | dict) or bool(value)


class Evaluator:
    def __init__(self) -> None:
        self.budget = Budget()

    def run(self, node: Node, scope: Scope) -> tuple[Any] | None:
        """Run a statement. If it returns a value, return that in a tuple."""
        match node:
            case "block", body:
                inner = scope.new_child()
                return next(filter(None, (self.run(one, inner) for one in body)), None)
            case "definitions", definitions:
                for one in definitions:
                    self.run(one, scope)
            case "define", str(name), value:
                scope[name] = NOT_FOLLOWED
                scope[name] = self.value(value, scope)
            case "define", names, value:
                table = self.value(value, scope)
                scope.update({name: table.get(name, NOT_FOLLOWED) for name in names})
            case "assign", ("member", owner, key), value:
                self.value(owner, scope)[as_text(self.value(key, scope))] = self.value(value, scope)
            case "assign", ("name", name), value:
                owner = next((names for names in scope.maps if name in names), scope)
                owner[name] = self.value(value, scope)
            case "return", value:
                return (self.value(value, scope),)
            case "if", test, chosen, other:
                return self.run(chosen if _is_true(self.value(test, scope)) else other, scope)
            case "evaluate", value:
                self.value(value, scope)
            case _:
                raise NotFollowedError
        return None

    def value(self, node: Node, scope: Scope) -> Any:
        self.budget.step()
        match node:
            case "constant", value:
                return value
            case "name", name:
                if scope[name] is NOT_FOLLOWED:
                    raise NotFollowedError
                return scope[name]
            case "template", parts:
                texts = [self.budget.charge(as_text(self.value(part, scope))) for part in parts]
                return "".join(texts)
            case "array", items:
                return self.budget.charge([self.value(item, scope) for item in items])
            case "object", properties:
                return self._object(properties, scope)
            case "choice", test, chosen, other:
                return self.value(chosen if _is_true(self.value(test, scope)) else other, scope)
            case "binary", sign, left, right:
                return self._binary(sign, self.value(left, scope), right, scope)
            case "member", owner, key:
                return _member(self.value(owner, scope), self.value(key, scope))
            case "call", function, arguments:
                return self.value(function, scope)(*(self.value(one, scope) for one in arguments))
            case "function", parameters, body:
                return lambda *arguments: self._call(parameters, body, scope, arguments)
        raise NotFollowedError

    def _object(self, properties: list[tuple[str | None, Node]], scope: Scope) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for key, node in properties:
            if key is None:
                table.update(self.value(node, scope))
                continue
            try:
                with following():
                    table[key] = self.value(node, scope)
            except NotFollowedError:
                self.budget.check()
                table[key] = NOT_FOLLOWED
        return table

    def _binary(self, sign: str, left: Any, node: Node, scope: Scope) -> Any:
        if sign in ("&&", "||", "??"):
            is_settled = left is not None if sign == "??" else _is_true(left) == (sign == "||")
            return left if is_settled else self.value(node, scope)
        right = self.value(node, scope)
        size_of((left, right))
        if sign == "+" and (isinstance(left, str) or isinstance(right, str)):
            return self.budget.charge(as_text(left) + as_text(right))
        if isinstance(left, Unknown) or isinstance(right, Unknown):
            raise NotFollowedError
        return _OPERATORS[sign](left, right)

    def _call(
        self, parameters: list[tuple[str, Node | None]], body: Node, outer: Scope, arguments: tuple[Any, ...]
    ) -> Any:
        scope = outer.new_child()
        for at, (name, default) in enumerate(parameters):
            scope[name] = arguments[at] if at < len(arguments) else default and self.value(default, scope)
        return (self.run(body, scope) or (None,))[0]


def _member(owner: Any, key: Any) -> Any:
    if isinstance(owner, dict):
        return owner.get(as_text(key))
    if not isinstance(owner, str | list):
        raise NotFollowedError
    if isinstance(key, int):
        return owner[key]
    if key == "length":
        return len(owner)
    method = _METHODS[key]
    return lambda *arguments: method(owner, *arguments)
