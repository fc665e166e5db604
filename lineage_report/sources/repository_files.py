"""Finds and reads the files that a template or a model refers to, without leaving the repository."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.options import Options


def repository_of(path: Path, options: Options) -> Path:
    """Return the file's Git checkout, else the folder given as a source, else the file's own folder."""
    folders = path.absolute().parent.resolve() / "_"
    given = {Path(source).resolve() for source in options.sources if "://" not in source}
    checkout = next((folder for folder in folders.parents if (folder / ".git").exists()), None)
    return checkout or next(
        (folder for folder in reversed(folders.parents) if folder in given), folders.parent
    )


def text_inside(path: Path, root: Path, options: Options) -> str | None:
    """Return a file's text. None if it is unreadable, hidden as `.env` is, or really outside `root`."""
    try:
        real = path.resolve()
        if real.is_file() and not any(
            part.startswith(".") for part in real.relative_to(root.resolve()).parts
        ):
            return read_text(real, options.encoding)
    except (OSError, ValueError, RuntimeError, LineageError):
        pass
    return None


def nearest(path: Path, names: Iterable[str]) -> Path | None:
    """Return the file with one of these names in the closest folder above `path`."""
    files = (folder / name for folder in path.absolute().parents for name in names)
    return next((file for file in files if file.is_file()), None)


def has_file_named(name: str, file_names: Collection[str]) -> bool:
    """Return whether the last part of a path is one of `file_names`. A `${x}` in it stands for any text."""
    last = name.rpartition("/")[2]
    if "${" not in last:
        return last in file_names
    pattern = re.compile(".*".join(map(re.escape, re.split(r"\$\{\w*\}", last)[:4])))
    return any(map(pattern.fullmatch, file_names))


def settings_in(path: Path, options: Options) -> dict[str, Any] | None:
    """Return what a project's YAML or JSON settings file holds, or None if it cannot be read."""
    import json

    import yaml

    from lineage_report.formats.yaml_text import parse_yaml

    text = text_inside(path, path.parent, options)
    try:
        found = None if text is None else (json.loads if path.suffix == ".json" else parse_yaml)(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def scalars(table: object) -> dict[str, Any]:
    """Return the entries of a settings table that are single values."""
    entries = table.items() if isinstance(table, dict) else ()
    return {str(name): value for name, value in entries if isinstance(value, str | int | float)}
