"""The adapter, database and schema in a profiles.yml. No other setting, such as a password, is looked at."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from lineage_report.sources.dbt.files import mapping
from lineage_report.sources.dbt.packages import Package

_SETTINGS = {
    "type": ("type",),
    "database": ("database", "dbname", "project", "catalog"),
    "schema": ("schema", "dataset"),
}


def profile_target(project: Package, rendered: Callable[[Any], Any]) -> dict[str, str]:
    """Return those of `name`, `type`, `database` and `schema` that the project's default target gives."""

    def known(value: object) -> str:
        text = rendered(value)
        return text if isinstance(text, str) and "${" not in text else ""

    name = known(project.settings.get("profile"))
    for path in _profile_files(project):
        profile = mapping(project.reader.yaml(path).get(name))
        if not (outputs := mapping(profile.get("outputs"))):
            continue
        choices = (known(profile.get("target")), "prod", *outputs)
        chosen = next(choice for choice in choices if choice in outputs)
        output = mapping(outputs[chosen])
        target = {
            setting: next(filter(None, (known(output.get(key)) for key in keys)), "")
            for setting, keys in _SETTINGS.items()
        }
        if target["type"] == "duckdb":
            # A MotherDuck path may end in a token.
            file = known(output.get("path", ":memory:")).partition("?")[0].strip(":").rpartition(":")[2]
            target["database"] = target["database"] or PurePosixPath(file).stem
            target["schema"] = target["schema"] or ("" if "schema" in output else "main")
        return {"name": str(chosen)} | {setting: value for setting, value in target.items() if value}
    return {}


def _profile_files(project: Package) -> list[Path]:
    """Return the profiles in the project, then those above it in its repository. ~/.dbt is never read."""
    root, repository = project.root.resolve(), project.repository
    above = [folder for folder in root.parents if repository and folder.is_relative_to(repository)]
    return [
        path
        for folder in (project.root, *above)
        if folder.resolve() != Path.home()
        for pattern in ("profiles.yml", "*/profiles.yml")
        for path in sorted(folder.glob(pattern))
    ]
