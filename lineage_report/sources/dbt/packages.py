"""A folder with a dbt_project.yml: where its files are, and which other packages it installs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from lineage_report.sources.dbt.artifacts import PROJECT_FILE
from lineage_report.sources.dbt.files import Files, Yaml, as_list, mapping

# For each kind of folder: its settings, the current one first, and its default.
_FOLDERS = {
    "model": (("model-paths", "source-paths"), ["models"]),
    "seed": (("seed-paths", "data-paths"), ["seeds"]),
    "snapshot": (("snapshot-paths",), ["snapshots"]),
    "macro": (("macro-paths",), ["macros"]),
    "analysis": (("analysis-paths",), ["analyses", "analysis"]),
    "test": (("test-paths",), ["tests"]),
    "function": (("function-paths",), ["functions"]),
    "docs": (("docs-paths",), []),
    "target": (("target-path",), ["target"]),
    "log": (("log-path",), ["logs"]),
    "package": (("packages-install-path", "modules-path"), ["dbt_packages", "dbt_modules"]),
    "internal": ((), ["dbt_internal_packages"]),
}


@dataclass(eq=False)
class Package:
    root: Path
    reader: Files

    @cached_property
    def settings(self) -> Yaml:
        return self.reader.yaml(self.root / PROJECT_FILE)

    @cached_property
    def name(self) -> str:
        return str(self.settings.get("name") or self.root.resolve().name)

    def folders(self, kind: str) -> list[Path]:
        keys, default = _FOLDERS[kind]
        given = next((as_list(self.settings[key]) for key in keys if self.settings.get(key)), default)
        names = [name for name in given if isinstance(name, str) and "{{" not in name] or default
        return [Path(os.path.normpath(self.root / name)) for name in names]

    @cached_property
    def all_folders(self) -> list[Path]:
        return [folder for kind in _FOLDERS for folder in self.folders(kind)]

    def files(self, kinds: tuple[str, ...], *suffixes: str) -> Iterator[tuple[Path, tuple[str, ...]]]:
        """Yield each file with one of the endings, and the names of the subfolders that hold it."""
        for folder in dict.fromkeys(folder for kind in kinds for folder in self.folders(kind)):
            # A package cannot make us read the rest of the machine.
            if not folder.resolve().is_relative_to(self._boundary):
                continue
            for parent, subfolders, names in os.walk(folder):
                subfolders.sort()
                parts = Path(parent).relative_to(folder).parts
                for name in sorted(names):
                    if name.lower().endswith(suffixes) and not name.startswith((".", "#", "~")):
                        path = Path(parent, name)
                        if not (self._ignored and self._ignored.match_file(os.path.relpath(path, self.root))):
                            yield path, parts

    @cached_property
    def repository(self) -> Path | None:
        root = self.root.resolve()
        found = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
        return None if found == Path.home() else found

    @cached_property
    def _boundary(self) -> Path:
        return self.repository or self.root.resolve().parent

    @cached_property
    def _ignored(self) -> GitIgnoreSpec | None:
        path = self.root / ".dbtignore"
        try:
            return (
                GitIgnoreSpec.from_lines((self.reader.text(path) or "").splitlines())
                if path.is_file()
                else None
            )
        except ValueError:
            self.reader.gaps.append((path, 1, "The file has a pattern that is not valid"))
            return None

    @cached_property
    def declared_packages(self) -> list[Yaml]:
        files = (self.reader.yaml(self.root / name) for name in ("packages.yml", "dependencies.yml"))
        return [mapping(entry) for file in files for entry in as_list(file.get("packages"))]

    @cached_property
    def installed(self) -> list["Package"]:
        """This package, the local packages that it names at any depth, and those that `dbt deps` fetched."""
        found = {self.name: self}

        def add(folder: Path) -> list[Package]:
            package = Package(Path(os.path.normpath(folder)), self.reader)
            is_new = (folder / PROJECT_FILE).is_file() and package.name not in found
            return [found.setdefault(package.name, package)] if is_new else []

        queue = [self]
        for package in queue:
            for entry in package.declared_packages:
                if isinstance(entry.get("local"), str):
                    queue += add(package.root / entry["local"])
        for folder in self.folders("package"):
            for file in sorted(folder.glob(f"*/{PROJECT_FILE}")):
                add(file.parent)
        return list(found.values())

    def installs(self, other: "Package") -> bool:
        return any(package.root.resolve() == other.root.resolve() for package in self.installed[1:])

    def is_test_of(self, other: "Package") -> bool:
        """Return whether this project only tests `other`, as a package's integration_tests/ does."""
        return self.installs(other) and self.root.resolve().is_relative_to(other.root.resolve())
