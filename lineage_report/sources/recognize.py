"""Works out each file's kind, from its ending and its columns or keys."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from lineage_report.errors import LineageError, NothingToRead
from lineage_report.formats import Table, is_tabular, open_like, open_table, start_of
from lineage_report.options import Options
from lineage_report.sources.kinds import (
    FILE_KINDS,
    JOB_HISTORY,
    TABLE_KINDS,
    FileKind,
    TableKind,
    has_suffix,
    is_data,
)
from lineage_report.sources.preview import check_text, columns_in, start_of_table
from lineage_report.store import Skipped, Store

# A file with one of these columns is meant as a source, so a missing required column in it is an error.
_SOURCE_COLUMNS = {"input_objects", "output_objects", "dml_cru"}
# The files that `export` writes besides table_relation.csv and table_cost.csv.
_EXPORTED = ("tables.csv", "columns.csv", "column_lineage.csv", "gaps.csv", "openlineage.jsonl")
# Files with these names are meant as sources whatever they hold, as are compressed logs.
_SOURCE_NAME = re.compile(
    r"(?:job|query|access)[\W_]?history|^table_(?:relation|cost)\.|\.log\b.*\.gz$", re.I
)
# How many characters of a file are searched for the end of its first line.
_FIRST_LINE = 4096
# What cz-cli prints in place of a result.
_SAVED_ERROR = re.compile(r"\s*ERROR [\w-]+: ")


class _Unrecognized(LineageError):
    """A file could not be read, and nothing in it shows that it is a source."""


def recognize_files(
    store: Store, files: list[tuple[Path, bool]], options: Options, skipped: Skipped
) -> dict[Callable[..., Any], list[Any]]:
    """Group the files by the function that reads them. A tabular file is given as an open `Table`.

    `files` and `skipped` come from `locate_files`. The files that no function reads are added to `skipped`.
    """
    # An export's lists of tables and columns are no sources, even when `out/*.csv` names them.
    # The reader of table_relation.csv takes table kinds from tables.csv.
    lists = [path for path, _ in files if path.name in ("tables.csv", "columns.csv") and _is_exported(path)]
    if any(path.name == "table_relation.csv" for path, _ in files):
        store.files += lists
        files = [(path, named) for path, named in files if path not in lists]
    files = [(path, named) for path, named in files if named or not _is_exported(path)]
    store.files += [path for path, _ in files]
    store.found_files.update(path for path, named in files if not named)
    kinds, failures = _file_kinds(files)
    is_covered = _coverage(kinds)
    found: dict[Callable[..., Any], list[Any]] = defaultdict(list)
    reader_of = cache(lambda kind: kind.load())
    tables = _TableOpener(store, [path for path, _ in files if path not in kinds], options)
    unfit: list[Path] = []
    data_sources: list[Path] = []
    for path, named in files:
        if path in failures or (not named and is_covered(path)):
            continue
        kind = kinds.get(path)
        try:
            if kind and not named and not is_data(path):
                _check_code(path, options)
            opened = (kind, path) if kind else tables.open(path, named)
        except _Unrecognized as error:
            failures[path] = error
            continue
        if opened:
            found[reader_of(opened[0])].append(opened[1])
            data_sources += [path] * is_data(path)
        else:
            unfit.append(path)
    _refuse_damaged_sources(store, failures, unfit, data_sources, options)
    if failures and not found:
        raise LineageError(str(next(iter(failures.values()))))
    if unfit and not found:
        raise NothingToRead(f"No file in {unfit[0].parent} is a source. {_expected()}")
    skipped.unfit_tables += filter(is_data, unfit)
    skipped.unreadable += failures
    for paths in (skipped.other, skipped.ignored):
        paths[:] = [path for path in paths if not options.is_history(path)]
    skipped.other += unfit
    return found


class _TableOpener:
    """Opens tabular files. After one job history, all files with the same first line are opened at once."""

    def __init__(self, store: Store, paths: list[Path], options: Options) -> None:
        self._store, self._paths, self._options = store, paths, options
        self._histories: dict[Path, Table] = {}

    def open(self, path: Path, named: bool) -> tuple[TableKind, Table] | None:
        if path in self._histories:
            return JOB_HISTORY, self._histories[path]
        opened = (_open if named else _open_found)(self._store, path, self._options)
        if not opened or opened[0] is not JOB_HISTORY or len(self._paths) == 1:
            return opened
        alike = self._by_first_line.pop(start_of(path, _FIRST_LINE).partition("\n")[0], [])
        self._histories |= open_like(opened[1], alike, self._store.scratch, self._options.encoding)
        return JOB_HISTORY, self._histories.get(path, opened[1])

    @cached_property
    def _by_first_line(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = defaultdict(list)
        for path in filter(is_tabular, self._paths):
            line, has_ended, _ = start_of(path, _FIRST_LINE).partition("\n")
            found[line] += [path] * bool(has_ended)
        return found


def _is_exported(path: Path) -> bool:
    return path.name in _EXPORTED and path.with_name("table_relation.csv").exists()


def _file_kinds(files: list[tuple[Path, bool]]) -> tuple[dict[Path, FileKind], dict[Path, Exception]]:
    """Return the kind of each file that has one, and the error of each found file that cannot be opened."""
    claims_of = cache(lambda kind: kind.load("claims") or (lambda _: True))
    kinds: dict[Path, FileKind] = {}
    failures: dict[Path, Exception] = {}
    for path, named in files:
        try:
            fitting = (kind for kind in FILE_KINDS if has_suffix(path, kind.suffixes))
            if kind := next((kind for kind in fitting if claims_of(kind)(path)), None):
                kinds[path] = kind
        except LineageError as error:
            failures[path] = error
        except OSError as error:
            failures[path] = LineageError(f"{path}: cannot be read ({error.strerror}). Copy it again.")
        if named and path in failures:
            raise failures[path]
    return kinds, failures


def _coverage(kinds: Mapping[Path, FileKind]) -> Callable[[Path], bool]:
    """Return a test of whether another file already describes a path. See `FileKind` for `covers`."""
    covers_of = {kind: kind.load("covers") for kind in set(kinds.values())}
    by_project: dict[Path, list[Path]] = defaultdict(list)
    for claimed, kind in kinds.items():
        if covers_of[kind]:
            folder = claimed.absolute().parent
            by_project[folder.parent if claimed.suffix.lower() == ".json" else folder].append(claimed)

    @cache
    def claimed_above(folder: Path) -> list[Path]:
        folder = folder.absolute()
        return [claimed for each in (folder, *folder.parents) for claimed in by_project.get(each, ())]

    return lambda path: (
        bool(by_project)
        and any(
            path != claimed and covers_of[kinds[claimed]](claimed, path)
            for claimed in claimed_above(path.parent)
        )
    )


def _check_code(path: Path, options: Options) -> None:
    try:
        check_text(path, options.encoding)
    except LineageError as error:
        raise _Unrecognized(str(error)) from None


def _refuse_damaged_sources(
    store: Store, failures: Mapping[Path, Exception], unfit: list[Path], sources: list[Path], options: Options
) -> None:
    """Raise the error of a damaged file whose name shows it to be a job history or a log.

    Such a file says so in its name, or is one of a series, like an empty day_2.csv beside a good day_1.csv.
    Figures without it would be wrong.
    """
    series = set(map(_series, sources))
    for path in filter(is_data, [*failures, *unfit]):
        if _SOURCE_NAME.search(path.name) or (series and _series(path) in series):
            if path in failures:
                raise LineageError(str(failures[path]))
            if is_tabular(path):
                _open_table(store, path, options)


def _series(path: Path) -> tuple[Path, str]:
    name = path.name.lower().removesuffix(".gz")
    # Spark puts a UUID in the name of each part.
    return path.parent, re.sub(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\W\d_]", "", name)


def _table_kinds(options: Options) -> tuple[TableKind, ...]:
    configured = options.statement_columns.get("sql")
    return (*TABLE_KINDS, replace(TABLE_KINDS[-1], required=(configured,))) if configured else TABLE_KINDS


def _is_statements(kind: TableKind) -> bool:
    """Such a file is known by one common word, such as `query`, so only its values show that it holds SQL."""
    return kind.reader == TABLE_KINDS[-1].reader


def _open_found(store: Store, path: Path, options: Options) -> tuple[TableKind, Table] | None:
    """Open a file that the user did not name, if it is a source. Most are ruled out by their start."""
    if not is_tabular(path):
        return None
    start = start_of_table(path, options.encoding)
    is_source = start is not None and _is_source(path, start, options)
    if is_source is None:
        return None
    try:
        table = _open_table(store, path, options)
    except LineageError as error:
        raise (error if is_source else _Unrecognized(str(error))) from None
    kind = _kind_of(table, options)
    if kind is None:
        is_relations = "upstream" in table.columns and path.name.startswith("table_relation")
        if is_relations or not _SOURCE_COLUMNS.isdisjoint(table.columns):
            raise _missing_columns(table, options)
        return None
    try:
        is_unrelated = _is_statements(kind) and not kind.load("holds_sql")(store, table, options)
    except LineageError as error:
        raise (error if is_source else _Unrecognized(str(error))) from None
    return None if is_unrelated else (kind, table)


def _is_source(path: Path, start: str, options: Options) -> bool | None:
    """Judge a table by its start: True if it is meant as a source, False if it may be one, None if not."""
    if _SAVED_ERROR.match(start):
        return True
    kinds = _table_kinds(options)
    columns = columns_in(start, {column for kind in kinds for column in kind.required})
    fitting = [kind for kind in kinds if columns.issuperset(kind.required)]
    if columns & _SOURCE_COLUMNS or not all(map(_is_statements, fitting)):
        return True
    if fitting and fitting[0].load("may_hold_sql")(start):
        from lineage_report.sources.statement_files.layouts import RUN_COLUMNS

        # With times or costs it is a log. A .json file with such keys is more often a dashboard or a config.
        return path.suffix.lower() != ".json" and bool(columns_in(start, RUN_COLUMNS))
    # A configured column may be named in an encoding that only the full reader detects.
    is_unclear = not options.statement_columns.get("sql", "").isascii()
    is_broken = not start.strip() or "\0" in start
    return False if is_unclear or is_broken or path.name.startswith("table_relation") else None


def _open(store: Store, path: Path, options: Options) -> tuple[TableKind, Table]:
    """Open a file that the user named, which must be a source."""
    if has_suffix(path, (".log", ".log.gz")):
        raise LineageError(f"{path} is not a file that can be read as a source. {_expected()}")
    if has_suffix(path, (".duckdb", ".db", ".sqlite", ".sqlite3")):
        raise LineageError(
            f"{path} looks like a database. Give it as duckdb:///FILE or sqlite:///FILE, "
            "or as --history FILE if it is a history file."
        )
    table = _open_table(store, path, options)
    kind = _kind_of(table, options)
    if kind is None or ("upstream" in table.columns and _is_statements(kind)):
        raise _missing_columns(table, options)
    return kind, table


def _open_table(store: Store, path: Path, options: Options) -> Table:
    return open_table(
        store.db,
        path,
        known_columns={column for kind in _table_kinds(options) for column in kind.required},
        timezone=options.timezone,
        scratch=store.scratch,
        encoding=options.encoding,
    )


def _kind_of(table: Table, options: Options) -> TableKind | None:
    columns = set(table.columns)
    kind = next((kind for kind in _table_kinds(options) if columns.issuperset(kind.required)), None)
    # A job history that lacks a column must not pass for a file of statements.
    if kind and columns & _SOURCE_COLUMNS and {"upstream", *_SOURCE_COLUMNS}.isdisjoint(kind.required):
        return None
    return kind


def _missing_columns(table: Table, options: Options) -> LineageError:
    columns = set(table.columns)
    partly = [
        kind
        for kind in _table_kinds(options)
        if columns.intersection(kind.required) and len(set(kind.required) - columns) <= 1
    ]
    missing = dict.fromkeys(column for kind in partly for column in kind.required if column not in columns)
    cause = f"has no {' or '.join(missing)} column" if missing else "has none of the columns of a source"
    return LineageError(f"{table.path} {cause}. {_expected()}")


def _expected() -> str:
    needs = {kind.name: " and ".join(kind.required) for kind in reversed(TABLE_KINDS)}
    tabular = "; ".join(
        f"{name} needs {needs[name]}" for name in dict.fromkeys(kind.name for kind in TABLE_KINDS)
    )
    return f"Among tabular files, {tabular}. Other sources: {', '.join(kind.name for kind in FILE_KINDS)}."
