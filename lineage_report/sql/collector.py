"""Keeps Python's garbage collector from walking the same syntax trees again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 500_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    before = gc.get_threshold()
    if not 0 < before[0] < _ALLOCATIONS:
        yield
        return
    gc.set_threshold(_ALLOCATIONS, *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)
