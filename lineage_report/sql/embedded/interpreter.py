"""Follows a Python module from its first statement to its last, and into the functions that it calls."""

import ast
import logging
import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from lineage_report.sql.embedded import builtins
from lineage_report.sql.embedded.branches import MAX_STEPS
from lineage_report.sql.embedded.names import ancestry, extended
from lineage_report.sql.embedded.statements import Statements, last_name
from lineage_report.sql.embedded.text import LimitError, Text
from lineage_report.sql.embedded.values import (
    MISSING,
    Call,
    Class,
    Container,
    Function,
    Import,
    Instance,
    Modelled,
    Module,
    Partial,
    Scope,
    Unknown,
    Value,
    Variables,
    inputs_of,
)

MAX_CALL_DEPTH = 16
_log = logging.getLogger(__name__)


def parse(source: str) -> list[ast.stmt]:
    """Return the statements of Python source, or raise SyntaxError."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source).body
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError from error


class Interpreter(Statements):
    """A subclass says what the calls of libraries do, in `external`."""

    # The names of the calls that may run SQL. One that is never reached is reported as a gap.
    sinks: frozenset[str] = frozenset()

    def __init__(self, module: Module) -> None:
        super().__init__(module)
        # The module's key and the line of each function that was followed from a call.
        self.called: set[Hashable] = set()
        self._reached: set[ast.Call] = set()
        self._stack: list[Function] = []
        self._modules: dict[Module, Scope] = {module: self.scope}

    def external(self, call: Call) -> Value:
        """Return the result of a library's function or method, or MISSING if it is not known."""
        raise NotImplementedError

    def find_module(self, imported: Import) -> Module | None:
        return None

    def finish(self) -> None:
        """Called after the module's own statements."""

    def run(self) -> None:
        for statement in self.module.body:
            self.guarded(partial(self.block, [statement]))
        self.finish()
        nodes = [node for statement in self.module.body for node in ast.walk(statement)]
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        self._run_uncalled({last_name(node) for node in calls})
        for node in calls if self.steps <= MAX_STEPS else ():
            if node not in self._reached and node.args and last_name(node) in self.sinks:
                self.gap("No path through the code was found to this call, which may run SQL", node.lineno)

    def guarded(self, action: Callable[[], object]) -> None:
        """Do the action. If it cannot be followed, record a gap and go on with the file."""
        if self.steps > MAX_STEPS:
            return
        self.flow = {"exit": None}
        try:
            self.for_each_side(action)
        except LimitError as error:
            self.gap(str(error))
        except RecursionError:
            self.gap("The code is nested too deeply to follow")
        # Such as a method of a string that is given arguments which Python itself would refuse.
        except Exception as error:
            _log.debug("Line %d could not be followed", self.line, exc_info=True)
            self.gap(f"The code could not be followed ({type(error).__name__})")

    def _run_uncalled(self, named_in_calls: set[str]) -> None:
        """Follow the functions that nothing has called. Callers go first, as they know the arguments."""
        done: set[ast.AST] = set()
        while waiting := [each for node, each in self.functions.items() if node not in done]:
            for function in sorted(waiting, key=lambda each: _name(each) in named_in_calls):
                done.add(function.node)
                if (key := _key(function)) not in self.called:
                    start = len(self.findings)
                    self.guarded(partial(self._run_alone, function))
                    self.finish()
                    self.called.discard(key)
                    for finding in self.findings[start:]:
                        finding.entry = key

    def _run_alone(self, function: Function) -> None:
        arguments: list[Value] = []
        if function.owner and "staticmethod" not in function.decorators:
            arguments = [instance := Instance(function.owner, is_assumed=True)]
            start = self.attribute(instance, "__init__")
            initializer = start.function if isinstance(start, Partial) else None
            if isinstance(initializer, Function) and initializer is not function:
                self._follow(initializer, Call("__init__", [instance]), is_assumed=True)
        self._follow(function, Call(_name(function), arguments), is_assumed=True)

    def module_scope(self, imported: Import) -> Scope | None:
        if (module := self.find_module(imported)) is None:
            return None
        if module not in self._modules:
            scope = self._modules[module] = Scope(module, variables={"__name__": Text.of(imported.path)})
            # The module's variables and DataFrames must outlast the branch that first used them.
            mark, start, assumed, self._assumed = len(self._journal), len(self.findings), self._assumed, {}
            try:
                with self._inside(scope):
                    self.block(module.body)
            finally:
                self._assumed = assumed
            del self._journal[mark:]
            # What the module itself runs is reported for its own file.
            self.imported += [finding for finding in self.findings[start:] if finding.is_definition]
            del self.findings[start:]
        return self._modules[module]

    @contextmanager
    def _inside(self, scope: Scope) -> Iterator[None]:
        outer = self.scope, self.flow, self.line
        self.scope, self.flow = scope, {"exit": None}
        try:
            yield
        finally:
            self.scope, self.flow, self.line = outer

    def arguments(self, node: ast.Call) -> Call:
        call = Call(last_name(node), self.spread(node.args))
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            if keyword.arg:
                call.kwargs[keyword.arg] = value
            elif isinstance(self.content(value), dict):
                call.kwargs |= {str(key): each for key, each in self.entries(value).items()}
            else:
                call.kwargs["**"] = value
        return call

    def _evaluate_call(self, node: ast.Call) -> Value:
        # A long chain of methods is a deep tree, so it is walked in a loop.
        chain = [node]
        while isinstance(method := chain[-1].func, ast.Attribute) and isinstance(method.value, ast.Call):
            chain.append(method.value)
        value = self.evaluate(method.value if isinstance(method, ast.Attribute) else method)
        for link in reversed(chain):
            self._reached.add(link)
            call = self.arguments(link)
            self.move_to(link.func.end_lineno)
            value = (
                self.method(value, call) if isinstance(link.func, ast.Attribute) else self.invoke(value, call)
            )
        return value

    def method(self, receiver: Value, call: Call) -> Value:
        if isinstance(receiver, Text):
            return builtins.string_method(self, receiver, call)
        if isinstance(receiver, Container):
            return builtins.container_method(self, receiver, call)
        if isinstance(receiver, Modelled):
            return receiver.call(call)
        if isinstance(receiver, Unknown):
            return self._unknown_call(replace(call, receiver=receiver))
        if isinstance(receiver, Partial) and receiver.function is super:
            owner, instance = receiver.args
            if isinstance(owner, Class) and isinstance(instance, Instance):
                return self.invoke(self.inherited(ancestry(owner)[1:], instance, call.name), call)
        if isinstance(receiver, Function) and call.name in ("override", "partial"):
            # These are methods of an Airflow task.
            return Partial(receiver, (), call.kwargs if call.name == "partial" else {})
        # A method of None raises an exception, so this path leads nowhere.
        return None if receiver is None else self.invoke(self.attribute(receiver, call.name), call)

    def invoke(self, function: Value, call: Call) -> Value:
        self.step()
        if isinstance(function, Partial):
            whole = Call(call.name, [*function.args, *call.args], function.kwargs | call.kwargs)
            return self.invoke(function.function, whole)
        if isinstance(function, Function):
            return self._follow(function, call)
        if isinstance(function, Class):
            return self.instantiate(function, call)
        if isinstance(function, Modelled):
            return function.call(replace(call, name="__call__"))
        like = function if isinstance(function, Unknown) else Unknown()
        if like.origin == "super" and self.scope.owner:
            return Partial(super, self.scope.owner)
        package, _, name = like.origin.removesuffix(".__init__").rpartition(".")
        receiver = replace(like, name=package.rpartition(".")[2], origin=package)
        return self._unknown_call(Call(name or call.name, call.args, call.kwargs, receiver))

    def _unknown_call(self, call: Call) -> Value:
        path, first = extended(call.origin, f".{call.name}"), call.get(0)
        if path in ("functools.reduce", "map") and (items := self.items(call.get(1))):
            if path == "map":
                return self.sequence([self.invoke(first, Call("map", [item])) for item in items])
            result, *rest = [*call.args[2:], *items]
            for item in rest:
                result = self.invoke(first, Call("reduce", [result, item]))
            return result
        if (result := builtins.function(self, path, call)) is not MISSING:
            return result
        if (result := self.external(call)) is not MISSING:
            return result
        values = [call.receiver, *call.values]
        files = [each.file for each in values if isinstance(each, Unknown) and each.file]
        texts = [each.value for each in values if isinstance(each, Text)]
        files += [text for text in texts if text.endswith((".sql", ".hql"))]
        # A URL's scheme tells which database a connection is for.
        scheme = next((text.partition("://")[0] for text in texts if "://" in text[:40]), "")
        return Unknown(call.name, extended(path, f"({scheme})"), inputs_of(values), files[0] if files else "")

    def instantiate(self, of: Class, call: Call) -> Value:
        instance, classes = Instance(of), ancestry(of)
        start = self.attribute(instance, "__init__")
        fields = [name for each in reversed(classes) if isinstance(each, Class) for name in each.fields]
        if not isinstance(start, Partial):
            instance.variables |= dict(zip(fields, call.args, strict=False)) | call.kwargs
        self.invoke(start, call)
        if isinstance(after := self.attribute(instance, "__post_init__"), Partial):
            self.invoke(after, Call("__post_init__", []))
        return instance

    def _follow(self, function: Function, call: Call, is_assumed: bool = False) -> Value:
        if function in self._stack:
            return Unknown(call.name, inputs=inputs_of(call.values))
        if len(self._stack) >= MAX_CALL_DEPTH:
            self.gap(f"The calls are nested deeper than the limit of {MAX_CALL_DEPTH} levels")
            return Unknown(call.name, inputs=inputs_of(call.values))
        self.called.add(_key(function))
        scope = Scope(function.scope.module, function.scope, _parameters(function, call, is_assumed))
        if function.owner and call.args:
            scope.owner = function.owner, call.args[0]
        self._stack.append(function)
        try:
            with self._inside(scope):
                if isinstance(function.node, ast.Lambda):
                    return self.evaluate(function.node.body)
                self.block(function.node.body)
                result = self.result((function.node, "result"))
        finally:
            self._stack.pop()
        return Unknown(call.name, call.name) if result is MISSING else self.decided(result)

    def _evaluate_yield(self, node: ast.Yield) -> Value:
        # A context manager gives its one value to `with`. What other generators give is unknown.
        value = self.evaluate(node.value)
        if self._stack and "contextmanager" in self._stack[-1].decorators:
            self.assign(self.flow, "result", value)
        return Unknown()


def _name(function: Function) -> str:
    return getattr(function.node, "name", "lambda")


def _key(function: Function) -> Hashable:
    return function.scope.module.key, function.node.lineno, _name(function)


def _parameters(function: Function, call: Call, is_assumed: bool) -> Variables:
    """Match a call's arguments to the parameters. An assumed call may override any default."""
    arguments = function.node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    given = dict(zip((each.arg for each in positional), call.args, strict=False)) | call.kwargs
    variables: Variables = {}
    for parameter in [*positional, *arguments.kwonlyargs]:
        name = parameter.arg
        value = given.pop(name, MISSING)
        if value is MISSING:
            value = function.defaults.get(name, MISSING)
            if is_assumed or "**" in call.kwargs:
                value = replace(value, is_default=True) if isinstance(value, Text) else MISSING
        if value is MISSING:
            value = Unknown(name, ast.unparse(parameter.annotation) if parameter.annotation else name)
        variables[name] = value
    if rest := arguments.vararg:
        variables[rest.arg] = (
            Unknown(rest.arg) if is_assumed else Container(tuple(call.args[len(positional) :]))
        )
    if rest := arguments.kwarg:
        is_open = is_assumed or "**" in given
        variables[rest.arg] = Unknown(rest.arg) if is_open else Container(dict(given.items()))
    return variables
