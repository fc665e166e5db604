"""Lets a second read of nearly the same sources use the results of the first, as `diff --base` does.

Outside `reusing_results`, nothing is kept.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_results: ContextVar[dict[str, dict[Any, Any]] | None] = ContextVar("results", default=None)


@contextmanager
def reusing_results() -> Iterator[None]:
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def kept_results(kind: str) -> dict[Any, Any] | None:
    """Return the results of one kind of work, for the caller to read and add to. None if none are kept."""
    results = _results.get()
    return None if results is None else results.setdefault(kind, {})


def once(kind: str, key: Hashable, compute: Callable[[], T]) -> T:
    """Return what `compute` gave for this key before, or else call it. The result must not be changed."""
    kept: dict[Hashable, T] | None = kept_results(kind)
    if kept is None:
        return compute()
    if key not in kept:
        kept[key] = compute()
    return kept[key]


def reused(function: Callable[P, T]) -> Callable[P, T]:
    """Apply `once` to a function whose result depends only on its arguments, which must be hashable."""
    kind = f"{function.__module__}.{function.__qualname__}"

    @wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        if _results.get() is None:
            return function(*arguments, **named)
        return once(kind, (*arguments, *named.items()), lambda: function(*arguments, **named))

    return call
