"""Sets up a scheduled run: turns off prompts, writes a log file, and hides secrets in the log and errors."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from lineage_report import __version__
from lineage_report.config import config_secrets, find_config
from lineage_report.errors import LineageError
from lineage_report.report.formats import printable
from lineage_report.scrub import scrub

_LOG_BYTES = 1_000_000
_OLD_LOGS = 5
_SECRET_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


class RedactingFormatter(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def __init__(self) -> None:
        super().__init__("%(asctime)s [%(process)d] %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%SZ")
        self.secrets = {os.environ.get(name, ""): f"${{{name}}}" for name in _SECRET_VARIABLES}

    def hide(self, text: str) -> str:
        return scrub(text, self.secrets, keep_users=True)

    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(printable, self.hide(super().format(record)).split("\n")))


class _LogFile(RotatingFileHandler):
    """A log that remembers a failed write. `logging` would print a traceback for each record instead."""

    failure: OSError | None = None

    def handleError(self, record: logging.LogRecord) -> None:
        if isinstance(error := sys.exception(), OSError):
            self.failure = error
        else:
            super().handleError(record)

    def close(self) -> None:
        # Closing writes what is still in the buffer, and so fails again.
        with suppress(OSError):
            super().close()


@contextmanager
def unattended(config: Path | None) -> Iterator[None]:
    if os.isatty(0):
        # With no terminal on standard input, neither this process nor a child prompts for a password.
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
    config = find_config(config)
    formatter = RedactingFormatter()
    file = _open_log((config.parent if config and config.is_file() else Path()) / "log")
    handler = file or logging.NullHandler()
    handler.setFormatter(formatter)
    log = logging.getLogger("lineage_report")
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    log.info("Started lineage-report %s", __version__)
    try:
        formatter.secrets |= config_secrets(config)
        _check_log(file, "Nothing was published.")
        yield
        _check_log(file, "The report was published.")
    except LineageError as error:
        log.error("%s", error)
        raise type(error)(formatter.hide(str(error))) from None
    except Exception as error:
        log.exception("Failed")
        raise LineageError(formatter.hide(f"{type(error).__name__}: {error}. The log has more.")) from None
    except KeyboardInterrupt:
        log.error("Stopped by a signal")
        raise
    finally:
        log.removeHandler(handler)
        handler.close()


def _open_log(folder: Path) -> _LogFile | None:
    """Open the log. A run may do without one, as its config may be in a read-only folder such as /etc."""
    try:
        folder.mkdir(exist_ok=True)
        return _LogFile(
            folder / "lineage-report.log", maxBytes=_LOG_BYTES, backupCount=_OLD_LOGS, encoding="utf-8"
        )
    except OSError as error:
        print(f"Note    This run has no log. Cannot write in {folder}: {error.strerror}.", file=sys.stderr)
        return None


def _check_log(file: _LogFile | None, outcome: str) -> None:
    if file and file.failure:
        raise LineageError(
            f"Cannot write the log {file.baseFilename}: {file.failure.strerror}. {outcome} "
            "Make room in that folder, and check that it can be written."
        )
