"""dbt's artifacts: manifest.json, with catalog.json and run_results.json beside it."""

from pathlib import Path

from lineage_report.options import Options
from lineage_report.sources.dbt.artifacts import claims, covers, manifest_of
from lineage_report.store import Store

__all__ = ["claims", "covers", "read"]


def read(store: Store, paths: list[Path], options: Options) -> None:
    from lineage_report.sources.dbt.project import add_project

    for manifest in {path.resolve(): path for path in map(manifest_of, paths)}.values():
        add_project(store, manifest, options)
