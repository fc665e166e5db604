"""The files that were found in a folder but not read, and the notes that account for them."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from lineage_report.errors import LineageError
from lineage_report.path_labels import public_path
from lineage_report.store import Store

_MOST_ENDINGS = 30
_MOST_NAMES = 20

T = TypeVar("T")


@dataclass
class Skipped:
    other: list[Path] = field(default_factory=list)
    ignored: list[Path] = field(default_factory=list)
    test_data: list[Path] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)

    def notes(self) -> list[str]:
        """
        >>> Skipped(other=[Path("a.md"), Path("b.MD"), Path("Makefile")]).notes()
        ['Skipped 3 files that were not read as a source: 2 .md, 1 with no ending.']
        """
        notes = []
        if paths := self.other:
            were = "was" if len(paths) == 1 else "were"
            notes.append(f"Skipped {_files(paths)} that {were} not read as a source: {_endings(paths)}.")
        remedy = "Name a file or its folder to read it."
        if paths := self.ignored:
            notes.append(f"Skipped {_files(paths)} that .gitignore lists: {_endings(paths)}. {remedy}")
        if paths := self.test_data:
            notes.append(f"Skipped {_files(paths)} of test or sample data: {_endings(paths)}. {remedy}")
        if paths := self.unreadable:
            names = ", ".join(map(public_path, sorted(paths)[:_MOST_NAMES]))
            more = ", …" if len(paths) > _MOST_NAMES else ""
            notes.append(
                f"Skipped {_files(paths)} that could not be read: {names}{more}. Name one to see the cause."
            )
        return notes


def read_each(store: Store, paths: Iterable[Path], read: Callable[[Path], T]) -> dict[Path, T]:
    """Read each file of code. One that is refused is skipped with a note, unless the user named it."""
    results, skipped = {}, Skipped()
    for path in paths:
        try:
            results[path] = read(path)
        except LineageError:
            if path not in store.found_files:
                raise
            skipped.unreadable.append(path)
    store.notes += skipped.notes()
    return results


def _files(paths: list[Path]) -> str:
    return "1 file" if len(paths) == 1 else f"{len(paths):,} files"


def _endings(paths: list[Path]) -> str:
    counts = sorted(Counter(map(_kind, paths)).items(), key=lambda each: (-each[1], each[0]))
    parts = [f"{count:,} {kind}" for kind, count in counts[:_MOST_ENDINGS]]
    if rest := sum(count for _, count in counts[_MOST_ENDINGS:]):
        parts.append(f"{rest:,} with other endings")
    return ", ".join(parts)


def _kind(path: Path) -> str:
    # Path.is_dir raises for a path that may not be searched.
    if os.path.isdir(path):  # noqa: PTH112
        return "linked to a folder"
    return path.suffix.lower() if re.fullmatch(r"\.\w{1,12}", path.suffix) else "with no ending"
