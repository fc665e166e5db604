"""Limits on the work that a template may cause. Each is checked before the work is done."""

import re
import time
from collections.abc import ItemsView, Iterator, KeysView, Mapping, Sequence, ValuesView
from itertools import islice
from typing import Any

MAX_STEPS = 1_000_000
MAX_SECONDS = 5
MAX_DEPTH = 60
MAX_SIZE = 5_000_000
MAX_ITEMS = 100_000
MAX_BITS = 10_000
# The sum of the sizes of all the values that one template builds or passes on.
MAX_TOTAL_SIZE = 100_000_000

_CONTAINERS = (list, tuple, set, frozenset, KeysView, ValuesView, ItemsView)
_ITEM_SIZE = 16
# The functions and filters whose result grows with a number that they are given.
_PADDING = frozenset(
    {"center", "ljust", "rjust", "zfill", "expandtabs", "indent", "batch", "slice", "tojson", "to_bytes"}
)
_FORMAT_WIDTH = re.compile(r"%(?:\([^)]{0,99}\))?[-+ #0]*([\d*]*)\.?([\d*]*)")
TOO_LARGE = "it builds a value that is too large"


class RefusedError(Exception):
    """A template did something that is not allowed. The message completes "cannot be rendered: ..."."""


class Budget:
    """The steps, time and memory that are left to one template, for all of its renderings."""

    def __init__(self) -> None:
        self._steps = self._size = 0
        self._deadline = time.process_time() + MAX_SECONDS

    def step(self) -> None:
        self._steps += 1
        if not self._steps % 64:
            self.check()

    def check(self) -> None:
        if self._steps > MAX_STEPS or time.process_time() > self._deadline:
            raise RefusedError("it runs for too long")

    def charge(self, value: Any) -> Any:
        """Count a value's size, and return it. An iterator becomes a list, so that it can be measured."""
        if type(value) is str:
            size = len(value)
        else:
            if isinstance(value, Iterator):
                value = list(islice(value, MAX_ITEMS + 1))
                require(len(value) <= MAX_ITEMS)
            size = size_of(value)
        self._size += size
        if size > MAX_SIZE or self._size > MAX_TOTAL_SIZE:
            raise RefusedError(TOO_LARGE)
        return value


def require(is_small: bool) -> None:
    if not is_small:
        raise RefusedError(TOO_LARGE)


def size_of(value: object) -> int:
    """Return about how long the value is as text. A list that is held twice counts twice."""
    size, pending = 0, [value]
    while pending:
        one = pending.pop()
        if isinstance(one, (str, bytes)):
            size += len(one)
        elif isinstance(one, int):
            require(one.bit_length() <= MAX_BITS)
            size += one.bit_length() // 3
        elif isinstance(one, range):
            size += _ITEM_SIZE * len(one)
        elif isinstance(one, dict):
            size += _ITEM_SIZE * len(one)
            pending += [*one, *one.values()]
        elif isinstance(one, _CONTAINERS):
            size += _ITEM_SIZE * len(one)
            pending += one
        if size > MAX_SIZE:
            raise RefusedError(TOO_LARGE)
    return size


def check_operator(operator: str, left: Any, right: Any) -> None:
    size_of((left, right))
    if operator == "*":
        for count, repeated in ((left, right), (right, left)):
            if isinstance(count, int) and isinstance(repeated, Sequence):
                require(count * size_of(repeated) <= MAX_SIZE)
    elif operator == "**" and isinstance(left, int) and isinstance(right, int):
        require(left.bit_length() * right <= MAX_BITS)
    elif operator == "%" and isinstance(left, str | bytes):
        _check_percent(str(left), right)


def _check_percent(text: str, values: object) -> None:
    widths = [width for found in _FORMAT_WIDTH.findall(text) for width in found if width]
    require("*" not in widths and sum(map(int, widths)) + text.count("%(") * size_of(values) <= MAX_SIZE)


def check_call(name: str, subject: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    """Check a method or a filter whose result can be far larger than its input."""
    given = [*args, *kwargs.values()]
    if name in _PADDING:
        width = max([size_of(one) if isinstance(one, str) else one for one in given if _is_width(one)] or [0])
        repeats = name in ("indent", "expandtabs", "tojson") and size_of(subject)
        lines = subject.count("\n") + subject.count("\t") if isinstance(subject, str) else repeats
        require(width <= MAX_ITEMS and width * (lines + 1) <= MAX_SIZE)
    elif name == "replace" and isinstance(subject, str):
        count = subject.count(str(args[0])) if args else len(subject)
        require(count * size_of(given[1:] if args else given) <= 10 * MAX_SIZE)
    elif name in ("replace", "translate", "wordwrap"):
        require(size_of(subject) * size_of(given) <= 10 * MAX_SIZE)
    elif name == "join" and given and hasattr(subject, "__len__") and hasattr(given[0], "__len__"):
        require(len(subject) * len(given[0]) <= MAX_SIZE)
    elif name == "format":
        _check_percent(str(subject), given)
    elif name in ("round", "sum"):
        require(all(isinstance(one, str) or (isinstance(one, int) and abs(one) < 1000) for one in given[:1]))
        require(name == "round" or isinstance(kwargs.get("start", 0), int) or size_of(subject) <= MAX_ITEMS)


def _is_width(value: object) -> bool:
    return isinstance(value, int | str)
