"""The settings that apply to one file: those of its `[[files]]` entry, over the options."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lineage_report.options import FileRule, Options


class FileSettings(NamedTuple):
    # None if nobody gave one. The SQL engine then detects it.
    dialect: str | None
    database: str | None
    schema: str | None
    # The table that a lone SELECT fills. It is a short name, which `database` and `schema` complete.
    table: str | None
    vars: Mapping[str, object]


def settings_of(path: Path, options: Options) -> FileSettings:
    """Return the settings of the first `[[files]]` entry that fits the file. The options fill in the rest."""
    naming = options.naming
    for rule in options.files:
        if (names := names_in(path, rule)) is not None:
            return FileSettings(
                rule.dialect or options.dialect,
                names.get("database") or rule.database or naming.database,
                names.get("schema") or rule.schema or naming.schema,
                names.get("table"),
                {**options.vars, **rule.vars},
            )
    return FileSettings(options.dialect, naming.database, naming.schema, None, options.vars)


def names_in(path: Path, rule: FileRule) -> dict[str, str] | None:
    """Return what the rule's placeholders stand for in the path, or None if the path does not fit."""
    # The file and the config may be reached through different links, so the real paths are tried too.
    for full in (os.path.abspath, os.path.realpath):
        file, folder = full(path), full(rule.folder).rstrip(os.sep) + os.sep
        if file.startswith(folder):
            match = rule.pattern.fullmatch(file[len(folder) :].replace(os.sep, "/"))
            return match.groupdict() if match else None
    return None
