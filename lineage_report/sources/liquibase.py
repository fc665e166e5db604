"""Reads Liquibase's XML, YAML and JSON changelogs, which decide the order of its SQL files."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from lineage_report.formats.text import HEAD_BYTES, start_of
from lineage_report.options import Options
from lineage_report.sources.kinds import has_suffix
from lineage_report.sources.repository_files import repository_of, settings_in, text_inside

_SUFFIXES = (".xml", ".yaml", ".yml", ".json")
_FORMATTED = re.compile(r"\W*--\s*liquibase formatted sql", re.IGNORECASE)
_CHANGESET = re.compile(r"^(?=--\s*changeset\s)", re.IGNORECASE | re.MULTILINE)
_RUN_ORDER = re.compile(r"^--\s*changeset\s.*\brunOrder:", re.IGNORECASE | re.MULTILINE)
# The changes that may define or fill a table, a view or a routine.
_CHANGES_SCHEMA = re.compile(
    r"(?:create|drop|rename|add|merge)(?:Table|View|Columns?|Procedure|Function|Trigger|LookupTable)|sql"
)
_NOT_LISTED = "No Liquibase changelog gives this file's order, so it is applied in the order of file names"
_HAS_RUN_ORDER = "Liquibase's runOrder is not followed, so the changesets are applied as they are written"
_HAS_OWN_CHANGES = "The Liquibase changelog has changes outside SQL files, which are not read"
_UNREADABLE = "The Liquibase changelog, or a file that it includes, cannot be read"

# An element's name, its attributes, and whether it is inside a rollback.
_Element = tuple[str, Mapping[str, Any], bool]


@dataclass
class Changelogs:
    # The SQL files of each master changelog, in the order in which they run.
    series: list[list[Path]] = field(default_factory=list)
    # The SQL files that only undo a change.
    rollbacks: set[Path] = field(default_factory=set)
    # The changelogs that were read.
    files: list[Path] = field(default_factory=list)
    gaps: dict[tuple[Path, str], None] = field(default_factory=dict)


def is_formatted(text: str) -> bool:
    return bool(_FORMATTED.match(text))


def with_semicolons(text: str) -> str:
    """End the last statement of each changeset, which needs no semicolon in Liquibase."""
    return _CHANGESET.sub(";", text)


def read_changelogs(texts: Mapping[Path, str], others: Collection[Path], options: Options) -> Changelogs:
    """Find the changelogs for the SQL files in `texts`, in the folders above them and among `others`."""
    found = Changelogs()
    formatted = [path for path, text in texts.items() if is_formatted(text)]
    named = [path for path in others if "changelog" in path.name.lower() and has_suffix(path, _SUFFIXES)]
    if not (formatted or named):
        return found
    given = {_real(path): path for path in texts}
    candidates = set(map(_real, others))
    for folder in {_real(path).parent for path in formatted}:
        for above in _folders_above(folder / "_", options):
            candidates.update(above.glob("*"))
    changelogs = [
        _Changelog(path, options)
        for path in sorted(candidates)
        if has_suffix(path, _SUFFIXES)
        and path.is_file()
        and "databaseChangeLog" in start_of(path, HEAD_BYTES)
    ]
    # A master changelog reaches more files than any changelog that it includes.
    seen: set[Path] = set()
    for changelog in sorted(changelogs, key=lambda one: -len(one.reached)):
        new = [path for path in changelog.reached if path not in seen]
        seen.update(new)
        found.series += filter(None, [[given[path] for path in new if path in given]])
        found.files += [path for path in new if has_suffix(path, _SUFFIXES)]
        found.rollbacks.update(given[path] for path in changelog.rollbacks if path in given)
        found.gaps |= {gap: None for gap in changelog.gaps if gap[0] in new}
    listed = {path for paths in found.series for path in paths}
    found.rollbacks -= listed
    for path in formatted:
        if path not in listed and len(listed) + len(formatted) > 1:
            found.gaps[path, _NOT_LISTED] = None
        if _RUN_ORDER.search(texts[path]):
            found.gaps[path, _HAS_RUN_ORDER] = None
    return found


class _Changelog:
    """A changelog with all that it includes, directly or through other changelogs."""

    def __init__(self, path: Path, options: Options) -> None:
        self._options = options
        # Liquibase's search path is not in the changelog. It is usually a folder above it.
        self._search_path = _folders_above(path, options)
        self.reached: dict[Path, None] = {}
        self.rollbacks: set[Path] = set()
        self.gaps: list[tuple[Path, str]] = []
        pending = [path]
        while pending:
            if (file := pending.pop()) not in self.reached:
                self.reached[file] = None
                if has_suffix(file, _SUFFIXES):
                    pending += reversed(list(self._included(file)))

    def _included(self, file: Path) -> Iterator[Path]:
        try:
            for name, attributes, is_rollback in self._elements(file):
                if name in ("include", "includeAll", "sqlFile") and not _is_true(attributes.get("ignore")):
                    paths = self._paths(file, name, attributes)
                    self.rollbacks.update(paths if is_rollback else ())
                    yield from () if is_rollback else paths
                elif attributes.get("runOrder"):
                    self.gaps.append((file, _HAS_RUN_ORDER))
                elif _CHANGES_SCHEMA.fullmatch(name) and not is_rollback:
                    self.gaps.append((file, _HAS_OWN_CHANGES))
        except (ElementTree.ParseError, KeyError, ValueError, OSError, RecursionError):
            self.gaps.append((file, _UNREADABLE))

    def _elements(self, file: Path) -> Iterator[_Element]:
        if file.suffix.lower() != ".xml":
            return _yaml_elements((settings_in(file, self._options) or {})["databaseChangeLog"])
        text = text_inside(file, self._search_path[-1], self._options)
        return _xml_elements(ElementTree.fromstring(text or ""))

    def _paths(self, file: Path, name: str, attributes: Mapping[str, Any]) -> list[Path]:
        written = str(attributes["file" if name == "include" else "path"]).strip().replace("\\", "/")
        written = re.sub(r"^classpath\*?:", "", written).lstrip("/")
        is_relative = _is_true(attributes.get("relativeToChangelogFile", written.startswith(".")))
        places = (_real(folder / written) for folder in ([file.parent] if is_relative else self._search_path))
        path = next(
            (one for one in places if one.is_relative_to(self._search_path[-1]) and one.exists()), None
        )
        # A filter or a comparator is a Java class, which cannot be run here.
        if path is None or attributes.keys() & {"filter", "resourceFilter", "resourceComparator"}:
            self.gaps.append((file, _UNREADABLE))
            return []
        if name != "includeAll":
            return [path]
        depths = range(int(attributes.get("minDepth", 0)), int(attributes.get("maxDepth", 1000)) + 1)
        ending = str(attributes.get("endsWithFilter", "")).lower()
        files = (one for one in path.rglob("*") if has_suffix(one, (".sql", *_SUFFIXES)))
        # Liquibase sorts the paths as text, so `10.sql` runs before `2.sql`.
        return sorted(
            (
                one
                for one in files
                if has_suffix(one, (ending,)) and len(one.relative_to(path).parts) in depths
            ),
            key=Path.as_posix,
        )


def _xml_elements(parent: ElementTree.Element, is_rollback: bool = False) -> Iterator[_Element]:
    for element in parent:
        name = element.tag.rpartition("}")[2]
        yield name, element.attrib, is_rollback
        yield from _xml_elements(element, is_rollback or name == "rollback")


def _yaml_elements(document: object) -> Iterator[_Element]:
    """Yield the elements of a YAML or JSON changelog in order. What an alias repeats is yielded once."""
    pending: list[tuple[str, object, bool]] = [("", document, False)]
    seen: set[int] = set()
    while pending:
        name, value, is_rollback = pending.pop()
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            is_rollback |= name == "rollback"
            children = value.items() if isinstance(value, dict) else [(name, one) for one in value]
            pending += [(str(key), child, is_rollback) for key, child in reversed(list(children))]
            yield from [(name, value, is_rollback)] if isinstance(value, dict) else []
        elif name == "sql":
            yield name, {}, is_rollback


def _folders_above(path: Path, options: Options) -> list[Path]:
    """Return the folders from a file's own up to the root of its repository."""
    root = repository_of(path, options)
    return [folder for folder in path.parents if folder.is_relative_to(root)] or [path.parent]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_true(value: object) -> bool:
    return str(value).lower() == "true"
