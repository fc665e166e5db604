"""Shows the library's current step on stderr, once a command has run for a second.

A message that is logged with `extra={"must_be_seen": True}` is printed at once, on a line that stays.
"""

import logging
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.2


class _CurrentStep(logging.Handler):
    step = "Starting"

    def emit(self, record: logging.LogRecord) -> None:
        if getattr(record, "must_be_seen", False):
            # On a terminal, it takes the place of the line that shows the current step.
            blank = f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r" if sys.stderr.isatty() else ""
            sys.stderr.write(f"{blank}{record.getMessage()}\n")
            sys.stderr.flush()
        else:
            self.step = record.getMessage()


@contextmanager
def showing_progress() -> Iterator[None]:
    logger = logging.getLogger("lineage_report")
    current = _CurrentStep()
    done = threading.Event()
    thread = threading.Thread(target=_show, args=(current, done), daemon=True)
    logger.setLevel(logging.INFO)
    logger.addHandler(current)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        logger.removeHandler(current)


def _show(current: _CurrentStep, done: threading.Event) -> None:
    """Print the current step to stderr until `done` is set.

    On a terminal, one line is updated with the elapsed seconds. Otherwise each step is printed once.
    """
    started = time.monotonic()
    shown = ""
    done.wait(_QUIET_SECONDS)
    while not done.is_set():
        if sys.stderr.isatty():
            line = f"{time.monotonic() - started:4.0f} s  {current.step}"
            line = line[: shutil.get_terminal_size().columns - 1]
            sys.stderr.write(f"\r{line:<{len(shown)}}")
            shown = line
        elif shown != current.step:
            shown = current.step
            sys.stderr.write(f"{shown}...\n")
        sys.stderr.flush()
        done.wait(_TICK_SECONDS)
    if shown and sys.stderr.isatty():
        sys.stderr.write(f"\r{' ' * len(shown)}\r")
