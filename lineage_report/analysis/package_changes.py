"""Finds the dbt packages whose version differs between two sides.

`diff --base` reads one installed copy of a package on both sides, so what a new version changes is unknown.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from lineage_report.analysis.definitions import file_name
from lineage_report.store.records import PackageVersion


def changed_packages(
    old: Mapping[str, Sequence[PackageVersion]], new: Mapping[str, Sequence[PackageVersion]]
) -> list[dict[str, Any]]:
    """Return entries of `gaps_changed`. Each side maps the name of a dbt project to its packages."""
    changes = []
    for project in sorted(old.keys() & new.keys()):
        before, after = (
            {(file_name(each.file) == "package-lock.yml", each.name): each for each in side[project]}
            for side in (old, new)
        )
        for key in sorted(before.keys() | after.keys()):
            first, second = before.get(key), after.get(key)
            if first and second and first.version != second.version:
                reason = f"the dbt package {second.name} went from {first.version} to {second.version}"
                changes.append(_entry("changed", second.file, reason))
            elif second and not first:
                changes.append(_entry("added", second.file, f"the dbt package {second.name} was added"))
            elif first and not second:
                changes.append(_entry("removed", first.file, f"the dbt package {first.name} was removed"))
    return changes


def _entry(change: str, file: str, reason: str) -> dict[str, Any]:
    place: dict[str, Any] = {"source": file, "line": None, "tables": [], "written": []}
    return {"change": change, "reason": reason, "partial": True, **place}
