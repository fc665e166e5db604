"""`--history FILE`: stores a feed's days in a file, and then reports from that file."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from lineage_report.archive.feed import JobArchive
from lineage_report.archive.file import ArchiveFile
from lineage_report.archive.update import update_archive
from lineage_report.errors import LineageError, UsageError
from lineage_report.jobs.feed import JobFeed
from lineage_report.jobs.pipeline import add_jobs
from lineage_report.options import Options
from lineage_report.store import Store


def add_archived_jobs(store: Store, path: Path, feeds: Sequence[JobFeed], options: Options) -> Options:
    """Update the history file from the feeds, then add the file's jobs to the store.

    Returns the options for the rest of the run, which have the file's naming rules.
    """
    with ExitStack() as stack:
        for each in feeds:
            stack.enter_context(closing(each))
        file = stack.enter_context(closing(ArchiveFile(store, path)))
        feed = _feed_to_store(file, feeds)
        add_jobs(store, [each for each in feeds if each is not feed], options)
        if feed:
            with file.locked():
                update_archive(store, file, feed, options)
        if not file.header:
            raise LineageError(
                f"There is no history file at {path}. Check the path, or start one by naming a job history "
                "as the source, such as clickzetta:// or an export."
            )
        options = file.header.applied_to(options, path)
        archive = JobArchive(store, file, file.header, options, undated_jobs=feed.undated_jobs if feed else 0)
        first_script = len(store.scripts)
        add_jobs(store, [archive], options)
        if archive.lacks_literals and options.keep_literals:
            # Readers would mistake the placeholders ('?' and 1) for real values.
            store.notes.append(
                f"Some days in {path.name} are stored without literals, so no literal is shown."
            )
            options = replace(options, keep_literals=False)
        source = len(store.sources) - 1
        if archive.lacks_literals:
            stored = store.scripts[first_script:]
            store.scripts[first_script:] = [replace(script, has_placeholders=True) for script in stored]
        if any(script.source == source for script in store.scripts):
            from lineage_report.archive.analysis_cache import add_cached_lineage

            add_cached_lineage(store, file, source, options, may_write=feed is not None)
        return options


def _feed_to_store(file: ArchiveFile, feeds: Sequence[JobFeed]) -> JobFeed | None:
    """Return the feed to store in the history file, if any. Raises an error if it cannot be stored.

    If the file or any feed counts jobs, feeds that do not (such as OpenLineage) are reported but not stored.
    """
    file.open()
    counted = [feed for feed in feeds if feed.counts_jobs]
    if counted or (file.header and file.header.counts_jobs):
        feeds = counted
    if undated := [feed.source.label for feed in feeds if not feed.origin]:
        raise UsageError(
            f"--history cannot keep {undated[0]}, as its jobs have no start times. "
            "Leave out that source or --history."
        )
    if len(feeds) > 1:
        raise UsageError(
            f"A history file keeps one warehouse, but {' and '.join(feed.source.label for feed in feeds)} "
            "are of different kinds. Give each its own run and its own file."
        )
    return feeds[0] if feeds else None
