"""What `diff` compares in a dbt project beside its SQL: how models are built, and the packages' versions."""

import json

from lineage_report.path_labels import public_path
from lineage_report.scrub import scrub
from lineage_report.sources.dbt.artifacts import Node
from lineage_report.sources.dbt.configs import config_of
from lineage_report.sources.dbt.files import as_list, mapping
from lineage_report.sources.dbt.packages import Package
from lineage_report.store.records import PackageVersion

# The configs that decide which rows a table holds, or how and where it is stored.
_BUILD_SETTINGS = (
    *("materialized", "incremental_strategy", "unique_key", "on_schema_change", "full_refresh"),
    *("merge_update_columns", "merge_exclude_columns", "event_time", "batch_size", "lookback"),
    *("strategy", "updated_at", "check_cols", "hard_deletes", "invalidate_hard_deletes"),
    *("partition_by", "partitioned_by", "cluster_by", "sort", "dist", "transient", "target_lag"),
    *("location", "location_root", "external_location", "format", "file_format", "table_format"),
)
# A manifest lists these defaults for every model, and a project's own files do not.
_DEFAULTS = {"on_schema_change": "ignore", "lookback": 1}
_PACKAGE_FILES = ("packages.yml", "dependencies.yml", "package-lock.yml")


def build_settings(node: Node) -> str | None:
    """Return the `settings` of a row of `objects`."""
    config = config_of(node)
    given = (name for name in _BUILD_SETTINGS if config.get(name) not in (None, [], _DEFAULTS.get(name)))
    return "\n".join(f"{name}: {_as_text(config[name])}" for name in given) or None


def package_versions(project: Package) -> list[PackageVersion]:
    """List the packages that a project fetches. Local packages are read as code, and have no version."""
    found = []
    for path in (project.root / name for name in _PACKAGE_FILES):
        for entry in map(mapping, as_list(project.reader.yaml(path).get("packages"))):
            if name := next(filter(None, map(entry.get, ("package", "git", "private", "tarball"))), None):
                name = " ".join(filter(None, map(str, (name, entry.get("subdirectory") or ""))))
                version = entry.get("version") or entry.get("revision") or "any"
                found.append(PackageVersion(public_path(path), scrub(name), scrub(_as_text(version))))
    return found


def _as_text(value: object) -> str:
    """Write a setting on one line. A list of one item is the same as that item, as it is for dbt."""
    if isinstance(value, list | tuple):
        return ", ".join(map(_as_text, value))
    if isinstance(value, dict):
        return json.dumps(dict(sorted((str(key), each) for key, each in value.items())), default=str)
    return " ".join(str(value).split())
