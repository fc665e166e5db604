"""Text files as editors save them, and their names as a report may show them."""

import re
from collections.abc import Sequence
from pathlib import Path

from lineage_report.errors import LineageError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030"]
MAX_TEXT_BYTES = 200_000_000

_HOME = re.compile(
    r"^(?![a-z0-9]{2,}://[^/])(?:.*[/\\])?(?:home|Users)[/\\][^/\\]+[/\\]|^/root/", re.IGNORECASE
)


def read_text(path: Path) -> str:
    import charset_normalizer

    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise LineageError(
                f"{path} is over {MAX_TEXT_BYTES // 10**6} MB. Split it, or leave its data out."
            )
        content = path.read_bytes()
    except OSError as error:
        raise LineageError(f"{path}: cannot be read ({error.strerror or error}).") from None
    # SQL in UTF-16 always has zero bytes, and without them ASCII can pass for it.
    encodings = ENCODINGS if b"\0" in content else ["utf_8", "gb18030", "cp1252"]
    match = charset_normalizer.from_bytes(
        content, cp_isolation=encodings, preemptive_behaviour=False, threshold=1.0
    ).best()
    if match is None:
        raise LineageError(f"{path} is not text in UTF-8, UTF-16, GBK or Windows-1252. Save it as UTF-8.")
    return str(match).removeprefix("\ufeff")


def public_path(path: Path) -> str:
    """A path with no home folder in it, since that names a user."""
    for base, shown in ((Path.cwd(), ""), (Path.home(), "~/")):
        if path.is_relative_to(base) and base.parent != base and base != Path.home().parent:
            return shown + path.relative_to(base).as_posix()
    return without_home(path.as_posix())


def without_home(path: str) -> str:
    return _HOME.sub("~/", path)


def files_label(paths: Sequence[Path]) -> str:
    """One file's name, or how many files there are and the folder that they share."""
    if len(paths) == 1:
        return paths[0].name
    shared = set.intersection(*(set(path.resolve().parents) for path in paths))
    folder = max(shared, key=lambda path: len(path.parts), default=Path())
    named = folder.name and folder != Path.home()
    return f"{len(paths):,} files" + (f" under {folder.name}/" if named else "")
