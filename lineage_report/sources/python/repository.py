"""Finds the files that Python code imports or opens. Only files that the run was given are looked at."""

import os
from collections.abc import Iterable
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.sources.python.nearest_files import NearestFiles, Parts
from lineage_report.sources.python.notebooks import Code, read_code
from lineage_report.sources.repository_files import has_file_named

_KEPT_TREES = 200


class Repository:
    def __init__(self, paths: Iterable[Path], encoding: str | None) -> None:
        self._encoding = encoding
        # Each file by the parts of its path, which for a module are as an import would write them.
        self._modules: dict[Parts, Path] = {}
        others: dict[Parts, Path] = {}
        self._code: dict[Path, Code] = {}
        self._folders: set[Parts] = set()
        for path in paths:
            parts = _parts(path)
            if path.suffix in (".py", ".ipynb"):
                parts = parts[:-1] if path.stem == "__init__" else (*parts[:-1], path.stem)
                self._modules[parts] = path
                self._folders.update(parts[:end] for end in range(len(parts)))
            else:
                others[parts] = path
        # A folder with an __init__.py is a package, and imports do not start inside one.
        self._imports = NearestFiles(self._modules, lambda folder: folder not in self._modules)
        self._sql_files = NearestFiles(others)
        self._file_names = {parts[-1] for parts in others}

    def module(self, importer: Path, level: int, names: Parts) -> Code | None:
        folder = _parts(importer)[:-1]
        if level:
            path = self._modules.get((*folder[: len(folder) - level + 1], *names))
        else:
            path = self._imports.find(names, folder) if names else None
        if path is None or path == importer:
            return None
        if path not in self._code:
            self._code[path] = read_code(path, self._text(path))
        return self._code[path]

    def is_package(self, importer: Path, names: Parts) -> bool:
        folder = _parts(importer)[:-1]
        return any((*folder[:end], *names) in self._folders for end in range(len(folder) + 1))

    def forget_trees(self) -> None:
        """Keep memory bounded. Call it between files."""
        if len(self._code) > _KEPT_TREES:
            self._code.clear()

    def has_sql_file(self, name: str) -> bool:
        return has_file_named(name, self._file_names)

    def sql_path(self, near: Path, name: str) -> Path | None:
        names = tuple(part for part in name.split("/") if part.strip(".") and "${" not in part)
        return self._sql_files.find(names, _parts(near)[:-1]) if names else None

    def sql_file(self, near: Path, name: str) -> str | None:
        path = self.sql_path(near, name)
        return self._text(path) if path else None

    def _text(self, path: Path) -> str:
        try:
            return read_text(path, self._encoding)
        # The file's own reader reports this.
        except (LineageError, OSError):
            return ""


def _parts(path: Path) -> Parts:
    return Path(os.path.abspath(path)).parts  # noqa: PTH100
