"""Adds a run to a site. latest.html and the index are rebuilt from the runs' pages each time."""

import logging
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from lineage_report.errors import LineageError
from lineage_report.publish.destinations import open_destination
from lineage_report.publish.index import INDEX_MARK, LATEST, Job, render_index
from lineage_report.publish.runs import RUN_FILE, Run, is_empty, read_record, record_run, with_record
from lineage_report.publish.settings import Settings, is_job_name

if TYPE_CHECKING:
    from lineage_report.lineage import Lineage

log = logging.getLogger(__name__)

# A web server prefers index.html to these, so writing one would hide the site's own home page.
_OTHER_HOME_PAGES = {"index.htm", "index.md", "index.php"}


class Site:
    def __init__(self, settings: Settings) -> None:
        """Open the destination and list it, so that a wrong one fails before a long build. Writes nothing."""
        self._settings = settings
        self._name = settings.name
        self._files = open_destination(settings)
        self._records: dict[str, Run | None] = {}
        self.notes: list[str] = []
        if self._files.entries().get(self._name, "directory") != "directory":
            raise LineageError(f"'{self._name}' on the site is a file or a link. Choose another --name.")

    def publish(self, lineage: "Lineage") -> list[str]:
        """Add the report to the site. Returns the paths of the new page and of the updated index."""
        previous = next(iter(self._read_job(self._name).runs), None)
        if previous and not previous.empty and is_empty(lineage) and not self._settings.allow_empty:
            raise LineageError(
                "The result is empty, so the published report stays as it is. "
                "Check the sources and the window, or pass --allow-empty."
            )
        self._compare(lineage, previous)
        page = lineage.to_html()
        run = record_run(lineage, datetime.now(UTC).replace(tzinfo=None), previous)
        log.info("Publishing")
        path = f"{self._name}/{run.file}"
        self._files.write(path, with_record(page, run, self._name, self._index_names()[0]))
        return [path, self._update_index_and_prune()]

    def _compare(self, lineage: "Lineage", previous: Run | None) -> None:
        newest = max(filter(RUN_FILE.fullmatch, self._files.entries(self._name)), default=None)
        if newest and not self._records.get(f"{self._name}/{newest}", True):
            self._note(
                f"{self._name}/{newest} cannot be read as a run, so it is left alone and not compared."
            )
        if previous is None:
            return
        log.info("Comparing with the previous run")
        try:
            with TemporaryDirectory() as folder:
                old = Path(folder, previous.file)
                old.write_bytes(self._files.read(f"{self._name}/{previous.file}"))
                lineage.compare(old)
        except (LineageError, OSError):
            self._note(f"The previous run, {previous.file}, cannot be read, so this one shows no changes.")

    def _update_index_and_prune(self) -> str:
        """Write latest.html and the index, and remove old runs. Returns the index's path.

        Another process may be publishing too. So the site is read again after writing, and the work is
        repeated if it has changed. The last process to write thus sees every run, and no lock is needed.
        """
        jobs = self._read_jobs()
        while True:
            job = jobs.get(self._name, Job((), None))
            retained = job.runs[: self._settings.keep]
            if retained:
                jobs[self._name] = Job(retained, self._write_latest(job))
            index = self._write_index(jobs)
            # Removed after the index is written, so that it has no dead link if this process is killed.
            for run in job.runs[len(retained) :]:
                log.info("Removing %s/%s", self._name, run.file)
                self._files.remove(f"{self._name}/{run.file}")
            written, jobs = jobs, self._read_jobs()
            if jobs == written:
                return index

    def _write_latest(self, job: Job) -> str | None:
        path, newest = f"{self._name}/{LATEST}", job.runs[0].file
        if (
            job.latest is None
            and LATEST in self._files.entries(self._name)
            and not self._read_job(self._name).latest
        ):
            self._note(f"{path} was not written by publish, so it is left alone. Remove it to get a new one.")
            return None
        if job.latest != newest:
            # Another process may have pruned this run. The caller then repeats with the newer one.
            with suppress(FileNotFoundError):
                page = self._files.read(f"{self._name}/{newest}")
                self._files.write(path, page.decode(errors="replace"))
        return newest

    def _index_names(self) -> tuple[str, set[str]]:
        """Return the name for the index, and the names of the indexes that `publish` has written."""
        entries = self._files.entries()
        found = sorted(
            name
            for name, kind in entries.items()
            if kind == "file" and (name == "index.html" or name.startswith("lineage-index"))
        )
        heads = dict(zip(found, self._files.heads(found), strict=True))
        names = chain(
            [] if entries.keys() & _OTHER_HOME_PAGES and "index.html" not in entries else ["index.html"],
            ["lineage-index.html"],
            (f"lineage-index-{number}.html" for number in count(2)),
        )
        ours = {name for name, head in heads.items() if INDEX_MARK in head}
        return next(name for name in names if name in ours or name not in entries), ours

    def _write_index(self, jobs: dict[str, Job]) -> str:
        index, ours = self._index_names()
        if index != "index.html":
            self._note(f"The site has its own index page, which is left alone. The runs are in {index}.")
        page = render_index(jobs)
        for name in {index} | (ours & {"lineage-index.html"}):
            self._files.write(name, page)
        return index

    def _read_jobs(self) -> dict[str, Job]:
        jobs = {}
        for name, kind in sorted(self._files.entries().items()):
            if kind == "directory" and is_job_name(name):
                try:
                    jobs[name] = self._read_job(name)
                except PermissionError:
                    # An unreadable folder may belong to something else on the same site.
                    if name == self._name:
                        raise
        return {name: job for name, job in jobs.items() if job.runs}

    def _read_job(self, name: str) -> Job:
        entries = self._files.entries(name)
        files = sorted(filter(RUN_FILE.fullmatch, entries), reverse=True)
        # A run's page never changes, so it is read once.
        unread = [file for file in files if f"{name}/{file}" not in self._records] + [LATEST]
        self._records.update({f"{name}/{file}": None for file in unread})
        paths = [f"{name}/{file}" for file in unread if entries.get(file) == "file"]
        self._records.update(zip(paths, map(read_record, self._files.heads(paths)), strict=True))
        runs = (run for file in files if (run := self._records[f"{name}/{file}"]) and run.file == file)
        latest = self._records[f"{name}/{LATEST}"]
        return Job(tuple(runs), latest.file if latest else None)

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)
