"""Runs the syntax tree that Jinja's parser gives.

Jinja itself compiles a template to Python first. Walking the tree is several times faster for a template that
runs once. It also lets us count every step, take both sides of a condition, and know each output's line.
Attributes, filters and tests still go through Jinja's sandboxed environment.
"""

from __future__ import annotations

import operator
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from types import BuiltinMethodType, SimpleNamespace
from typing import Any, Protocol

from jinja2 import Undefined, nodes
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import SandboxedEnvironment, SandboxedFormatter
from jinja2.utils import Namespace

from lineage_report.templating import limits
from lineage_report.templating.limits import Budget, RefusedError
from lineage_report.templating.result import Pieces
from lineage_report.templating.unknown import Choices, PartlyKnown, Unknown

Scope = ChainMap[str, Any]

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
    "in": lambda item, items: item in items,
    "notin": lambda item, items: item not in items,
}
_UNSET = object()
_METHODS = frozenset({*dir(str), *dir(dict), *dir(list), *dir(datetime)})


@dataclass(frozen=True)
class Template:
    """A parsed template, with the macros at its top level."""

    body: list[nodes.Node]
    macros: Mapping[str, Macro]


class Host(Protocol):
    """What the interpreter needs from the sandbox."""

    environment: SandboxedEnvironment
    context: Context
    globals: dict[str, Any]
    finalize: Callable[[Any, str], Any] | None
    running: Interpreter

    def load(self, name: str) -> Template | None: ...


class Return(Exception):
    """Ends the macro that is running, which then gives `value` in place of its text, as in dbt."""

    def __init__(self, value: object) -> None:
        self.value = value


class _BreakError(Exception):
    pass


class _ContinueError(Exception):
    pass


@dataclass(eq=False, repr=False)
class Macro:
    """A template's macro. It sees the values of the rendering that calls it."""

    name: str
    _node: nodes.Macro | nodes.CallBlock
    _scope: Scope
    _sandbox: Host

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._sandbox.running.run_macro(self._node, self._scope, args, kwargs)

    def __repr__(self) -> str:
        return str(Unknown(self.name))


class _Formatter(SandboxedFormatter):
    """Runs `str.format`, and refuses a field that is too wide."""

    size = 0

    def format_field(self, value: Any, format_spec: str) -> Any:
        widths = "".join(sign if sign.isdigit() else " " for sign in format_spec).split()
        self.size += sum(map(int, widths)) + limits.size_of(value)
        limits.require(self.size <= limits.MAX_SIZE)
        return str(value) if isinstance(value, Unknown) else format(value, format_spec)


class Interpreter:
    """One rendering of one template."""

    def __init__(self, sandbox: Host, values: Mapping[str, Any], budget: Budget, choices: Choices) -> None:
        self._sandbox, self._environment = sandbox, sandbox.environment
        self._values, self._budget, self._choices = values, budget, choices
        self._no_caller = self._missing("caller")
        self._depth = 0
        self._output_size = 0
        self._condition: nodes.Node | None = None
        # The line of the outermost template that is running. It stays put inside a macro or an include.
        self.line = 1
        self.gaps: dict[tuple[int, str], None] = {}

    def add_gap(self, reason: str) -> None:
        self.gaps[self.line, reason] = None

    def run(self, body: Iterable[nodes.Node], scope: Scope, out: Pieces) -> None:
        for node in body:
            self._budget.step()
            if not self._depth:
                self.line = node.lineno or self.line
            _STATEMENTS[type(node)](self, node, scope, out)

    def value(self, node: nodes.Node | None, scope: Scope) -> Any:
        self._budget.step()
        return None if node is None else _EXPRESSIONS[type(node)](self, node, scope)

    def _text(self, value: object) -> str:
        return str(self._budget.charge(value))

    def _is_true(self, node: nodes.Node, value: object) -> bool:
        return self._choices.decide(id(node), value) if isinstance(value, Unknown) else bool(value)

    def _holds(self, condition: nodes.Node, scope: Scope) -> bool:
        self._condition = condition
        return self._is_true(condition, self.value(condition, scope))

    def _captured(self, body: Iterable[nodes.Node], scope: Scope) -> str:
        out = Pieces()
        self.run(body, scope, out)
        return self._text("".join(out.pieces))

    def _nested(self, body: Iterable[nodes.Node], scope: Scope) -> str:
        """Run a macro or another file, and return its text."""
        if self._depth >= limits.MAX_DEPTH:
            raise RecursionError
        self._depth += 1
        try:
            return self._captured(body, scope)
        finally:
            self._depth -= 1

    def run_macro(
        self, node: nodes.Macro | nodes.CallBlock, outer: Scope, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        names = [argument.name for argument in node.args]
        defaults = dict(zip(reversed(names), reversed(node.defaults), strict=False))
        scope = outer.new_child(dict(zip(names, args, strict=False)))
        for name in names[len(args) :]:
            if name in kwargs:
                scope[name] = kwargs.pop(name)
            else:
                scope[name] = self.value(defaults[name], scope) if name in defaults else self._missing(name)
        caller = kwargs.pop("caller") if "caller" in kwargs else self._no_caller
        scope.maps[0] = {"caller": caller, "kwargs": kwargs, "varargs": args[len(names) :], **scope.maps[0]}
        try:
            return self._nested(node.body, scope)
        except Return as returned:
            return returned.value

    def _missing(self, name: str) -> Undefined:
        return self._environment.undefined(name=name)

    # Statements

    def _write(self, out: Pieces, text: str, *, is_verbatim: bool = False) -> None:
        self._output_size += len(text)
        if self._output_size > 4 * limits.MAX_SIZE:
            raise RefusedError(limits.TOO_LARGE)
        out.add(text, self.line, is_verbatim=is_verbatim)

    def _run_output(self, node: nodes.Output, scope: Scope, out: Pieces) -> None:
        for child in node.nodes:
            if not self._depth:
                self.line = child.lineno
            if isinstance(child, nodes.TemplateData):
                self._write(out, child.data, is_verbatim=not self._depth)
                continue
            value = self.value(child, scope)
            if self._sandbox.finalize:
                value = self._sandbox.finalize(value, "".join(piece[-80:] for piece in out.pieces[-3:]))
            self._write(out, self._text(value))

    def _run_if(self, node: nodes.If, scope: Scope, out: Pieces) -> None:
        for branch in (node, *node.elif_):
            if self._holds(branch.test, scope):
                self.run(branch.body, scope, out)
                return
        self.run(node.else_, scope, out)

    def _run_for(self, node: nodes.For, scope: Scope, out: Pieces) -> None:
        source = self.value(node.iter, scope)
        if isinstance(source, Unknown):
            self.add_gap(f"The template loops over {source}, which is not set, so one pass stands for all")
            source = [source.part("item")]
        items = list(islice(source, limits.MAX_ITEMS + 1))
        limits.require(len(items) <= limits.MAX_ITEMS)
        if test := node.test:
            scopes = ((item, self._assign(node.target, item, scope.new_child())) for item in items)
            items = [item for item, inner in scopes if self._is_true(test, self.value(test, inner))]
        for item, loop in LoopContext(items, self._environment.undefined):
            self._budget.step()
            try:
                self.run(node.body, self._assign(node.target, item, scope.new_child({"loop": loop})), out)
            except _ContinueError:
                continue
            except _BreakError:
                break
        if not items:
            self.run(node.else_, scope.new_child(), out)

    def _run_break(self, *_: object) -> None:
        raise _BreakError

    def _run_continue(self, *_: object) -> None:
        raise _ContinueError

    def _assign(self, target: nodes.Node, value: Any, scope: Scope) -> Scope:
        if isinstance(target, nodes.Name):
            scope[target.name] = value
        elif isinstance(target, nodes.Tuple):
            parts = map(value.part, range(len(target.items))) if isinstance(value, Unknown) else value
            for item, part in zip(target.items, parts, strict=True):
                self._assign(item, part, scope)
        elif isinstance(target, nodes.NSRef) and isinstance(scope.get(target.name), Namespace):
            scope[target.name][target.attr] = value
        else:
            raise RefusedError("it sets an attribute of something that is not a namespace")
        return scope

    def _run_assign(self, node: nodes.Assign, scope: Scope, _: Pieces) -> None:
        self._assign(node.target, self.value(node.node, scope), scope)

    def _filtered_block(self, node: nodes.AssignBlock | nodes.FilterBlock, scope: Scope) -> Any:
        text = self._captured(node.body, scope.new_child())
        # The innermost filter of a block has no operand, and takes the value that has no name.
        return self.value(node.filter, scope.new_child({"": text})) if node.filter else text

    def _run_assignblock(self, node: nodes.AssignBlock, scope: Scope, _: Pieces) -> None:
        self._assign(node.target, self._filtered_block(node, scope), scope)

    def _run_filterblock(self, node: nodes.FilterBlock, scope: Scope, out: Pieces) -> None:
        self._write(out, self._text(self._filtered_block(node, scope)))

    def _run_exprstmt(self, node: nodes.ExprStmt, scope: Scope, _: Pieces) -> None:
        self.value(node.node, scope)

    def _run_macro(self, node: nodes.Macro, scope: Scope, _: Pieces) -> None:
        scope[node.name] = Macro(node.name, node, scope, self._sandbox)

    def _run_callblock(self, node: nodes.CallBlock, scope: Scope, out: Pieces) -> None:
        caller = Macro("caller", node, scope, self._sandbox)
        self._write(out, self._text(self._value_call(node.call, scope, caller=caller)))

    def _run_with(self, node: nodes.With, scope: Scope, out: Pieces) -> None:
        inner = scope.new_child()
        for target, value in zip(node.targets, node.values, strict=True):
            self._assign(target, self.value(value, scope), inner)
        self.run(node.body, inner, out)

    def _run_scope(self, node: nodes.Scope | nodes.Block, scope: Scope, out: Pieces) -> None:
        self.run(node.body, scope.new_child(), out)

    _run_block = _run_scopedevalcontextmodifier = _run_scope

    def _loaded(
        self, node: nodes.Include | nodes.Import | nodes.FromImport, scope: Scope
    ) -> list[nodes.Node]:
        names = self.value(node.template, scope)
        for name in names if isinstance(names, list | tuple) else [names]:
            if template := self._sandbox.load(self._text(name)):
                return template.body
        if not getattr(node, "ignore_missing", False):
            self.add_gap("The template includes or imports a file that is not in the repository")
        return []

    def _run_include(self, node: nodes.Include, scope: Scope, out: Pieces) -> None:
        inner = scope.new_child() if node.with_context else Scope()
        self._write(out, self._nested(self._loaded(node, scope), inner))

    def _exports(self, node: nodes.Import | nodes.FromImport, scope: Scope) -> Mapping[str, Any]:
        inner = scope.new_child() if node.with_context else Scope()
        self._nested(self._loaded(node, scope), inner)
        return inner.maps[0]

    def _run_import(self, node: nodes.Import, scope: Scope, _: Pieces) -> None:
        exports = self._exports(node, scope)
        scope[node.target] = SimpleNamespace(**exports) if exports else Unknown(node.target)

    def _run_fromimport(self, node: nodes.FromImport, scope: Scope, _: Pieces) -> None:
        exports = self._exports(node, scope)
        for entry in node.names:
            name, alias = (entry, entry) if isinstance(entry, str) else entry
            scope[alias] = exports.get(name, Unknown(name, is_undefined=True))

    # Expressions

    def _value_const(self, node: nodes.Const, _: Scope) -> Any:
        return node.value

    def _value_name(self, node: nodes.Name, scope: Scope) -> Any:
        name = node.name
        for variables in scope.maps:
            if name in variables:
                return variables[name]
        value = self._values.get(name, _UNSET)
        if value is _UNSET:
            value = self._sandbox.globals.get(name, _UNSET)
        return Unknown(name, is_undefined=True) if value is _UNSET else value

    def _value_list(self, node: nodes.List | nodes.Tuple, scope: Scope) -> Any:
        return [self.value(item, scope) for item in node.items]

    def _value_tuple(self, node: nodes.Tuple, scope: Scope) -> Any:
        return self._budget.charge(tuple(self._value_list(node, scope)))

    def _value_dict(self, node: nodes.Dict, scope: Scope) -> Any:
        return {self.value(pair.key, scope): self.value(pair.value, scope) for pair in node.items}

    def _value_condexpr(self, node: nodes.CondExpr, scope: Scope) -> Any:
        chosen = node.expr1 if self._holds(node.test, scope) else node.expr2
        return self.value(chosen, scope) if chosen else self._missing("else")

    def _value_and(self, node: nodes.And, scope: Scope) -> Any:
        left = self.value(node.left, scope)
        return self.value(node.right, scope) if self._is_true(node, left) else left

    def _value_or(self, node: nodes.Or, scope: Scope) -> Any:
        left = self.value(node.left, scope)
        return left if self._is_true(node, left) else self.value(node.right, scope)

    def _value_not(self, node: nodes.Not, scope: Scope) -> Any:
        return not self._holds(node.node, scope)

    def _value_concat(self, node: nodes.Concat, scope: Scope) -> Any:
        return self._text("".join([self._text(self.value(part, scope)) for part in node.nodes]))

    def _arithmetic(self, node: nodes.BinExpr | nodes.UnaryExpr, scope: Scope) -> Any:
        sign = node.operator
        if isinstance(node, nodes.UnaryExpr):
            one = self.value(node.node, scope)
            return one.after(sign) if isinstance(one, Unknown) else self._environment.unop_table[sign](one)
        left, right = self.value(node.left, scope), self.value(node.right, scope)
        limits.check_operator(sign, left, right)
        if unknown := _first_unknown((left, right)):
            if sign == "+" and (isinstance(left, str) or isinstance(right, str)):
                return f"{left}{right}"
            if not (sign == "%" and isinstance(left, str)):
                return unknown.after(f"{left}{sign}{right}")
        return self._budget.charge(self._environment.binop_table[sign](left, right))

    def _value_compare(self, node: nodes.Compare, scope: Scope) -> Any:
        left = self.value(node.expr, scope)
        for operand in node.ops:
            right = self.value(operand.expr, scope)
            limits.size_of((left, None if type(right) is dict and "in" in operand.op else right))
            if not self._compare(id(operand), operand.op, left, right):
                return False
            left = right
        return True

    def _compare(self, site: int, sign: str, left: Any, right: Any) -> bool:
        if isinstance(right, PartlyKnown) and sign in ("in", "notin") and left not in right:
            return self._choices.decide(site, right.__missing__(left), "is defined[]") == (sign == "in")
        unknown = _first_unknown((left, right))
        if unknown is None:
            return bool(_COMPARISONS[sign](left, right))
        if sign in ("eq", "ne"):
            return self._choices.is_equal(site, unknown, right if unknown is left else left) == (sign == "eq")
        if sign in ("in", "notin") and isinstance(right, list | tuple):
            return any(self._choices.is_equal(site, left, item) for item in right) == (sign == "in")
        opposite = {"notin": "in", "gteq": "lt", "lteq": "gt"}.get(sign)
        return self._choices.decide(site, unknown, f"{left} {opposite or sign} {right}") != bool(opposite)

    def _value_slice(self, node: nodes.Slice, scope: Scope) -> Any:
        bounds = [self.value(bound, scope) for bound in (node.start, node.stop, node.step)]
        return _first_unknown(bounds) or slice(*bounds)

    def _value_getattr(self, node: nodes.Getattr, scope: Scope) -> Any:
        return self._environment.getattr(self.value(node.node, scope), node.attr)

    def _value_getitem(self, node: nodes.Getitem, scope: Scope) -> Any:
        owner, key = self.value(node.node, scope), self.value(node.arg, scope)
        limits.size_of(key)
        if isinstance(key, slice):
            return owner.after(str(key)) if isinstance(owner, Unknown) else self._budget.charge(owner[key])
        if isinstance(key, Unknown) and not isinstance(owner, Unknown):
            return key.after("lookup")
        return self._environment.getitem(owner, key)

    def _arguments(
        self, node: nodes.Call | nodes.Filter | nodes.Test, scope: Scope
    ) -> tuple[list[Any], dict[str, Any]]:
        args = [self.value(argument, scope) for argument in node.args]
        kwargs = {str(pair.key): self.value(pair.value, scope) for pair in node.kwargs}
        if node.dyn_args:
            args += self.value(node.dyn_args, scope)
        if node.dyn_kwargs:
            kwargs.update(self.value(node.dyn_kwargs, scope))
        return args, kwargs

    def _value_call(self, node: nodes.Call, scope: Scope, **more: Any) -> Any:
        # An undefined call that is only a condition hides no SQL, as both sides are followed.
        is_condition = node is self._condition
        function = self.value(node.node, scope)
        args, kwargs = self._arguments(node, scope)
        kwargs |= more
        if isinstance(function, Macro):
            return function(*args, **kwargs)
        self._budget.charge((args, kwargs))
        if isinstance(function, Undefined):
            function = Unknown(str(function._undefined_name), is_undefined=True)
        if isinstance(function, Unknown):
            owner, _, method = function.name.rpartition(".")
            if function.is_undefined and not is_condition and not (owner and method in _METHODS):
                self.add_gap(f"The template calls {str(function)[2:-1]}, which is not defined")
                function = Unknown(function.name, function.steps, is_gap=True)
            return function.after(f"{args}{kwargs}")
        if not self._environment.is_safe_callable(function):
            raise RefusedError("it reaches outside the sandbox")
        if isinstance(function, BuiltinMethodType):
            subject, name = function.__self__, function.__name__
            if name not in ("append", "get", "update", "items", "keys", "values"):
                limits.size_of(subject)
            if isinstance(subject, str) and name in ("format", "format_map"):
                fields = args[0] if name == "format_map" else kwargs
                return self._text(_Formatter(self._environment).vformat(subject, args, fields))
            if isinstance(subject, str) and (unknown := _first_unknown(args)):
                if name != "replace":
                    return unknown.after(name)
                args = [str(one) if isinstance(one, Unknown) else one for one in args]
            if isinstance(subject, str) and name == "join" and args:
                args = [[str(one) if isinstance(one, Unknown) else one for one in args[0]]]
            limits.check_call(name, subject, args, kwargs)
        result = function(*args, **kwargs)
        return result if type(result) is dict else self._budget.charge(result)

    def _value_filter(self, node: nodes.Filter, scope: Scope) -> Any:
        subject = self.value(node.node, scope) if node.node else scope[""]
        return self._filter(node.name, subject, *self._arguments(node, scope))

    def _filter(self, name: str, subject: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        self._budget.step()
        self._budget.charge((subject, args, kwargs))
        if isinstance(subject, Unknown):
            if name in ("default", "d") and args and args[0] and subject.is_undefined:
                return args[0]
            if name in ("default", "d") and subject.is_undefined:
                return subject
            return subject if name in ("string", "safe", "trim") else subject.after(f"{name}{args}{kwargs}")
        if name not in self._environment.filters:
            self.add_gap(f"The template uses the filter {name}, which is not defined")
            return Unknown(name, str(subject)[:200])
        if name == "map" and args:
            # Jinja's own `map` would call the other filter without our limits.
            return [self._filter(args[0], item, args[1:], kwargs) for item in subject]
        limits.check_call(name, subject, args, kwargs)
        context = self._sandbox.context
        return self._budget.charge(self._environment.call_filter(name, subject, args, kwargs, context))

    def _value_test(self, node: nodes.Test, scope: Scope) -> Any:
        subject = self.value(node.node, scope)
        args, kwargs = self._arguments(node, scope)
        if args:
            limits.size_of((subject, args))
        if isinstance(subject, Unknown):
            question = "defined" if node.name == "undefined" else node.name
            return self._choices.decide(id(node), subject, f"is {question}{args}") == (question == node.name)
        if node.name in ("odd", "even", "divisibleby") and isinstance(subject, str):
            raise TypeError
        return self._environment.call_test(node.name, subject, args, kwargs, self._sandbox.context)


class _Handlers(dict[type, Callable[..., Any]]):
    """The interpreter's method for each type of node, such as `_run_if` for an `If`."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __missing__(self, kind: type) -> Callable[..., Any]:
        name = kind.__name__.lower()
        arithmetic = Interpreter._arithmetic if issubclass(kind, nodes.BinExpr | nodes.UnaryExpr) else None
        if handler := getattr(Interpreter, self._prefix + name, arithmetic):
            return self.setdefault(kind, handler)
        raise RefusedError(f"it uses Jinja's {name}, which is not supported")


_STATEMENTS, _EXPRESSIONS = _Handlers("_run_"), _Handlers("_value_")


def _first_unknown(values: Iterable[object]) -> Unknown | None:
    return next((value for value in values if isinstance(value, Unknown)), None)
