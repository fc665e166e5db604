"""Works out what can be known of the value of a Python expression."""

import ast
import operator
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import Any

from lineage_report.sql.embedded import builtins
from lineage_report.sql.embedded.branches import Branches, merged
from lineage_report.sql.embedded.text import Text, concat
from lineage_report.sql.embedded.values import (
    MISSING,
    Container,
    Modelled,
    Module,
    Scope,
    Unknown,
    Value,
    as_key,
    as_text,
    inputs_of,
    is_scalar,
    known,
)

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {ast.Add: operator.add, ast.Sub: operator.sub}
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class Expressions(Branches):
    def __init__(self, module: Module) -> None:
        super().__init__()
        self.module = module
        self.scope = Scope(module)
        self._conditions_seen: dict[ast.expr, tuple[str, list[str]]] = {}

    def lookup(self, name: str) -> Value:
        raise NotImplementedError

    def attribute(self, value: Value, name: str) -> Value:
        raise NotImplementedError

    def bind(self, target: ast.expr, value: Value) -> None:
        raise NotImplementedError

    def evaluate(self, node: ast.expr | None) -> Value:
        self.step()
        if node is None:
            return None
        if method := getattr(self, f"_evaluate_{type(node).__name__.lower()}", None):
            return method(node)
        parts = [self.evaluate(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return parts[0] if isinstance(node, ast.Await) else Unknown(inputs=inputs_of(parts))

    def truth(self, value: Value) -> bool | None:
        if isinstance(value, Text):
            return bool(value.value) if value.is_known and not value.is_default else None
        if isinstance(value, Container):
            # Code that we do not follow may have filled an empty one.
            return True if self.items(value) else None
        return bool(value) if is_scalar(value) else None

    def condition(self, test: ast.expr) -> tuple[Hashable, bool]:
        """Return a key that equal conditions share, and whether the test is that condition's negation."""
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            key, is_negated = self.condition(test.operand)
            return key, not is_negated
        if test not in self._conditions_seen:
            names = [node.id for node in ast.walk(test) if isinstance(node, ast.Name)]
            self._conditions_seen[test] = ast.dump(test), names
        code, names = self._conditions_seen[test]
        values = [self.narrowed(self.variable(name)) for name in names]
        return (code, *(v.origin if isinstance(v, Unknown) else as_text(v).value for v in values)), False

    def variable(self, name: str) -> Value:
        scope: Scope | None = self.scope
        while scope:
            if (value := scope.variables.get(name, MISSING)) is not MISSING:
                return value
            scope = scope.parent
        return MISSING

    def spread(self, nodes: list[ast.expr]) -> list[Value]:
        """Evaluate the items of a list or the arguments of a call. An unknown `*rest` counts as one."""
        values: list[Value] = []
        for node in nodes:
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node)
            items = self.items(value) if isinstance(node, ast.Starred) else None
            values += [value] if items is None else items
        return values

    def _literal(self, value: str, first: int, last: int | None) -> Text:
        if self.scope.module is not self.module:
            return Text.of(value)
        return Text.located(value, self.module.source, first, last or first)

    def _evaluate_constant(self, node: ast.Constant) -> Value:
        if isinstance(node.value, str):
            return self._literal(node.value, node.lineno, node.end_lineno)
        return node.value if is_scalar(node.value) else Unknown()

    def _evaluate_joinedstr(self, node: ast.JoinedStr) -> Value:
        # Python 3.11 gives no position for the parts, so the lines are found for the text as a whole.
        constants = [str(part.value) if isinstance(part, ast.Constant) else "" for part in node.values]
        whole = self._literal("".join(constants), node.lineno, node.end_lineno)
        parts, position = [], 0
        for part, constant in zip(node.values, constants, strict=True):
            if isinstance(part, ast.FormattedValue):
                conversion = chr(part.conversion) if part.conversion > 0 else None
                value, specification = self.evaluate(part.value), self.evaluate(part.format_spec)
                parts.append(builtins.formatted(value, conversion, known(specification)))
            else:
                parts.append(whole.cut(position, position := position + len(constant)))
        return self._counted(concat(parts))

    def _counted(self, text: Text) -> Text:
        self.step(len(text.value) // 1000 + len(text.lines) // 50)
        return text

    def _evaluate_name(self, node: ast.Name) -> Value:
        return self.lookup(node.id)

    def _evaluate_attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.evaluate(node.value), node.attr)

    def _evaluate_namedexpr(self, node: ast.NamedExpr) -> Value:
        self.bind(node.target, value := self.evaluate(node.value))
        return value

    def _evaluate_list(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        return self.sequence(self.spread(node.elts))

    _evaluate_tuple = _evaluate_set = _evaluate_list

    def _evaluate_dict(self, node: ast.Dict) -> Value:
        entries: dict[Hashable, Value] = {}
        for key, item in zip(node.keys, node.values, strict=True):
            value = self.evaluate(item)
            entries |= self.entries(value) if key is None else {as_key(self.evaluate(key)): value}
        return Unknown(inputs=inputs_of([entries])) if MISSING in entries else Container(entries)

    def _evaluate_subscript(self, node: ast.Subscript) -> Value:
        value = self.evaluate(node.value)
        content = self.content(value)
        if isinstance(node.slice, ast.Slice):
            bounds: list[Any] = [*map(self.evaluate, (node.slice.lower, node.slice.upper, node.slice.step))]
            if all(bound is None or isinstance(bound, int) for bound in bounds):
                if isinstance(content, tuple):
                    return Container(content[slice(*bounds)])
                if isinstance(value, Text) and bounds[2] is None:
                    part = value.cut(*slice(*bounds).indices(len(value.value))[:2])
                    # Cutting a trailing comma or semicolon is safe also where other parts are unknown.
                    if value.is_known or (bounds[0] is None and value.value[len(part.value) :].isascii()):
                        return part
            return Unknown(inputs=inputs_of([value]))
        index = self.evaluate(node.slice)
        if isinstance(value, Modelled):
            return value.item(index)
        key = as_key(index)
        if isinstance(content, dict) and key in content:
            return content[key]
        if isinstance(content, tuple) and isinstance(key, int) and -len(content) <= key < len(content):
            return content[key]
        like = value if isinstance(value, Unknown) else Unknown()
        return Unknown(known(index) or like.name, f"{like.origin}[]", inputs_of([value]), like.file)

    def _evaluate_binop(self, node: ast.BinOp) -> Value:
        # A long sum of strings is a deep tree, so its left side is walked in a loop.
        chain = [node]
        while isinstance(chain[-1].left, ast.BinOp):
            chain.append(chain[-1].left)
        value = self.evaluate(chain[-1].left)
        for link in reversed(chain):
            value = self.combine(link.op, value, self.evaluate(link.right))
        return value

    def combine(self, op: ast.operator, left: Value, right: Value) -> Value:
        if modelled := next((side for side in (left, right) if isinstance(side, Modelled)), None):
            return modelled.operator(op, [left, right])
        if isinstance(op, ast.Mod) and isinstance(left, Text):
            return self._counted(builtins.percent_format(self, left, right))
        if isinstance(left, Text) or isinstance(right, Text):
            if isinstance(op, ast.Add | ast.Div):
                slash = "/" if isinstance(op, ast.Div) else ""
                return self._counted(concat([as_text(left), slash, as_text(right)]))
        elif isinstance(left, int) and isinstance(right, int) and type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](left, right)
        first, second = self.content(left), self.content(right)
        if isinstance(op, ast.Add) and (isinstance(first, tuple) or isinstance(second, tuple)):
            parts = [side if isinstance(side, tuple) else (side,) for side in (first, second)]
            return self.sequence([*parts[0], *parts[1]])
        if isinstance(op, ast.BitOr) and isinstance(first, dict) and isinstance(second, dict):
            return Container(first | second)
        like = left if isinstance(left, Unknown) else Unknown()
        return replace(like, inputs=inputs_of([left, right]))

    def _evaluate_unaryop(self, node: ast.UnaryOp) -> Value:
        value = self.evaluate(node.operand)
        if isinstance(node.op, ast.Not):
            return Unknown() if (truth := self.truth(value)) is None else not truth
        if isinstance(value, Modelled):
            return value.operator(node.op, [value])
        return -value if isinstance(node.op, ast.USub) and isinstance(value, int | float) else Unknown()

    def _evaluate_compare(self, node: ast.Compare) -> Value:
        left, right, *rest = map(self.evaluate, [node.left, *node.comparators])
        op = node.ops[0]
        is_negated = isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn)
        if isinstance(op, ast.Is | ast.IsNot) and right is None and not isinstance(left, Unknown):
            return (left is None) != is_negated
        modelled = next((side for side in (left, right) if isinstance(side, Modelled)), None)
        if modelled and not isinstance(op, ast.In | ast.NotIn):
            return modelled.operator(op, [left, right])
        is_membership = isinstance(op, ast.In | ast.NotIn)
        others = (self.items(right) if is_membership else None) or [right]
        keys = [MISSING if isinstance(v, Text) and v.is_default else as_key(v) for v in (left, *others)]
        if rest or MISSING in keys or isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            return Unknown()
        if is_membership and isinstance(right, Text):
            return (str(keys[0]) in right.value) != is_negated
        return (keys[0] in keys[1:]) != is_negated

    def _evaluate_boolop(self, node: ast.BoolOp) -> Value:
        is_or = isinstance(node.op, ast.Or)
        unknowns = []
        for operand in node.values:
            value = self.evaluate(operand)
            if (truth := self.truth(value)) is is_or:
                break
            if truth is None:
                unknowns.append(value)
        if not unknowns:
            return value
        if is_or and isinstance(value, Text) and isinstance(unknowns[0], Unknown):
            return replace(value, is_default=True)
        return unknowns[0] if is_or else Unknown(inputs=inputs_of([value]))

    def _evaluate_ifexp(self, node: ast.IfExp) -> Value:
        if (truth := self.truth(self.evaluate(node.test))) is not None:
            return self.evaluate(node.body if truth else node.orelse)
        key, is_negated = self.condition(node.test)
        if key in self._assumed:
            return self.evaluate(node.body if self._assumed[key] != is_negated else node.orelse)
        sides = [self.evaluate(node.body), self.evaluate(node.orelse)]
        return self.decided(merged(key, *(sides[::-1] if is_negated else sides)))

    def _evaluate_listcomp(self, node: _Comprehension) -> Value:
        outer, self.scope = self.scope, Scope(self.scope.module, self.scope)
        values: list[Value] = []
        entries: dict[Hashable, Value] = {}
        doubts: list[ast.expr] = []
        try:
            for _ in self._turns(node.generators, doubts):
                if isinstance(node, ast.DictComp):
                    entries[as_key(self.evaluate(node.key))] = self.evaluate(node.value)
                else:
                    values.append(self.evaluate(node.elt))
        finally:
            self.scope = outer
        if doubts or MISSING in entries:
            return Unknown(inputs=inputs_of([*values, entries]))
        return Container(entries) if isinstance(node, ast.DictComp) else self.sequence(values)

    _evaluate_setcomp = _evaluate_generatorexp = _evaluate_dictcomp = _evaluate_listcomp

    def _turns(self, loops: list[ast.comprehension], doubts: list[ast.expr]) -> Iterator[None]:
        """Set the variables for each turn of a comprehension. `doubts` gets each part that is unknown."""
        if not loops:
            yield
            return
        loop = loops[0]
        if (items := self.items(source := self.evaluate(loop.iter))) is None:
            doubts.append(loop.iter)
            items = [Unknown(inputs=inputs_of([source]))]
        for item in items:
            self.bind(loop.target, item)
            truths = [self.truth(self.evaluate(test)) for test in loop.ifs]
            if False not in truths:
                doubts += loop.ifs if None in truths else []
                yield from self._turns(loops[1:], doubts)
