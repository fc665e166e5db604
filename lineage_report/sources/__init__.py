"""Finds out what each source is, and has the right module add its facts to the store."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lineage_report.errors import LineageError, UsageError
from lineage_report.options import Options
from lineage_report.resources import SAMPLE_HISTORY
from lineage_report.sources import clickzetta, history_files, query_results, sql_files
from lineage_report.sources.history import History, add_histories
from lineage_report.sources.live import LiveHistory
from lineage_report.sources.locate import locate_files
from lineage_report.sources.tabular import Table, open_table
from lineage_report.store import Store


@dataclass(frozen=True)
class FileKind:
    """A kind of tabular file: the columns that it cannot do without, and what reads all such files."""

    name: str
    required: tuple[str, ...]
    # A job history is handed back, because all histories must agree on one window before any is added.
    read: Callable[[Store, list[Table], Options], History | None]


_FILE_KINDS = (
    FileKind("a job history", ("input_objects", "output_objects"), history_files.FileHistory),
    FileKind("table_relation.csv", ("table_name", "upstream"), query_results.add_relations),
    FileKind("table_cost.csv", ("table_name", "dml_cru"), query_results.add_costs),
)
_URL_KINDS: dict[str, Callable[[Store, str, Options], History | None]] = {
    "clickzetta": LiveHistory.of_clickzetta,
}
_KNOWN_COLUMNS = {column for kind in _FILE_KINDS for column in kind.required}
_EXPORTED_BESIDE_SOURCES = ("tables.csv", "gaps.csv")

_NO_SOURCE = """No source was given, none is configured, and cz-cli is not on PATH. Three ways to start:
  lineage-report build --sample --days 7              the built-in sample warehouse
  lineage-report build job_history.csv --days 7       an export of information_schema.job_history
  lineage-report build clickzetta://PROFILE --days 7  a live ClickZetta workspace"""


def collect(store: Store, options: Options) -> None:
    """Read every source into the store. One that fails stops the run, so no partial graph looks whole."""
    sources = dict.fromkeys(_chosen_sources(options))
    store.files += filter(None, [options.config])
    files = locate_files([source for source in sources if "://" not in source], options.output)
    scripts = [path for path, _ in files if path.suffix.lower() in sql_files.SUFFIXES]
    if scripts:
        store.files += scripts
        sql_files.add_sql_files(store, scripts, options)
    tables = _open_files(
        store, [file for file in files if file[0].suffix.lower() not in sql_files.SUFFIXES], options
    )
    opened = [kind.read(store, found, options) for kind, found in tables.items()]
    opened += [_open_url(store, source, options) for source in sources if "://" in source]
    add_histories(store, [history for history in opened if history], options)
    if store.scripts:
        from lineage_report.sources.scripts import add_script_lineage

        add_script_lineage(store, options)


def _chosen_sources(options: Options) -> tuple[str, ...]:
    if options.sample:
        return (str(SAMPLE_HISTORY), *options.sources)
    if options.sources:
        return options.sources
    if clickzetta.cli_available():
        return ("clickzetta://",)
    raise UsageError(_NO_SOURCE)


def _open_url(store: Store, url: str, options: Options) -> History | None:
    scheme = url.partition("://")[0].lower()
    if scheme not in _URL_KINDS:
        known = ", ".join(f"{name}://" for name in _URL_KINDS)
        raise UsageError(f"Cannot read {scheme}:// sources. Give a file, a folder or one of: {known}.")
    return _URL_KINDS[scheme](store, url, options)


def _open_files(
    store: Store, files: list[tuple[Path, bool]], options: Options
) -> dict[FileKind, list[Table]]:
    tables: dict[FileKind, list[Table]] = {}
    skipped: list[Path] = []
    for path, named in files:
        if path.suffix.lower() in (".html", ".htm"):
            raise LineageError(f"{path} is a web page, not a source. {_expected()}")
        table = open_table(
            store.db, path, known_columns=_KNOWN_COLUMNS, timezone=options.timezone, scratch=store.scratch
        )
        kind = next((kind for kind in _FILE_KINDS if set(kind.required) <= set(table.columns)), None)
        if "upstream_column" in table.columns and not named:
            continue
        if kind:
            tables.setdefault(kind, []).append(table)
            store.files.append(path)
        elif named or set(table.columns) & (_KNOWN_COLUMNS - {"table_name"}):
            raise LineageError(_missing_columns(table))
        elif path.name not in _EXPORTED_BESIDE_SOURCES:
            skipped.append(path)
    if skipped and not tables and not store.sources:
        raise LineageError(f"No file in {skipped[0].parent} is a source. {_expected()}")
    if skipped:
        names = ", ".join(path.name for path in skipped[:5]) + (", …" if len(skipped) > 5 else "")
        store.notes.append(f"Skipped files whose columns fit no source: {names}.")
    return tables


def _missing_columns(table: Table) -> str:
    partly = [kind for kind in _FILE_KINDS if set(kind.required) & set(table.columns)]
    missing = [column for kind in partly for column in kind.required if column not in table.columns]
    cause = f"has no {' or '.join(missing)} column" if missing else "has none of the columns of a source"
    return f"{table.path} {cause}. {_expected()}"


def _expected() -> str:
    kinds = "; ".join(f"{kind.name} needs {' and '.join(kind.required)}" for kind in _FILE_KINDS)
    return f"{kinds[0].upper()}{kinds[1:]}."
