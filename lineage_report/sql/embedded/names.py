"""Looks up and assigns Python's variables, attributes and imported names."""

import ast
from dataclasses import replace

from lineage_report.sql.embedded.expressions import Expressions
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
    as_key,
    inputs_of,
    is_scalar,
)

# Only the end of a long chain of calls matters, besides the library that it starts from.
_MAX_ORIGIN = 300


def extended(origin: str, more: str) -> str:
    origin = f"{origin}{more}".lstrip(".")
    return origin if len(origin) <= _MAX_ORIGIN else origin[:150] + origin[-150:]


def ancestry(of: Class) -> list[Value]:
    """Return the class and all its bases, nearest first."""
    found: list[Value] = [of]
    for each in found:
        found += [base for base in each.bases if base not in found] if isinstance(each, Class) else []
    return found


class Names(Expressions):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        # For each module, what it imports with `*`.
        self.star_imports: dict[Module, list[Import]] = {}

    def module_scope(self, imported: Import) -> Scope | None:
        """Return the variables of a module of the repository, or None if it is not one."""
        raise NotImplementedError

    def invoke(self, function: Value, call: Call) -> Value:
        raise NotImplementedError

    def exports(self, library: str, name: str) -> bool:
        """Return whether `from library import *` is known to define the name."""
        return False

    def lookup(self, name: str) -> Value:
        value = self.variable(name)
        if value is MISSING:
            value = self._from_star_imports(self.scope.module, name, set())
        return Unknown(name, name) if value is MISSING else self._loaded(value)

    def _from_star_imports(self, module: Module, name: str, seen: set[Module]) -> Value:
        seen.add(module)
        for imported in reversed(self.star_imports.get(module, [])):
            if self.exports(imported.path, name):
                return Unknown(name, f"{imported.path}.{name}")
            if (scope := self.module_scope(imported)) and scope.module not in seen:
                if (value := scope.variables.get(name, MISSING)) is MISSING:
                    value = self._from_star_imports(scope.module, name, seen)
                if value is not MISSING:
                    return value
        return MISSING

    def _loaded(self, value: Value) -> Value:
        value = self.decided(value)
        if not isinstance(value, Import):
            return value
        self.step()
        package, _, name = value.path.rpartition(".")
        if (package or value.level) and (scope := self.module_scope(replace(value, path=package))):
            if (found := scope.variables.get(name, MISSING)) is MISSING:
                found = self._from_star_imports(scope.module, name, set())
            if found is not MISSING and not (isinstance(found, Import) and found.path == value.path):
                return self._loaded(found)
        return value if self.is_in_repository(value) else Unknown(name, value.path)

    def is_in_repository(self, imported: Import) -> bool:
        """Return whether the name is a module or a package of the repository."""
        return False

    def attribute(self, value: Value, name: str) -> Value:
        if isinstance(value, Import):
            return self._loaded(replace(value, path=f"{value.path}.{name}"))
        if isinstance(value, Modelled):
            return value.attribute(name)
        if isinstance(value, Instance):
            if (own := value.variables.get(name, MISSING)) is not MISSING:
                own = self._loaded(own)
                return Unknown(name, name) if value.is_assumed and is_scalar(own) else own
            return self.inherited(ancestry(value.of), value, name)
        if isinstance(value, Class):
            return self.inherited(ancestry(value), value, name)
        if isinstance(value, Unknown):
            return replace(value, name=name, origin=extended(value.origin, f".{name}"))
        # A member of an Enum is taken for its value.
        return value if name == "value" else Unknown(name, name)

    def inherited(self, classes: list[Value], receiver: Instance | Class, name: str) -> Value:
        for each in classes:
            if isinstance(each, Class) and (found := each.variables.get(name, MISSING)) is not MISSING:
                found = self._loaded(found)
                if not isinstance(found, Function) or "staticmethod" in found.decorators:
                    is_open = isinstance(receiver, Instance) and receiver.is_assumed and is_scalar(found)
                    return Unknown(name, name) if is_open else found
                if "classmethod" in found.decorators:
                    return Partial(found, (receiver.of if isinstance(receiver, Instance) else receiver,))
                if isinstance(receiver, Class):
                    return found
                if found.decorators & {"property", "cached_property"}:
                    return self.invoke(found, Call(name, [receiver]))
                return Partial(found, (receiver,))
        library = next((each.origin for each in classes if isinstance(each, Unknown)), "")
        return Unknown(name, extended(library, f".{name}"))

    def set_variable(self, name: str, value: Value) -> None:
        scope = self.scope
        while scope.parent and name in self.scope.outer_names:
            scope = scope.parent
            if name in scope.variables:
                break
        self.assign(scope.variables, name, value)

    def bind(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.set_variable(target.id, _named(value, target.id))
        elif isinstance(target, ast.Tuple | ast.List):
            items = self.items(value)
            if items is None or len(items) != len(target.elts):
                items = [Unknown(inputs=inputs_of([value]))] * len(target.elts)
            for part, item in zip(target.elts, items, strict=True):
                self.bind(part, item)
        elif isinstance(target, ast.Starred):
            self.bind(target.value, Unknown(inputs=inputs_of([value])))
        elif isinstance(target, ast.Attribute | ast.Subscript):
            self._change(target, value)

    def _change(self, target: ast.Attribute | ast.Subscript, value: Value) -> None:
        inner = target.value
        # `df.loc[rows] = 0` changes `df`.
        is_indexer = isinstance(inner, ast.Attribute) and inner.attr in ("loc", "iloc", "at", "iat")
        owner = self.evaluate(inner.value if isinstance(inner, ast.Attribute) and is_indexer else inner)
        if isinstance(owner, Modelled):
            owner.change(target.attr if isinstance(target, ast.Attribute) else "", value)
        elif isinstance(target, ast.Attribute) and isinstance(owner, Instance | Class):
            self.assign(owner.variables, target.attr, _named(value, target.attr))
        elif isinstance(target, ast.Subscript) and isinstance(owner, Container):
            content, key = self.content(owner), as_key(self.evaluate(target.slice))
            if isinstance(content, dict) and key is not MISSING:
                self.assign(owner.cell, "content", content | {key: value})
            else:
                self.assign(owner.cell, "content", Unknown(inputs=inputs_of([owner, value])))


def _named(value: Value, name: str) -> Value:
    """An unknown value shows in SQL under the name of the variable that holds it."""
    return replace(value, name=name) if isinstance(value, Unknown) else value
