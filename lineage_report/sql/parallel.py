"""Analyzes scripts in parallel, in worker processes.

Each worker is a new Python interpreter that runs this module. We avoid `multiprocessing`, because it would
either fork, which is unsafe while DuckDB has threads, or import the user's main script again.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, cast

from lineage_report.errors import LineageError
from lineage_report.sql.catalog import Catalog, GivenTables
from lineage_report.sql.garbage_collection import with_infrequent_gc
from lineage_report.sql.result import Script
from lineage_report.sql.runner import Runner, failed
from lineage_report.sql.session.recorder import Outcome

# The least SQL text for which a worker is started. Less text is analyzed faster than a process starts.
CHARACTERS_PER_WORKER = 400_000
# How often a worker sends a batch of results. One reply for each script would be about 10% slower.
_BATCH_SECONDS = 0.05

Batch = list[tuple[int, Outcome]]


def worker_count(scripts: Sequence[Script]) -> int:
    if not sys.executable or getattr(sys, "frozen", False):
        return 1
    return min(_cores(), len(scripts), sum(len(script.text) for script in scripts) // CHARACTERS_PER_WORKER)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, scripts: Sequence[Script]) -> None:
        self._scripts = scripts
        self._process: subprocess.Popen[bytes] | None = None
        self._given: GivenTables | None = None
        self.is_closed = False

    def run(self, indexes: list[int], catalog: Catalog) -> Iterator[Batch]:
        pending = deque(indexes)
        one_by_one = False
        while pending and not self.is_closed:
            process = self._process or self._start()
            try:
                # The given tables may be many, and are the same in every pass.
                given = None if catalog.given is self._given else catalog.given
                seconds = 0 if one_by_one else _BATCH_SECONDS
                _send((list(pending), given, catalog.updates, seconds), process.stdin)
                self._given = catalog.given
                while pending:
                    batch = pickle.load(cast(IO[bytes], process.stdout))
                    yield batch
                    for _ in batch:
                        pending.popleft()
            except (EOFError, OSError, pickle.UnpicklingError):
                self.stop()
                # The worker died. Try again with one reply for each script, to find which script crashed it.
                if one_by_one:
                    index = pending.popleft()
                    reason = "The script stopped the process that read it"
                    yield [(index, failed(index, self._scripts[index], reason))]
                one_by_one = True

    def _start(self) -> "subprocess.Popen[bytes]":
        try:
            process = self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # Ctrl-C must not reach a worker that is still importing.
                start_new_session=True,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            )
            _send(self._scripts, process.stdin)
            pickle.load(cast(IO[bytes], process.stdout))
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            message = f"Cannot start {sys.executable} to read SQL. Check that it can import lineage_report."
            raise LineageError(message) from error
        return process

    def stop(self) -> None:
        process, self._process, self._given = self._process, None, None
        if process:
            process.kill()
            with suppress(OSError), process:
                pass


class Pool:
    """Shares scripts among worker processes.

    A script always goes to the same worker, which may still have its syntax trees cached. Without a `count`,
    no worker starts until the scripts that it was asked to run have enough text for several.
    """

    def __init__(self, scripts: Sequence[Script], count: int = 0) -> None:
        self._scripts = list(scripts)
        self._workers = [_Worker(self._scripts) for _ in range(count)]
        self._assigned_workers: dict[int, int] = {}
        self._asked: set[int] = set()
        self._threads = ThreadPoolExecutor(_cores() + count)
        self._local_runner = Runner(self._scripts)

    def run(self, indexes: Sequence[int], catalog: Catalog) -> Iterator[tuple[int, Outcome]]:
        if not self._workers:
            self._asked.update(indexes)
            count = worker_count([self._scripts[index] for index in self._asked])
            if count < 2 or len(indexes) < 2:
                yield from self._local_runner.run(indexes, catalog)
                return
            self._workers = [_Worker(self._scripts) for _ in range(count)]
        shares: list[list[int]] = [[] for _ in self._workers]
        loads = [0] * len(shares)
        for index in sorted(indexes, key=lambda index: -len(self._scripts[index].text)):
            assigned = self._assigned_workers.setdefault(index, loads.index(min(loads)))
            shares[assigned].append(index)
            loads[assigned] += len(self._scripts[index].text)
        done: SimpleQueue[Batch | Exception] = SimpleQueue()

        def relay(worker: _Worker, share: list[int]) -> None:
            try:
                for batch in worker.run(share, catalog):
                    done.put(batch)
            except Exception as error:
                done.put(error)

        for worker, share in zip(self._workers, shares, strict=True):
            self._threads.submit(relay, worker, share)
        left = len(indexes)
        while left:
            if isinstance(batch := done.get(), Exception):
                raise batch
            left -= len(batch)
            yield from batch

    def close(self) -> None:
        for worker in self._workers:
            worker.is_closed = True
            worker.stop()
        self._threads.shutdown()


def _send(message: object, pipe: IO[bytes] | None) -> None:
    pipe = cast(IO[bytes], pipe)
    pipe.write(pickle.dumps(message))
    pipe.flush()


@with_infrequent_gc()
def _serve() -> None:
    # The parent handles Ctrl-C, and stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    with suppress(EOFError, BrokenPipeError):
        runner = Runner(pickle.load(requests))
        _send("ready", replies)
        given = GivenTables({})
        while True:
            indexes, new_given, updates, seconds = pickle.load(requests)
            given = new_given or given
            batch: Batch = []
            due = time.monotonic() + seconds
            for count, result in enumerate(runner.run(indexes, Catalog(given, updates)), 1):
                batch.append(result)
                if count == len(indexes) or time.monotonic() >= due:
                    _send(batch, replies)
                    batch, due = [], time.monotonic() + seconds


if __name__ == "__main__":
    _serve()
