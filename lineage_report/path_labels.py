"""Shortens file paths for display in a report, so that they do not reveal a user's name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_HOME = re.compile(
    r"^(?![a-z0-9]{2,}://[^/])(?:.*[/\\])?(?:home|Users)[/\\][^/\\]+[/\\]|^/root/", re.IGNORECASE
)
_copy: ContextVar[Path | None] = ContextVar("copy", default=None)


@contextmanager
def labelling_copy(folder: Path) -> Iterator[None]:
    """Name the files in a temporary copy like their originals: `folder`/srv/etl/a.sql as /srv/etl/a.sql."""
    token = _copy.set(folder)
    try:
        yield
    finally:
        _copy.reset(token)


def _original(path: Path) -> Path:
    copy = _copy.get()
    return copy.anchor / path.relative_to(copy) if copy and path.is_relative_to(copy) else path


def public_path(path: Path) -> str:
    """Return the path relative to the working directory, or else with `~` in place of the home folder.

    The name of a home folder would reveal the name of a user.
    """
    if not path.is_absolute():
        return without_home(path.as_posix())
    path = _original(path)
    for base, shown in ((_original(Path.cwd()), ""), (Path.home(), "~/")):
        if path.is_relative_to(base) and base.parent != base and base != Path.home().parent:
            return shown + path.relative_to(base).as_posix()
    return without_home(path.as_posix())


def without_home(path: str) -> str:
    return _HOME.sub("~/", path)


def files_label(paths: Sequence[Path]) -> str:
    """Return a label for some files: the name of a single file, or text such as "12 files under etl/"."""
    if len(paths) == 1:
        return paths[0].name
    shared = set.intersection(*(set(path.resolve().parents) for path in paths))
    folder = max(shared, key=lambda path: len(path.parts), default=Path())
    named = folder.name and folder != Path.home()
    return f"{len(paths):,} files" + (f" under {folder.name}/" if named else "")
