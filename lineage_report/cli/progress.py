"""Shows the library's current step on stderr, but only when the work is long enough to wonder about."""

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
        self.step = record.getMessage()


@contextmanager
def showing_progress() -> Iterator[None]:
    logger = logging.getLogger("lineage_report")
    current = _CurrentStep()
    done = threading.Event()
    painter = threading.Thread(target=_paint, args=(current, done), daemon=True)
    logger.setLevel(logging.INFO)
    logger.addHandler(current)
    painter.start()
    try:
        yield
    finally:
        done.set()
        painter.join()
        logger.removeHandler(current)


def _paint(current: _CurrentStep, done: threading.Event) -> None:
    """A terminal gets one line that counts the seconds. A log file gets each step once."""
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
