"""Chooses which of a repository's dbt projects to read, and pairs each with its target/."""

import os
from collections import Counter
from functools import lru_cache
from pathlib import Path

from lineage_report.options import Options
from lineage_report.path_labels import public_path
from lineage_report.sources.dbt.artifacts import Artifacts, load_artifacts, reporting_damage
from lineage_report.sources.dbt.facts import add_project
from lineage_report.sources.dbt.files import Files
from lineage_report.sources.dbt.packages import Package
from lineage_report.sources.dbt.project import Project
from lineage_report.sources.dbt.settings import package_versions
from lineage_report.sources.dbt.tables import ProjectTables
from lineage_report.sql.garbage_collection import with_infrequent_gc
from lineage_report.store import PendingScript, Store


def is_project_file(project_file: Path, path: Path) -> bool:
    """Return whether `path` is in one of the folders that dbt reads or writes for a project."""
    folders = _own_folders(os.path.abspath(project_file), project_file.stat().st_mtime_ns)  # noqa: PTH100
    return os.path.abspath(path).startswith(folders)  # noqa: PTH100


@lru_cache(maxsize=1024)
def _own_folders(project_file: str, _modified: int) -> tuple[str, ...]:
    return tuple(f"{folder}{os.sep}" for folder in Package(Path(project_file).parent, Files()).all_folders)


@with_infrequent_gc()
def add_projects(
    store: Store, project_files: list[Path], manifests: list[Path], options: Options
) -> list[Path]:
    """Add the projects' facts to the store. Return those of `manifests` that belong to none of them."""
    # The folder scan takes a project's seeds/ and tests/ for test data, but they are part of the project.
    store.skipped.test_data[:] = [
        path
        for path in store.skipped.test_data
        if not any(is_project_file(one, path) for one in project_files)
    ]
    packages = [Package(path.parent, Files(options.encoding)) for path in project_files]
    tests = [one for one in packages if any(one.is_test_of(other) for other in packages)]
    store.notes += [
        f"The dbt project in {public_path(one.root)} only tests the package around it, so it is left out."
        for one in tests
    ]
    packages = [one for one in packages if one not in tests]
    # A local package's models are built by the project that installs it.
    roots = [
        one
        for one in packages
        if not any(other.installs(one) and not one.installs(other) for other in packages)
    ]
    tables: dict[str, ProjectTables] = {}
    projects = []
    for root in roots:
        beside = [path for path in manifests if path.resolve().parent.parent == root.root.resolve()]
        candidates = (*beside, *(folder / "manifest.json" for folder in root.folders("target")))
        manifest = next(filter(Path.is_file, candidates), None)
        manifests = [path for path in manifests if path not in beside]
        with reporting_damage(manifest):
            earlier = load_artifacts(manifest, store.files) if manifest else Artifacts(root.name)
            projects.append((Project(root, earlier, options, tables), manifest))
    builders = Counter(table for project, _ in projects for table in dict(project.built_tables()))
    shared = {table for table, count in builders.items() if count > 1}
    for project, _ in projects:
        project.keep_apart(shared)
    for project, manifest in projects:
        with reporting_damage(manifest):
            source = add_project(store, project.compile(), options)
        store.notes += project.notes
        store.dbt_packages.setdefault(project.root.name, []).extend(package_versions(project.root))
        store.scripts += [
            PendingScript(source, "", public_path(path), dialect="generic", gaps=((line, reason),))
            for path, line, reason in dict.fromkeys(project.root.reader.gaps)
        ]
    return manifests
