"""Recognizes the files of migration tools, puts them in order, and leaves out the parts that undo them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lineage_report.sources.liquibase import is_formatted, with_semicolons

_FLYWAY = re.compile(r"([VUB])(\d+(?:[._]\d+)*)__|R__")
_NUMBER = re.compile(r"[vV]?(\d+(?:[._-]\d+)*)(?![^\W_])")
_UP_NAME = re.compile(r"[._-]up\.\w+$|^[\d.]+\.do\.", re.IGNORECASE)
_DOWN_NAME = re.compile(r"\.(?:down|undo|rollback)\.", re.IGNORECASE)
_MAYBE_DOWN_NAME = re.compile(r"[_-](?:down|undo|rollback)(\.\w+)$", re.IGNORECASE)
_FOLDER = re.compile(r"(?:.*[_.-])?migrations|migrate|flyway", re.IGNORECASE)
# The comments that start the sections of dbmate, goose, sql-migrate, MyBatis Migrations and Play.
_SECTION = re.compile(
    r"^\W?[ \t]*(?:--|#)[ \t-]*(?:migrate:|\+goose[ \t]+|\+migrate[ \t]+|!|//[ \t]*@)(up|down|undo)s?\b.*",
    re.IGNORECASE | re.MULTILINE,
)
_DIGITS = re.compile(r"(\d+)")


class Migration(NamedTuple):
    """A file's place in the series of migrations that build one database."""

    series: str
    position: int


class _File(NamedTuple):
    path: Path
    folder: Path
    # None for a file without a version, such as a repeatable migration. Those run last.
    version: tuple[int, ...] | None


def is_undo(path: Path) -> bool:
    """Whether a file undoes a migration, as `U2__x.sql`, `2_x.down.sql` and `2_x/down.sql` do."""
    if flyway := _FLYWAY.match(path.name):
        return flyway[1] == "U"
    if path.stem.lower() == "down":
        return any(path.with_stem(stem).exists() for stem in ("up", "migration"))
    if not _NUMBER.match(path.name):
        return False
    # `03_drill_down.sql` is an ordinary name, unless there is a file that it undoes.
    counterparts = {_MAYBE_DOWN_NAME.sub(ending, path.name) for ending in (r"_up\1", r"-up\1")} - {path.name}
    return bool(_DOWN_NAME.search(path.name)) or any(path.with_name(one).exists() for one in counterparts)


def without_undo(text: str) -> str:
    """Blank the down sections of a migration. Every line keeps its number."""
    if is_formatted(text):
        # Liquibase's rollbacks are in comments already.
        return with_semicolons(text)
    markers = list(_SECTION.finditer(text))
    ends = [marker.start() for marker in markers[1:]] + [len(text)]
    for marker, end in reversed(list(zip(markers, ends, strict=False))):
        if marker[1].lower() != "up":
            text = text[: marker.start()] + re.sub(r"[^\r\n]+", "", text[marker.start() : end]) + text[end:]
    return text


def find_migrations(texts: Mapping[Path, str], listed: Sequence[list[Path]]) -> dict[Path, Migration]:
    """Find the files that are migrations. A number alone, as in `etl/01_load.sql`, does not make one.

    `listed` has the series whose order a changelog gives.
    """
    found = {path: Migration(str(paths[0]), at) for paths in listed for at, path in enumerate(paths)}
    folders: dict[Path, list[_File]] = defaultdict(list)
    certain: set[Path] = set()
    for path, text in texts.items():
        if path in found:
            continue
        file, is_certain = _recognized(path, text)
        if is_certain or file.version:
            folders[file.folder].append(file)
        if is_certain:
            certain.add(file.folder)
    roots: dict[Path, list[list[_File]]] = defaultdict(list)
    for folder, files in folders.items():
        if folder in certain:
            roots[_root(folder)].append(files)
    for groups in roots.values():
        # Subfolders such as `2026/` and `2027/` are one series. `mysql/` and `postgres/` repeat versions.
        versions = [one for files in groups for one in {file.version for file in files} if one]
        is_one_series = len(set(versions)) == len(versions)
        for files in [list(chain(*groups))] if is_one_series else groups:
            files.sort(key=_order)
            found |= {file.path: Migration(str(files[0].path), at) for at, file in enumerate(files)}
    return found


def _recognized(path: Path, text: str) -> tuple[_File, bool]:
    """Return a file's folder and version, and whether it is certainly a migration."""
    folder = path.absolute().parent
    if flyway := _FLYWAY.match(path.name):
        return _File(path, folder, _version(flyway[2]) if flyway[2] else None), True
    # Prisma and Diesel give each migration a folder.
    if path.stem.lower() in ("migration", "up") and (number := _NUMBER.match(folder.name)):
        return _File(path, folder.parent, _version(number[1])), True
    number = _NUMBER.match(path.name)
    is_named = number and (_UP_NAME.search(path.name) or _is_migrations_folder(folder))
    is_certain = is_named or is_formatted(text) or (number and _SECTION.search(text))
    return _File(path, folder, _version(number[1]) if number else None), bool(is_certain)


def _is_migrations_folder(folder: Path) -> bool:
    return any(
        _FOLDER.fullmatch(one.name) or one.parts[-2:] == ("db", "migration")
        for one in (folder, folder.parent)
    )


def _root(folder: Path) -> Path:
    """Return the folder whose subfolders may hold more of the same series."""
    named = (
        one for one in (folder, *folder.parents[:2]) if re.search("(?i)migrat|flyway|changelog", one.name)
    )
    return next(named, folder.parent if folder.name.lower() in ("versioned", "repeatable") else folder)


def _version(text: str) -> tuple[int, ...]:
    # Diesel writes a timestamp as `2027-01-02-110000`, and used to write `20270102110000`.
    is_timestamp = re.match(r"\d{4}-\d\d-\d\d-\d{6}", text)
    return tuple(map(int, _DIGITS.findall(text.replace("-", "", 3) if is_timestamp else text)))


def _order(file: _File) -> tuple[object, ...]:
    name = file.path.stem
    # Flyway runs repeatable migrations in the order of their descriptions, as text.
    natural = [int(part) if at % 2 else part for at, part in enumerate(_DIGITS.split(name))]
    return file.version is None, file.version or (), [name] if name.startswith("R__") else natural, file.path
