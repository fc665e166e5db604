"""Makes Python's garbage collector run less often, so that it does not keep scanning large syntax trees."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_ALLOCATIONS = 500_000
_YOUNG_OBJECTS = 10_000
# After how much of a long script the collector's middle generation is scanned, and at the least its oldest.
_MIDDLE_CHARACTERS, _OLD_CHARACTERS = 2**17, 2**20

_P = ParamSpec("_P")
_T = TypeVar("_T")


def with_infrequent_gc() -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
    """Return a decorator that makes garbage collection rare while the decorated function runs.

    It is not a context manager, because leaving one would start a collection while the syntax trees are still
    in use.
    """

    def decorate(work: Callable[_P, _T]) -> Callable[_P, _T]:
        @wraps(work)
        def run(*args: _P.args, **kwargs: _P.kwargs) -> _T:
            young, middle, old = gc.get_threshold()
            if not 0 < young < _ALLOCATIONS:
                return work(*args, **kwargs)
            # A collection that is due only starts when a container is allocated. A loop of calls may allocate
            # none, and would pile up the trees of hundreds of calls, which are then slower to free.
            set()  # noqa: B018
            gc.set_threshold(_ALLOCATIONS, middle, old)
            try:
                return work(*args, **kwargs)
            finally:
                gc.set_threshold(young, middle, old)

        return run

    return decorate


def free_trees(start: int, end: int) -> None:
    """Free the syntax trees of the text between two offsets in a long script, which has been analyzed.

    Trees hold cycles, so only the collector can free them. It scans older objects less often, so that the
    time stays in proportion to the script: all of them at most twice while the offset doubles.
    """
    if gc.isenabled():
        intervals = _MIDDLE_CHARACTERS, max(_OLD_CHARACTERS, 2 ** end.bit_length() // 4)
        gc.collect(sum(start // interval < end // interval for interval in intervals))


def free_young_trees() -> None:
    """Free the syntax trees of a file that is done. That is quickest while they are in the CPU's cache."""
    if gc.isenabled() and gc.get_count()[0] > _YOUNG_OBJECTS:
        gc.collect(0)
