"""Expands paths, globs and folders into files."""

import glob
from collections.abc import Iterable, Iterator
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.options import home_expanded
from lineage_report.sources.kinds import FILE_KINDS, REPORT, has_suffix
from lineage_report.sources.tabular import is_tabular

_SUFFIXES = tuple(suffix for kind in FILE_KINDS if kind is not REPORT for suffix in kind.suffixes)
_OWN_LOG = "lineage-report.log"


def locate_files(sources: Iterable[str], output: str | None = None) -> list[tuple[Path, bool]]:
    """Each file once, and whether the user named it: a file that was only found may be something else."""
    files: dict[Path, tuple[Path, bool]] = {}
    for source in sources:
        for path, named in _expand(source, Path(output).resolve() if output else None):
            if named or path.resolve() not in files:
                files[path.resolve()] = (path, named)
    return list(files.values())


def _expand(source: str, output: Path | None) -> Iterator[tuple[Path, bool]]:
    given = home_expanded(source)
    if given.exists() and not given.is_dir():
        yield given, True
        return
    # Path.glob takes no absolute pattern.
    matches = [given] if given.is_dir() else sorted(map(Path, glob.glob(str(given), recursive=True)))  # noqa: PTH207
    if not matches:
        cause = "No file matches" if glob.has_magic(source) else "No such file or folder:"
        raise LineageError(f"{cause} {source}. Check the path, which starts from {Path.cwd()}.")
    found = [path for match in matches for path in (_scan(match, output) if match.is_dir() else [match])]
    readable = [
        path
        for path in found
        if (is_tabular(path) or has_suffix(path, _SUFFIXES)) and not path.name.startswith(_OWN_LOG)
    ]
    # A report is read only when asked for, or each run would read the last one's output.
    if has_suffix(given, REPORT.suffixes):
        readable += [match for match in matches if match.is_file()]
    if not readable:
        raise LineageError(
            f"{source} holds no file that can be a source (SQL, logs, CSV, Parquet, JSON or Excel)."
        )
    yield from ((path, False) for path in readable)


def _scan(folder: Path, output: Path | None) -> list[Path]:
    """The data files below a folder, without hidden ones, notes, lock files and this run's output."""
    if (folder / "dbt_project.yml").exists() and not any(folder.glob("*/manifest.json")):
        raise LineageError(
            f"{folder} is a dbt project with no target/ folder. Run `dbt compile` in it first."
        )
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and (output == folder.resolve() or output not in path.resolve().parents)
        and path.suffix.lower() != ".txt"
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )
