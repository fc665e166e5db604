"""Follows Python's statements: assignments, branches, loops and definitions."""

import ast
from collections.abc import Sequence
from functools import partial

from lineage_report.sql.embedded.branches import alternatives, merged
from lineage_report.sql.embedded.names import Names
from lineage_report.sql.embedded.values import (
    MISSING,
    Choice,
    Class,
    Container,
    Function,
    Import,
    Module,
    Scope,
    Unknown,
    Value,
    Variables,
    inputs_of,
    is_scalar,
)


class Statements(Names):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        # The functions of this file, so that those which nothing calls can be followed too.
        self.functions: dict[ast.AST, Function] = {}

    def decorate(self, function: Function, decorator: ast.expr) -> Value:
        """Return what a decorator makes of a function. Most leave its lineage as it is."""
        return function

    def move_to(self, line: int | None) -> None:
        if line and self.scope.module is self.module:
            self.line = line

    def block(self, body: Sequence[ast.stmt]) -> None:
        for position, statement in enumerate(body):
            leaving = self.narrowed(self.flow["exit"])
            if isinstance(leaving, Choice) and alternatives(leaving).count(None) <= 1:
                rest = partial(self.block, body[position:])
                self.branch(leaving.condition, rest, rest)
                return
            if isinstance(leaving, Choice | Unknown):
                # Several paths lead here. Following the rest once for each would take exponential time.
                self.assign(self.flow, "earlier", self.result((statement, "earlier")))
                self.assign(self.flow, "result", MISSING)
                self.assign(self.flow, "exit", None)
            elif leaving:
                return
            self.for_each_side(partial(self._statement, statement))

    def result(self, key: tuple[ast.AST, str]) -> Value:
        return merged(key, self.flow.get("result", MISSING), self.flow.get("earlier", MISSING))

    def _statement(self, node: ast.stmt) -> None:
        self.step()
        self.move_to(node.lineno)
        if method := getattr(self, f"_run_{type(node).__name__.lower().removeprefix('async')}", None):
            method(node)

    def _run_expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def _run_assert(self, node: ast.Assert) -> None:
        self.evaluate(node.test)

    def _run_assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.bind(target, value)

    def _run_annassign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.bind(node.target, self.evaluate(node.value))

    def _run_augassign(self, node: ast.AugAssign) -> None:
        old = self.evaluate(node.target)
        new = self.combine(node.op, old, self.evaluate(node.value))
        if isinstance(old, Container):
            self.assign(old.cell, "content", self.content(new))
        else:
            # A counter's value depends on how often its loop turns.
            self.bind(node.target, Unknown() if is_scalar(new) else new)

    def _run_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self.bind(target, Unknown())

    def _run_return(self, node: ast.Return) -> None:
        self.assign(self.flow, "result", self.evaluate(node.value))
        self.assign(self.flow, "exit", "return")

    def _run_raise(self, node: ast.Raise) -> None:
        self.assign(self.flow, "exit", "raise")

    def _run_break(self, node: ast.Break) -> None:
        self.assign(self.flow, "exit", "break")

    def _run_continue(self, node: ast.Continue) -> None:
        self.assign(self.flow, "exit", "continue")

    def _run_global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.scope.outer_names.update(node.names)

    _run_nonlocal = _run_global

    def _run_if(self, node: ast.If) -> None:
        if (truth := self.truth(self.evaluate(node.test))) is not None:
            self.block(node.body if truth else node.orelse)
            return
        key, is_negated = self.condition(node.test)
        sides = [partial(self.block, node.body), partial(self.block, node.orelse)]
        self.branch(key, *(sides[::-1] if is_negated else sides))

    def _run_match(self, node: ast.Match) -> None:
        # A match is a chain of ifs. A pattern other than a constant or `_` may or may not fit.
        rest: list[ast.stmt] = []
        for case in reversed(node.cases):
            test: ast.expr = ast.Name(f"case on line {case.pattern.lineno}", ast.Load())
            if isinstance(case.pattern, ast.MatchValue) and not case.guard:
                test = ast.Compare(node.subject, [ast.Eq()], [case.pattern.value])
            is_default = isinstance(case.pattern, ast.MatchAs) and not (case.pattern.pattern or case.guard)
            rest = case.body if is_default else [ast.copy_location(ast.If(test, case.body, rest), node)]
        self.block(rest)

    def _run_for(self, node: ast.For | ast.AsyncFor) -> None:
        source = self.evaluate(node.iter)
        for item in self.items(source) or [Unknown(inputs=inputs_of([source]))]:
            self.bind(node.target, item)
            self.block(node.body)
            self._resume("continue")
        self._resume("break")
        self.block(node.orelse)

    def _run_while(self, node: ast.While) -> None:
        self.evaluate(node.test)
        self.block(node.body)
        self._resume("continue")
        self._resume("break")

    def _resume(self, reason: str) -> None:
        def without(leaving: Value) -> Value:
            if isinstance(leaving, Choice):
                return merged(leaving.condition, without(leaving.yes), without(leaving.no))
            return None if leaving == reason else leaving

        self.assign(self.flow, "exit", without(self.flow["exit"]))

    def _run_with(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            value = self.evaluate(item.context_expr)
            if item.optional_vars:
                self.bind(item.optional_vars, value)
        self.block(node.body)

    def _run_try(self, node: ast.Try) -> None:
        self.block([*node.body, *node.orelse])
        for handler in node.handlers:
            self.branch(handler, partial(self._handle, handler), lambda: None)
        if node.finalbody:
            leaving = self.flow["exit"]
            self.assign(self.flow, "exit", None)
            self.block(node.finalbody)
            self.assign(self.flow, "exit", leaving)

    _run_trystar = _run_try

    def _handle(self, handler: ast.ExceptHandler) -> None:
        self.assign(self.flow, "exit", None)
        self.block(handler.body)

    def _run_import(self, node: ast.Import) -> None:
        for alias in node.names:
            path = alias.name if alias.asname else alias.name.partition(".")[0]
            self.set_variable(alias.asname or path, Import(self.scope.module, 0, path))

    def _run_importfrom(self, node: ast.ImportFrom) -> None:
        module, package = self.scope.module, node.module or ""
        for alias in node.names:
            if alias.name == "*":
                self.star_imports.setdefault(module, []).append(Import(module, node.level, package))
            else:
                path = f"{package}.{alias.name}".lstrip(".")
                self.set_variable(alias.asname or alias.name, Import(module, node.level, path))

    def _evaluate_lambda(self, node: ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef) -> Function:
        arguments = node.args
        positional = [*arguments.posonlyargs, *arguments.args]
        pairs = [
            *zip(reversed(positional), reversed(arguments.defaults), strict=False),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        ]
        defaults: Variables = {argument.arg: self.evaluate(value) for argument, value in pairs if value}
        return Function(node, self.scope, defaults)

    def _run_functiondef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        function = self._evaluate_lambda(node)
        function.decorators = frozenset(map(last_name, node.decorator_list))
        if self.scope.module is self.module:
            self.functions[node] = function
        value: Value = function
        for decorator in node.decorator_list:
            if (decorated := self.decorate(function, decorator)) is not function:
                value = decorated
        self.set_variable(node.name, value)

    def _run_classdef(self, node: ast.ClassDef) -> None:
        fields = [last_name(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]
        outer, inner = self.scope, Scope(self.scope.module, self.scope)
        made = Class(node.name, self.spread(node.bases), inner.variables, fields)
        self.scope = inner
        try:
            self.block(node.body)
        finally:
            self.scope = outer
        for member in inner.variables.values():
            # A method does not see the class's attributes as variables.
            if isinstance(member, Function) and member.scope is inner:
                member.scope, member.owner = outer, made
        self.set_variable(node.name, made)


def last_name(node: ast.expr) -> str:
    """Return `table` for `table`, `dlt.table` and `dlt.table(name="x")`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
