"""What is known of a Python value without running the code.

Numbers, booleans and None stand for themselves, and a string is a `Text`.
"""

import ast
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from lineage_report.sql.embedded.text import Text

Value = object
Variables = dict[str, Value]

MAX_ITEMS = 2_000
# The value of a variable that has not been assigned, or of an argument that was not given.
MISSING = object()


@dataclass(frozen=True, slots=True)
class Unknown:
    # How the value shows in SQL, as `${name}`.
    name: str = "value"
    # The imports, attributes and calls that led to it, such as `psycopg2.connect().cursor()`.
    origin: str = ""
    # The DataFrames that it was made from.
    inputs: tuple["Modelled", ...] = ()
    # The SQL file that it may have been read from.
    file: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Choice:
    """A value that depends on a condition which is only known when the code runs."""

    condition: Hashable
    yes: Value
    no: Value
    size: int


class Container:
    """A list, tuple, set or dict. Its content is replaced and never changed, so a branch can be undone."""

    def __init__(self, content: tuple[Value, ...] | dict[Hashable, Value]) -> None:
        self.cell: Variables = {"content": content}


@dataclass(eq=False)
class Scope:
    module: "Module"
    parent: "Scope | None" = None
    variables: Variables = field(default_factory=dict)
    # The names that `global` or `nonlocal` declares.
    outer_names: set[str] = field(default_factory=set)
    # For a method: its class and its instance, which `super()` needs.
    owner: "tuple[Class, Value] | None" = None


@dataclass(eq=False)
class Module:
    # Identifies the file to whoever resolves imports.
    key: Hashable
    body: Sequence[ast.stmt]
    source: Sequence[str]


@dataclass(frozen=True)
class Import:
    """An imported name. Its module is read only when the name is used."""

    importer: Module
    level: int
    path: str


@dataclass(eq=False)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    defaults: Variables
    decorators: frozenset[str] = frozenset()
    owner: "Class | None" = None


@dataclass(eq=False)
class Class:
    name: str
    bases: list[Value]
    variables: Variables
    # The annotated names, which are the arguments of a dataclass.
    fields: list[str]


@dataclass(eq=False)
class Instance:
    of: Class
    variables: Variables = field(default_factory=dict)
    # True if no code in sight made it, so that other methods may have changed its attributes.
    is_assumed: bool = False


@dataclass(frozen=True, eq=False)
class Partial:
    """A function with some of its arguments, such as a method with its instance."""

    function: Value
    args: tuple[Value, ...]
    kwargs: Variables = field(default_factory=dict)


@dataclass
class Call:
    name: str
    args: list[Value]
    kwargs: Variables = field(default_factory=dict)
    # What the method was called on, or the module that holds the function.
    receiver: Value = MISSING

    def get(self, position: int | None, *keywords: str) -> Value:
        if position is not None and position < len(self.args):
            return self.args[position]
        return next((self.kwargs[keyword] for keyword in keywords if keyword in self.kwargs), MISSING)

    @property
    def origin(self) -> str:
        return self.receiver.origin if isinstance(self.receiver, Unknown) else ""

    @property
    def values(self) -> list[Value]:
        return [*self.args, *self.kwargs.values()]


class Modelled:
    """An object of a library whose behaviour we know, such as a DataFrame."""

    # Whether it holds rows, so that whatever is made from it has lineage.
    has_rows = False

    def attribute(self, name: str) -> Value:
        return Unknown(name, inputs=inputs_of([self]))

    def call(self, call: Call) -> Value:
        return Unknown(call.name, inputs=inputs_of([self, *call.values]))

    def item(self, key: Value) -> Value:
        return Unknown(inputs=inputs_of([self, key]))

    def operator(self, operator: ast.AST, operands: list[Value]) -> Value:
        return Unknown(inputs=inputs_of(operands))

    def change(self, name: str, value: Value) -> None:
        """Called when one of its items or attributes is assigned."""


def inputs_of(values: Iterable[Value]) -> tuple[Modelled, ...]:
    """Return the DataFrames that are in these values, or that they were made from."""
    found: dict[Modelled, None] = {}
    pending, seen = list(values)[::-1], set()
    while pending:
        value = pending.pop()
        if isinstance(value, Unknown):
            found.update(dict.fromkeys(value.inputs))
        elif isinstance(value, Modelled) and value.has_rows:
            found[value] = None
        elif isinstance(value, Choice):
            pending += value.no, value.yes
        elif isinstance(value, Container) and id(value) not in seen:
            seen.add(id(value))
            pending.append(value.cell["content"])
        elif isinstance(value, tuple | dict):
            pending += value.values() if isinstance(value, dict) else value
    return tuple(found)


def is_scalar(value: Value) -> bool:
    return value is None or isinstance(value, int | float)


def as_text(value: Value) -> Text:
    """Return what `str` would. None in a name stands for a setting that is filled in elsewhere."""
    if isinstance(value, Text):
        return value
    if isinstance(value, int | float):
        return Text.of(str(value))
    return Text.unknown(value.name if isinstance(value, Unknown) else "value")


def known(value: Value) -> str | None:
    """Return a string that has no unknown part. Return None for any other value."""
    return value.value if isinstance(value, Text) and value.is_known else None


def as_key(value: Value) -> Hashable:
    """Return a value as a dict's key, or MISSING if it is not known."""
    if is_scalar(value):
        return value
    return MISSING if (text := known(value)) is None else text


def from_key(key: Hashable) -> Value:
    return Text.of(key) if isinstance(key, str) else key
