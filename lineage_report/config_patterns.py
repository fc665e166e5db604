"""Reads the config's tables of name patterns, such as [owners], and finds the line of each pattern."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lineage_report.errors import UsageError
from lineage_report.name_patterns import NamePattern


def read_patterns(entries: Mapping[str, object], section: str, path: Path) -> tuple[NamePattern, ...]:
    """Return the patterns of one table of the config file at `path`, in the order of the file."""
    lines = path.read_text(encoding="utf-8-sig").split("\n") if entries else []
    # tomllib keeps no positions, so each key and pattern is looked for from the one before it.
    at = _find(lines, rf"^\s*\[.*\b{section}\W*\]|^\s*(?:[\w.-]+\.)?{section}\s*[.=]", 0)
    patterns = []
    for label, value in entries.items():
        at = _find(lines, rf"""(?<![\w-]){re.escape(label)}["']?\s*[=.\]]""", at)
        globs: list[Any] = value if isinstance(value, list) else [value]
        if not label.strip() or not all(isinstance(glob, str) for glob in globs):
            raise UsageError(
                f"{path}, line {at + 1}: an entry of [{section}] must be a name and a list of patterns, such "
                'as finance = ["*.fin_*.*"]. Put a name that has a dot in quotes.'
            )
        for glob in globs:
            at = _find(lines, rf"""["']{re.escape(glob)}["']""", at)
            pattern = NamePattern(label.strip(), glob.strip(), at + 1)
            try:
                pattern.check()
            except ValueError as error:
                raise UsageError(
                    f"{path}, line {at + 1}: the pattern '{glob[:100]}' in [{section}] is not valid: {error}."
                ) from None
            patterns.append(pattern)
    return tuple(patterns)


def _find(lines: list[str], expression: str, start: int) -> int:
    """Return the index of the first line from `start` on that matches and is no comment, or else `start`."""
    matches = re.compile(expression).search
    found = (at for at in range(start, len(lines)) if matches(lines[at]) and lines[at].lstrip()[:1] != "#")
    return next(found, start)
