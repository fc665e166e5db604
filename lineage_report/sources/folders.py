"""Walks a folder, and says of each file whether it is the user's own, hidden or ignored by Git."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_INSTALLED = {".git", "node_modules", "site-packages", "__pycache__"}
# A folder that holds one of these is a virtual environment.
_ENVIRONMENT_SIGNS = {"pyvenv.cfg", "conda-meta"}
# What dbt writes in a project. The dbt reader opens what it needs from them.
_DBT_FOLDERS = {"target", "dbt_packages", "dbt_modules"}


class Status(Enum):
    VISIBLE = auto()
    HIDDEN = auto()
    IGNORED = auto()
    # A link to a folder is not followed, as it may loop or lead out of the repository.
    LINKED_FOLDER = auto()
    # A broken or looping link, a pipe or a device, or a folder that cannot be listed.
    UNREADABLE = auto()


class _IgnoreFile(NamedTuple):
    # The real path of its folder, with a separator at the end.
    folder: str
    for_files: "GitIgnoreSpec"
    for_folders: "GitIgnoreSpec"


def walk(top: Path, output: Path | None = None) -> Iterator[tuple[Path, Status]]:
    """Yield the files below `top` in no fixed order, without installed packages and the folder `output`."""
    real_top = os.path.realpath(top)
    pending = [(top, real_top, _ignore_files_above(Path(real_top)), Status.VISIBLE)]
    while pending:
        folder, real, ignores, inherited = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            if inherited is Status.VISIBLE:
                yield folder, Status.UNREADABLE
            continue
        if folder is not top and (_ENVIRONMENT_SIGNS & entries.keys() or Path(real) == output):
            continue
        if inherited is Status.VISIBLE and ".git" in entries:
            # The rules of an outer repository do not reach into a nested one.
            ignores = []
        if inherited is Status.VISIBLE and ".gitignore" in entries:
            ignores = ignores + _ignore_file(Path(real))
        prefix = real.rstrip(os.sep) + os.sep
        for name, entry in entries.items():
            if name in _INSTALLED:
                continue
            is_folder = entry.is_dir(follow_symlinks=False)
            status = inherited
            if name.startswith((".", "~$")):
                status = Status.HIDDEN
            elif name in _DBT_FOLDERS and "dbt_project.yml" in entries:
                if os.path.isfile(manifest := folder / name / "manifest.json"):  # noqa: PTH113
                    yield manifest, status
                continue
            elif status is Status.VISIBLE and _is_ignored(prefix + name, is_folder, ignores):
                status = Status.IGNORED
            if is_folder:
                pending.append((folder / name, prefix + name, ignores, status))
            else:
                yield folder / name, _file_status(entry) if status is Status.VISIBLE else status


def is_installed(path: Path) -> bool:
    """Return whether this is a folder of installed packages, which `walk` leaves out."""
    return path.name in _INSTALLED or any(os.path.lexists(path / sign) for sign in _ENVIRONMENT_SIGNS)


def _file_status(entry: os.DirEntry[str]) -> Status:
    with suppress(OSError):
        if entry.is_file():
            return Status.VISIBLE
        if entry.is_dir():
            return Status.LINKED_FOLDER
    return Status.UNREADABLE


def _is_ignored(path: str, is_folder: bool, ignores: list[_IgnoreFile]) -> bool:
    """As in Git, the nearest .gitignore that has a pattern for the path decides."""
    for folder, for_files, for_folders in reversed(ignores):
        verdict = (for_folders if is_folder else for_files).check_file(path[len(folder) :]).include
        if verdict is not None:
            return verdict
    return False


def _ignore_files_above(folder: Path) -> list[_IgnoreFile]:
    """Return the .gitignore files from the root of the repository down to the folder's parent.

    There are none outside a repository, and none if they ignore the folder itself, which the user named.
    """
    chain = [folder, *folder.parents]
    root = next((depth for depth, each in enumerate(chain) if os.path.lexists(each / ".git")), 0)
    ignores: list[_IgnoreFile] = []
    for depth in range(root, 0, -1):
        ignores += _ignore_file(chain[depth])
        if _is_ignored(str(chain[depth - 1]), True, ignores):
            return []
    return ignores


def _ignore_file(folder: Path) -> list[_IgnoreFile]:
    """Return the folder's .gitignore as a list of one, or an empty list if it has none that can be read."""
    path = folder / ".gitignore"
    try:
        text = path.read_text(encoding="utf-8-sig", errors="surrogateescape") if path.is_file() else ""
    except OSError:
        return []
    if not text:
        return []
    from pathspec import GitIgnoreSpec

    lines = [line for line in text.splitlines() if _is_valid(line)]
    # The walk asks about each folder itself, so a pattern for folders only must not be tried on their files.
    for_files = GitIgnoreSpec.from_lines(line for line in lines if not line.rstrip().endswith("/"))
    for_folders = GitIgnoreSpec.from_lines(filter(_is_valid, (re.sub(r"/\s*$", "", line) for line in lines)))
    return [_IgnoreFile(str(folder).rstrip(os.sep) + os.sep, for_files, for_folders)]


def _is_valid(line: str) -> bool:
    """Git passes over a malformed pattern, where pathspec would refuse the whole file."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
