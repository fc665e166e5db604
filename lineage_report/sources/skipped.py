"""The notes that account for the files that were found in a folder but not read."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from lineage_report.errors import LineageError
from lineage_report.path_labels import public_path
from lineage_report.store import Skipped, Store

_MAX_ENDINGS = 30
_MAX_NAMES = 20
_MAX_TABLES = 5

T = TypeVar("T")


def skipped_notes(skipped: Skipped) -> list[str]:
    """Return one note that counts the files by cause, and one that names those that could not be read.

    >>> skipped_notes(Skipped(other=[Path("a.md"), Path("b.MD"), Path("Makefile")]))
    ['Skipped 3 files that were not read as a source: 2 .md, 1 with no ending.']
    """
    were = "was" if len(skipped.other) == 1 else "were"
    by_ending = {
        f"that {were} not read as a source": skipped.other,
        "that .gitignore lists": skipped.ignored,
        "of test or sample data": skipped.test_data,
    }
    python = {"with no SQL or DataFrames": skipped.python_without_sql, "of tests": skipped.python_tests}
    counts = [f"{_files(paths)} {cause}: {_endings(paths)}" for cause, paths in by_ending.items() if paths]
    counts += [f"{_files(paths, 'Python file')} {cause}" for cause, paths in python.items() if paths]
    notes = []
    if counts:
        note = f"Skipped {'; '.join(counts)}."
        if tables := [path.name for path in skipped.unfit_tables]:
            note += f" Files that fit no source: {_first(tables, _MAX_TABLES)}."
        if skipped.ignored or skipped.test_data:
            note += " Name an ignored or test file, or its folder, to read it."
        notes.append(note)
    if paths := sorted(set(skipped.unreadable)):
        names = _first([*map(public_path, paths)], _MAX_NAMES)
        notes.append(f"Skipped {_files(paths)} that could not be read: {names}. Name one to see the cause.")
    return notes


def read_each(store: Store, paths: Iterable[Path], read: Callable[[Path], T]) -> dict[Path, T]:
    """Read each file of code. One that is refused is skipped with a note, unless the user named it."""
    results = {}
    for path in paths:
        try:
            results[path] = read(path)
        except LineageError:
            if path not in store.found_files:
                raise
            store.skipped.unreadable.append(path)
    return results


def _files(paths: list[Path], noun: str = "file") -> str:
    return f"1 {noun}" if len(paths) == 1 else f"{len(paths):,} {noun}s"


def _first(names: list[str], limit: int) -> str:
    return ", ".join(names[:limit]) + (", …" if len(names) > limit else "")


def _endings(paths: list[Path]) -> str:
    counts = sorted(Counter(map(_kind, paths)).items(), key=lambda each: (-each[1], each[0]))
    parts = [f"{count:,} {kind}" for kind, count in counts[:_MAX_ENDINGS]]
    if rest := sum(count for _, count in counts[_MAX_ENDINGS:]):
        parts.append(f"{rest:,} with other endings")
    return ", ".join(parts)


def _kind(path: Path) -> str:
    # Path.is_dir raises for a path that may not be searched.
    if os.path.isdir(path):  # noqa: PTH112
        return "linked to a folder"
    return path.suffix.lower() if re.fullmatch(r"\.\w{1,12}", path.suffix) else "with no ending"
