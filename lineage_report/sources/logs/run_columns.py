"""A log's runs, one at a time and as columns."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

from lineage_report.sources.logs.records import in_columns

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# One run, with a value for each field of RunColumns. A plain tuple is five times quicker to make than a named
# one, and a log has millions of runs.
Run = tuple[int, float | None, float | None, str, str, bool, int]


class RunColumns(NamedTuple):
    """A block of runs. NaN stands for a number that is not logged."""

    lines: "NDArray[np.int64]"
    # In seconds since 1970.
    starts: "NDArray[np.float64]"
    seconds: "NDArray[np.float64]"
    origins: Sequence[str]
    texts: Sequence[str]
    failed: "NDArray[np.bool]"
    calls: "NDArray[np.int64]"

    def only(self, kept: Sequence[object]) -> "RunColumns":
        """Return the runs for which `kept` has a true value."""
        import numpy as np

        rows = np.fromiter(compress(range(len(kept)), kept), int)
        return RunColumns._make(
            each[rows] if isinstance(each, np.ndarray) else list(compress(each, kept)) for each in self
        )


@lru_cache(maxsize=4096)
def origin(database: str | None, schema: str | None, user: str | None, process: str, session: str) -> str:
    """Pack a run's database, schema, user, process and session into one string.

    `session` tells apart sessions that had the same process id.
    """
    # A user's name that cannot be decoded is left out, as the run is still of use without it.
    user = None if user and "\ufffd" in user else user
    return "\x1f".join(part or "" for part in (database, schema, user, process, session))


def numbers(values: Sequence[str | float | None]) -> "NDArray[np.float64]":
    """Return the values as an array. None becomes NaN, which DuckDB takes for NULL."""
    import numpy as np

    return np.fromiter(values, float, len(values))


def run_columns(fields: Sequence[Sequence[Any]]) -> RunColumns:
    """Return runs from a sequence of values for each field."""
    import numpy as np

    lines, starts, seconds, origins, texts, failed, calls = fields
    return RunColumns(
        np.array(lines, int),
        numbers(starts),
        numbers(seconds),
        origins,
        texts,
        np.array(failed, bool),
        np.array(calls, int),
    )


def in_blocks(runs: Iterator[Run]) -> Iterator[RunColumns]:
    return map(run_columns, in_columns(runs, text=RunColumns._fields.index("texts")))
