"""Fills the store in three steps: reads the sources, totals their jobs, and analyzes their SQL."""

from lineage_report.jobs.pipeline import add_jobs
from lineage_report.options import Options, home_expanded
from lineage_report.sources import read_sources
from lineage_report.sources.codeowners import add_code_owners
from lineage_report.sources.sample import add_sample_definitions
from lineage_report.sources.skipped import skipped_notes
from lineage_report.store import Store


def collect(store: Store, options: Options) -> None:
    feeds = read_sources(store, options)
    if options.sample and feeds:
        # The sample is the first feed, so it is about to become the next source.
        add_sample_definitions(store, source=len(store.sources))
    # The modules below take a while to import, and many runs need neither.
    if options.history:
        from lineage_report.archive import add_archived_jobs

        store.files.append(home_expanded(options.history))
        options = add_archived_jobs(store, home_expanded(options.history), feeds, options)
    else:
        add_jobs(store, feeds, options)
    if store.scripts:
        from lineage_report.resolve.scripts import add_script_lineage

        add_script_lineage(store, options)
    add_code_owners(store, options)
    store.notes += skipped_notes(store.skipped)
