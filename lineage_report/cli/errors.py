"""Turns an error or an interrupt into a short message and an exit status."""

import errno
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import typer

from lineage_report.errors import LineageError, UsageError
from lineage_report.report.formats import printable

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_MAKE_ROOM = "Make room for the output and in the temporary folder, or set TMPDIR to a folder that has some."


@contextmanager
def reporting_errors() -> Iterator[None]:
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        _interrupt_queries()
        raise KeyboardInterrupt

    # A scheduler stops a job with SIGTERM, which would otherwise leave its files and workers behind.
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        yield
    except BaseException as error:
        # DuckDB and the drivers turn an interrupt into errors of their own.
        if received:
            sys.exit(128 + received[0])
        if (message := _explain(error)) is None:
            raise
        typer.echo("\n".join(map(printable, f"Error: {message}".split("\n"))), err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _interrupt_queries() -> None:
    """Interrupt the running DuckDB query of every open store.

    DuckDB's threads keep running after a KeyboardInterrupt, and the cleanup would wait for them.
    """
    if store := getattr(sys.modules.get("lineage_report.store"), "Store", None):
        for each in gc.get_objects():
            if type(each) is store:
                # The store's connection may be closed, or not yet open.
                with suppress(Exception):
                    each.db.interrupt()


def _explain(error: BaseException) -> str | None:
    """Return the message to print for an error. None for a normal exit, or a bug that needs its traceback."""
    if not isinstance(error, Exception):
        return None
    own = f"{error} " if isinstance(error, LineageError) else ""
    # An error about the input may really come from a lack of memory or disk space.
    for cause in _causes(error):
        if isinstance(cause, MemoryError) or _is_duckdb_error(cause, "Out of Memory", "Allocation failure"):
            return (
                f"{own}The run is out of memory. Give it more, or read less with fewer --days or sources. "
                "It also needs room in the temporary folder."
            )
        for number in _DISK_FULL:
            words = os.strerror(number)
            if (isinstance(cause, OSError) and cause.errno == number) or _is_duckdb_error(cause, words):
                return own + ("" if words in own else f"A write failed: {words}. ") + _MAKE_ROOM
    if own:
        return str(error)
    if isinstance(error, RecursionError):
        return "An input is nested too deeply to read. Check the config file and the sources."
    if isinstance(error, UnicodeEncodeError) and error.encoding == "utf-8":
        return "A file's name or text is not valid Unicode. Rename it, or save it in UTF-8."
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}. Fix that and run the command again."
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__


def _is_duckdb_error(error: BaseException, *phrases: str) -> bool:
    """True if `error` comes from DuckDB and its first line contains one of the phrases.

    Later lines are ignored, since they may quote the user's data.
    """
    duckdb = sys.modules.get("duckdb")
    first_line = str(error).partition("\n")[0]
    return bool(
        duckdb and isinstance(error, duckdb.Error) and any(phrase in first_line for phrase in phrases)
    )
