"""Finds the files that Python code imports or opens. Only files that the run was given are looked at."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from os.path import commonpath
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.sources.python.notebooks import Code, read_code

_Parts = tuple[str, ...]
_KEPT_TREES = 200


class Repository:
    def __init__(self, paths: Iterable[Path], encoding: str | None) -> None:
        self._encoding = encoding
        # Each file under its last name, with the parts of its path as an import would write them.
        self._modules: dict[str, dict[_Parts, Path]] = defaultdict(dict)
        self._sql_files: dict[str, dict[_Parts, Path]] = defaultdict(dict)
        self._code: dict[Path, Code] = {}
        self._folders: set[_Parts] = set()
        for path in paths:
            parts = _parts(path)
            if path.suffix in (".py", ".ipynb"):
                parts = parts[:-1] if path.stem == "__init__" else (*parts[:-1], path.stem)
                self._modules[parts[-1]][parts] = path
                self._folders.update(parts[:end] for end in range(len(parts)))
            else:
                self._sql_files[path.name][parts] = path

    def module(self, importer: Path, level: int, names: _Parts) -> Code | None:
        folder = _parts(importer)[:-1]
        if level:
            parts = (*folder[: len(folder) - level + 1], *names)
            path = self._modules[parts[-1]].get(parts) if parts else None
        else:
            found = self._modules.get(names[-1], {}) if names else {}
            # A folder with an __init__.py is a package, and imports do not start inside one.
            found = {
                parts: path
                for parts, path in found.items()
                if (root := parts[: -len(names)]) == folder[: len(root)]
                or root not in self._modules[root[-1]]
            }
            path = _nearest(found, names, folder)
        if path is None or path == importer:
            return None
        if path not in self._code:
            self._code[path] = read_code(path, self._text(path))
        return self._code[path]

    def is_package(self, importer: Path, names: _Parts) -> bool:
        folder = _parts(importer)[:-1]
        return any((*folder[:end], *names) in self._folders for end in range(len(folder) + 1))

    def forget_trees(self) -> None:
        """Keep memory bounded. Call it between files."""
        if len(self._code) > _KEPT_TREES:
            self._code.clear()

    def has_sql_file(self, name: str) -> bool:
        """Return whether a SQL file of the run fits the name, in which `${x}` stands for any text."""
        last = name.rpartition("/")[2]
        pattern = re.compile(".*".join(map(re.escape, re.split(r"\$\{\w+\}", last)[:4])))
        return last in self._sql_files or ("${" in last and any(map(pattern.fullmatch, self._sql_files)))

    def sql_file(self, near: Path, name: str) -> str | None:
        names = tuple(part for part in name.split("/") if part.strip(".") and "${" not in part)
        path = _nearest(self._sql_files.get(names[-1], {}), names, _parts(near)) if names else None
        return self._text(path) if path else None

    def _text(self, path: Path) -> str:
        try:
            return read_text(path, self._encoding)
        # The file's own reader reports this.
        except (LineageError, OSError):
            return ""


def _parts(path: Path) -> _Parts:
    return Path(os.path.normpath(path.absolute())).parts


def _nearest(files: dict[_Parts, Path], ending: _Parts, folder: _Parts) -> Path | None:
    """Return the file with this ending that is closest to the folder, unless two are as close."""
    ranked = sorted(
        (-len(Path(commonpath([Path(*parts[: -len(ending)]), Path(*folder)])).parts), len(parts), path)
        for parts, path in files.items()
        if parts[-len(ending) :] == ending
    )
    return ranked[0][2] if ranked and (len(ranked) == 1 or ranked[0][:2] != ranked[1][:2]) else None
