"""Expands paths, globs and folders into files."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from lineage_report.errors import NothingToRead
from lineage_report.formats import SUFFIXES as TABLE_SUFFIXES
from lineage_report.options import home_expanded
from lineage_report.sources.fixtures import fixtures_among
from lineage_report.sources.folders import Status, walk
from lineage_report.sources.kinds import FILE_KINDS, REPORT, SQL_SUFFIXES, has_suffix
from lineage_report.sources.skipped import skipped_notes
from lineage_report.store import Skipped

_SUFFIXES = (*TABLE_SUFFIXES, *(end for kind in FILE_KINDS if kind is not REPORT for end in kind.suffixes))
_OWN_LOG = "lineage-report.log"


def locate_files(
    sources: Iterable[str], output: str | None = None, skipped: Skipped | None = None
) -> list[tuple[Path, bool]]:
    """Expand paths, globs and folders into distinct files. Return (path, named by the user) for each.

    A file that was only found in a folder or by a glob may turn out not to be a source. The files that were
    found but left out are added to `skipped`.
    """
    files: dict[object, tuple[Path, bool]] = {}
    skipped = skipped or Skipped()
    for source in sources:
        for path, named in _expand(source, Path(output).resolve() if output else None, skipped):
            if (identity := _identity(path)) not in files or named:
                files[identity] = (path, named)
    # Sources may overlap, and one may name what another leaves out.
    seen = set(files)
    for paths in (skipped.unreadable, skipped.ignored, skipped.test_data, skipped.other):
        distinct = {identity: path for path in paths if (identity := _identity(path)) not in seen}
        paths[:] = distinct.values()
        seen.update(distinct)
    return list(files.values())


def _identity(path: Path) -> object:
    """Return a value that is equal for all paths to one file. This is much faster than resolving each."""
    try:
        status = path.stat()
    except OSError:
        return path.absolute()
    # Some network drives have no inode numbers, and hard links are files of their own.
    return (status.st_dev, status.st_ino) if status.st_ino and status.st_nlink == 1 else path.resolve()


def _expand(source: str, output: Path | None, skipped: Skipped) -> Iterator[tuple[Path, bool]]:
    given = home_expanded(source)
    if given.exists() and not given.is_dir():
        yield given, True
        return
    # Path.glob takes no absolute pattern.
    matches = [given] if given.is_dir() else sorted(map(Path, glob.glob(str(given), recursive=True)))  # noqa: PTH207
    if not matches:
        cause = "No file matches" if glob.has_magic(source) else "No such file or folder:"
        raise NothingToRead(f"{cause} {source}. Check the path, which starts from {Path.cwd()}.", source)
    readable: list[Path] = []
    for match in matches:
        if match.is_dir():
            readable += _scan(match, output, skipped)
        elif not _is_own_output(match):
            (readable if has_suffix(match, _SUFFIXES) else skipped.other).append(match)
    # A report is read only when asked for, or each run would read the last one's output.
    if has_suffix(given, REPORT.suffixes):
        readable += [match for match in matches if match.is_file()]
    if not readable:
        left = " ".join(skipped_notes(skipped))
        raise NothingToRead(
            f"{source} holds no file that can be a source (SQL, logs, CSV, Parquet, JSON or Excel)."
            + (f" {left} If they hold SQL, end their names in .sql." if left else ""),
            source,
        )
    yield from ((path, False) for path in readable)


def _is_own_output(path: Path) -> bool:
    return path.name.startswith(_OWN_LOG) or has_suffix(path, REPORT.suffixes)


def _scan(folder: Path, output: Path | None, skipped: Skipped) -> list[Path]:
    """Return the files below a folder that may be sources, in order, and add the others to `skipped`.

    Hidden files count only if they are SQL, and ignored ones only if they could be a source.
    """
    found: list[Path] = []
    ignored: list[Path] = []
    for path, status in sorted(walk(folder, output), key=lambda each: each[0].parts):
        if _is_own_output(path) or (status is Status.HIDDEN and not has_suffix(path, SQL_SUFFIXES)):
            continue
        may_be_source = has_suffix(path, _SUFFIXES) and path.suffix.lower() != ".txt"
        if status is Status.IGNORED:
            ignored += [path] * may_be_source
        elif status is Status.UNREADABLE:
            skipped.unreadable.append(path)
        else:
            (found if may_be_source and status is Status.VISIBLE else skipped.other).append(path)
    if not found:
        # The user named the folder for these files, as with a folder of exports that are never committed.
        return list(filter(os.path.isfile, ignored))
    skipped.ignored += ignored
    test_data = fixtures_among(found, folder)
    skipped.test_data += test_data
    return [path for path in found if path not in test_data]
