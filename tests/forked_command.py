"""Runs `lineage-report` in a process of its own, forked from one that has already imported the package.

Importing takes about half of a small build's time. A test of start-up itself, or of anything that Python
reads from the environment when it starts, must use `subprocess`.
"""

import atexit
import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

_PRELOADED = [
    *(f"lineage_report.{name}" for name in ("__main__", "lineage", "resolve.scripts", "sources.job_history")),
    *(f"sqlglot.dialects.{name}" for name in ("duckdb", "spark")),
    __name__,
]

if "forkserver" in multiprocessing.get_all_start_methods():
    _processes = multiprocessing.get_context("forkserver")
    _processes.set_forkserver_preload(_PRELOADED)
else:
    _processes = multiprocessing.get_context("spawn")


def run_command(arguments):
    """Run the command in this process's folder and environment, and return its status and output."""
    with TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = _processes.Process(target=_main, args=(arguments, dict(os.environ), outputs))
        process.start()
        process.join()
        return CompletedProcess(arguments, process.exitcode, *(path.read_text("utf-8") for path in outputs))


def _main(arguments, environment, outputs):
    from lineage_report.__main__ import main

    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["lineage-report", *arguments]
    for descriptor, path in enumerate(outputs, 1):
        with path.open("wb") as file:
            os.dup2(file.fileno(), descriptor)
    try:
        main()
    finally:
        # multiprocessing ends a process without these, which remove the command's temporary folders.
        atexit._run_exitfuncs()
