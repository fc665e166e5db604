"""Reads every source that the user gave, by passing each file or URL to the reader for its kind."""

from pathlib import Path

from lineage_report.errors import UsageError
from lineage_report.jobs.feed import JobFeed
from lineage_report.options import Options
from lineage_report.resources import SAMPLE_HISTORY
from lineage_report.sources.file_settings import names_in
from lineage_report.sources.kinds import URL_KINDS
from lineage_report.sources.locate import locate_files
from lineage_report.sources.recognize import recognize_files
from lineage_report.store import Store

_NO_SOURCE = """No source was given, none is configured, and cz-cli is not on PATH. Some ways to start:
  lineage-report build --sample --days 7              the built-in sample warehouse
  lineage-report build job_history.csv --days 7       an export of information_schema.job_history
  lineage-report build clickzetta://PROFILE --days 7  a live ClickZetta workspace
  lineage-report build etl/                           SQL files, shell scripts, logs or a dbt project
`lineage-report build --help` lists every kind of source."""


def read_sources(store: Store, options: Options) -> list[JobFeed]:
    """Read every source into the store, and return the feeds of those that hold jobs.

    The feeds' jobs are not stored yet, because all feeds must first agree on when the window ends. A source
    that fails stops the run, so that a partial graph is never shown as complete.
    """
    sources = dict.fromkeys(_chosen_sources(options))
    store.files += filter(None, [options.config])
    skipped = store.skipped
    files = locate_files([source for source in sources if "://" not in source], options.output, skipped)
    files = [(path, named) for path, named in files if not options.is_history(path)]
    readers = recognize_files(store, files, options, skipped)
    if options.config:
        skipped.mark_read(options.config)
    _note_unused_rules(store, [path for path, _ in files], options)
    opened = [read(store, found, options) for read, found in readers.items()]
    opened += [_open_url(store, source, options) for source in sources if "://" in source]
    for read_last in store.last_readers:
        read_last()
    # A reader may give several feeds, such as one for each engine's logs.
    return [each for result in opened for each in (result if isinstance(result, list) else [result]) if each]


def _note_unused_rules(store: Store, paths: list[Path], options: Options) -> None:
    for number, rule in enumerate(options.files, 1):
        if paths and all(names_in(path, rule) is None for path in paths):
            store.notes.append(
                f"[[files]] entry {number} fits no file. Its path starts from the config file's folder."
            )


def _chosen_sources(options: Options) -> tuple[str, ...]:
    if options.sample:
        return (str(SAMPLE_HISTORY), *options.sources)
    if options.sources or options.history:
        return options.sources
    from lineage_report.sources.clickzetta import cli_available

    if cli_available():
        return ("clickzetta://",)
    raise UsageError(_NO_SOURCE)


def _open_url(store: Store, url: str, options: Options) -> JobFeed | None:
    # A SQLAlchemy URL may name a driver after a plus sign, as in postgresql+psycopg://.
    scheme = url.partition("://")[0].lower().partition("+")[0]
    kind = next((kind for kind in URL_KINDS if scheme in kind.schemes), None)
    if kind is None:
        known = ", ".join(f"{name}://" for kind in URL_KINDS for name in kind.schemes)
        raise UsageError(f"Cannot read {scheme}:// sources. Give a file, a folder or one of: {known}.")
    feed: JobFeed | None = kind.load()(store, url, options)
    return feed
