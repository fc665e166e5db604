"""dbt projects, from their own files and from the artifacts in target/.

`repository` finds the projects, and `project` reads each in two passes, `parsing` and `compiling`. That gives
nodes like those of a manifest, and `facts` turns either kind into facts.
"""

from pathlib import Path

from lineage_report.options import Options
from lineage_report.path_labels import public_path
from lineage_report.sources.dbt import artifacts
from lineage_report.store import Store


def claims(path: Path) -> bool:
    return path.name == artifacts.PROJECT_FILE or (path.suffix.lower() == ".json" and artifacts.claims(path))


def covers(claimed: Path, path: Path) -> bool:
    """Return whether to skip `path` because it is part of the project or the target/ that `claimed` is in."""
    if claimed.name != artifacts.PROJECT_FILE:
        return artifacts.covers(claimed, path)
    from lineage_report.sources.dbt.repository import is_project_file

    return is_project_file(claimed, path)


def read(store: Store, paths: list[Path], options: Options) -> None:
    from lineage_report.sources.dbt.facts import add_project
    from lineage_report.sources.dbt.manifest_hooks import add_manifest_hooks
    from lineage_report.sources.dbt.target import earlier_target

    projects = [path for path in paths if path.name == artifacts.PROJECT_FILE]
    others = [path for path in paths if path not in projects]
    orphans = [path for path in others if path in store.found_files and not artifacts.has_manifest(path)]
    # With nothing else to read, the missing manifest is the error to report.
    if orphans and set(store.files) - set(orphans):
        names = ", ".join(map(public_path, orphans))
        store.notes.append(f"Skipped dbt artifacts that have no manifest.json beside them: {names}.")
        others = [path for path in others if path not in orphans]
    found = map(artifacts.manifest_of, others)
    manifests = list({path.resolve(): path for path in found}.values())
    if projects:
        from lineage_report.sources.dbt.repository import add_projects

        manifests = add_projects(store, projects, manifests, options)
    for manifest in manifests:
        with artifacts.reporting_damage(manifest):
            project = artifacts.load_artifacts(manifest, store.files)
            project.target = earlier_target(project)
            add_manifest_hooks(project)
            add_project(store, project, options)
