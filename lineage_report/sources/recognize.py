"""Works out each file's kind, from its ending and its columns or keys."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from lineage_report.errors import LineageError
from lineage_report.formats import Table, is_tabular, open_table
from lineage_report.options import Options
from lineage_report.sources.kinds import FILE_KINDS, TABLE_KINDS, FileKind, TableKind, has_suffix
from lineage_report.sources.skipped import skipped_note
from lineage_report.store import Store

# A file with one of these columns is meant as a source, so a missing required column in it is an error.
_SOURCE_COLUMNS = {"input_objects", "output_objects", "upstream", "dml_cru"}
# The files that `export` writes besides table_relation.csv and table_cost.csv.
_EXPORTED = ("tables.csv", "columns.csv", "column_lineage.csv", "gaps.csv", "openlineage.jsonl")


def recognize_files(
    store: Store, files: list[tuple[Path, bool]], options: Options, left_out: list[Path]
) -> dict[Callable[..., Any], list[Any]]:
    """Group the files by the function that reads them. A tabular file is given as an open `Table`.

    `files` and `left_out` come from `locate_files`. A note counts the files that no function reads.
    """
    # An export's lists of tables and columns are no sources, even when `out/*.csv` names them.
    # The reader of table_relation.csv takes table kinds from tables.csv.
    lists = [path for path, _ in files if path.name in ("tables.csv", "columns.csv") and _is_exported(path)]
    if any(path.name == "table_relation.csv" for path, _ in files):
        store.files += lists
        files = [(path, named) for path, named in files if path not in lists]
    files = [(path, named) for path, named in files if named or not _is_exported(path)]
    kinds = {path: _file_kind(path) for path, _ in files}
    covering = [(path, covers) for path, kind in kinds.items() if kind and (covers := kind.load("covers"))]
    found: dict[Callable[..., Any], list[Any]] = {}
    skipped: list[Path] = []
    for path, named in files:
        store.files.append(path)
        if not named and any(path != claimed and covers(claimed, path) for claimed, covers in covering):
            continue
        if kind := kinds[path]:
            found.setdefault(kind.load(), []).append(path)
        elif (opened := _open(store, path, named, options)) is None:
            skipped.append(path)
        else:
            found.setdefault(opened[0].load(), []).append(opened[1])
    if skipped and not found:
        raise LineageError(f"No file in {skipped[0].parent} is a source. {_expected()}")
    if skipped:
        names = ", ".join(path.name for path in skipped[:5]) + (", …" if len(skipped) > 5 else "")
        store.notes.append(f"Skipped files that fit no source: {names}.")
    if unread := [*skipped, *(path for path in left_out if not options.is_history(path))]:
        store.notes.append(skipped_note(unread))
    return found


def _is_exported(path: Path) -> bool:
    return path.name in _EXPORTED and path.with_name("table_relation.csv").exists()


def _file_kind(path: Path) -> FileKind | None:
    for kind in FILE_KINDS:
        if has_suffix(path, kind.suffixes) and ((claims := kind.load("claims")) is None or claims(path)):
            return kind
    return None


def _open(store: Store, path: Path, named: bool, options: Options) -> tuple[TableKind, Table] | None:
    if not is_tabular(path):
        if not named:
            return None
        if has_suffix(path, (".log", ".log.gz")):
            raise LineageError(f"{path} is not a file that can be read as a source. {_expected()}")
        if has_suffix(path, (".duckdb", ".db", ".sqlite", ".sqlite3")):
            raise LineageError(
                f"{path} looks like a database. Give it as duckdb:///FILE or sqlite:///FILE, "
                "or as --history FILE if it is a history file."
            )
    kinds = TABLE_KINDS
    if configured := options.statement_columns.get("sql"):
        kinds += (replace(kinds[-1], required=(configured,)),)
    known = {column for kind in kinds for column in kind.required}
    table = open_table(
        store.db,
        path,
        known_columns=known,
        timezone=options.timezone,
        scratch=store.scratch,
        encoding=options.encoding,
    )
    columns = set(table.columns)
    kind = next((kind for kind in kinds if columns.issuperset(kind.required)), None)
    partly = [
        kind
        for kind in kinds
        if columns.intersection(kind.required) and len(set(kind.required) - columns) <= 1
    ]
    if kind and (columns.isdisjoint(_SOURCE_COLUMNS) or not _SOURCE_COLUMNS.isdisjoint(kind.required)):
        is_unrelated = (
            not named
            and kind.reader == kinds[-1].reader
            and not kind.load("holds_sql")(store, table, options)
        )
        return None if is_unrelated else (kind, table)
    if not named and columns.isdisjoint(_SOURCE_COLUMNS):
        return None
    missing = dict.fromkeys(column for kind in partly for column in kind.required if column not in columns)
    cause = f"has no {' or '.join(missing)} column" if missing else "has none of the columns of a source"
    raise LineageError(f"{path} {cause}. {_expected()}")


def _expected() -> str:
    needs = {kind.name: " and ".join(kind.required) for kind in reversed(TABLE_KINDS)}
    tabular = "; ".join(
        f"{name} needs {needs[name]}" for name in dict.fromkeys(kind.name for kind in TABLE_KINDS)
    )
    return f"Among tabular files, {tabular}. Other sources: {', '.join(kind.name for kind in FILE_KINDS)}."
