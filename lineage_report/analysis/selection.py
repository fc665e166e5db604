"""`--select` and `--exclude`: which tables a report keeps."""

import re
from collections.abc import Sequence
from fnmatch import translate

from lineage_report.errors import LineageError


def select_tables(names: Sequence[str], select: Sequence[str], exclude: Sequence[str]) -> set[int]:
    kept = set() if select else set(range(len(names)))
    for pattern in _split(select):
        matches = _matching(names, pattern)
        if names and not matches:
            raise LineageError(
                f"--select '{pattern}' matches no table. Names look like {names[len(names) // 2]}, "
                "and * stands for any text."
            )
        kept |= matches
    for pattern in _split(exclude):
        kept -= _matching(names, pattern)
    return kept


def _split(selectors: Sequence[str]) -> list[str]:
    return [part.strip() for selector in selectors for part in selector.split(",") if part.strip()]


def _matching(names: Sequence[str], pattern: str) -> set[int]:
    """The tables whose full name fits the glob or, if there are none, whose last parts do."""
    fits = re.compile(f"{translate(pattern)}|{re.escape(pattern)}$", re.IGNORECASE).match
    parts = pattern.count(".") + 1
    return {index for index, name in enumerate(names) if fits(name)} or {
        index for index, name in enumerate(names) if fits(".".join(name.split(".")[-parts:]))
    }
