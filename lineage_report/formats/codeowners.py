"""Parses a CODEOWNERS file in GitHub's or GitLab's syntax, and finds the owner of a path."""

import re
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import has_magic

_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(\s.*)?")
_ENTRY = re.compile(r"((?:\\.|[^\s\\])+)(.*)")
_OWNER = re.compile(r"@@?[\w.-]+(?:/[\w.-]+)*|[\w.+'-]+@[\w.-]+")


@dataclass(frozen=True)
class _Rule:
    section: str
    # The pattern's parts between slashes. `**` stands for any number of folders.
    parts: tuple[str, ...]
    # Text that every matching path holds, which rules out most paths quickly.
    text: str
    matches_files: bool
    matches_folders: bool
    is_exclusion: bool
    owner: str | None

    def matches(self, path: list[str]) -> bool:
        reached = {0}
        for part in self.parts:
            if part == "**":
                reached = set(range(min(reached), len(path) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(path) and fnmatchcase(path[at], part)}
            if not reached:
                return False
        return (self.matches_files and len(path) in reached) or (
            self.matches_folders and min(reached) < len(path)
        )


class CodeOwners:
    def __init__(self, text: str, *, on_gitlab: bool) -> None:
        """A file that has sections is GitLab's, whatever `on_gitlab` says."""
        lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
        on_gitlab = on_gitlab or any(map(_SECTION.fullmatch, lines))
        self._rules: list[_Rule] = []
        section, default = "", None
        for line in lines:
            if heading := _SECTION.fullmatch(line):
                section, default = heading[1].lower(), _first_owner(heading[2] or "")
            elif (entry := _ENTRY.fullmatch(line)) and (on_gitlab or not line.startswith("!")):
                self._rules.append(_rule(section, entry[1], _first_owner(entry[2]) or default, on_gitlab))
        # A rule is tried only on the paths that have its rarest file or folder name.
        names = [[part for part in rule.parts if not has_magic(part)] for rule in self._rules]
        uses = Counter(name for each in names for name in each)
        self._by_name: dict[str, list[int]] = {}
        for number, each in enumerate(names):
            self._by_name.setdefault(min(each, key=uses.__getitem__, default=""), []).append(number)

    def owner_of(self, path: str) -> str | None:
        """Return the owner of a path from the repository's root. The last line that matches wins."""
        parts = path.split("/")
        candidates = sorted(number for name in {"", *parts} for number in self._by_name.get(name, ()))
        matches = [
            rule
            for number in candidates
            if (rule := self._rules[number]).text in path and rule.matches(parts)
        ]
        # GitLab judges each section alone, so one that excludes the file leaves it to the others.
        settled = {rule.section for rule in matches if rule.is_exclusion}
        for rule in reversed(matches):
            if rule.section not in settled and rule.owner:
                return rule.owner
            settled.add(rule.section)
        return None


def _first_owner(text: str) -> str | None:
    """Return the first team in a line's list of owners, or else the first person."""
    owners = [word for word in text.partition("#")[0].replace(",", " ").split() if _OWNER.fullmatch(word)]
    return next((owner for owner in owners if "/" in owner), next(iter(owners), None))


def _rule(section: str, written: str, owner: str | None, on_gitlab: bool) -> _Rule:
    pattern = re.sub(r"\\(.)", r"\1", written.removeprefix("!"))
    text = max(re.split(r"\[.*\]|[*?/]", pattern), key=len)
    # On GitHub, as in .gitignore, a slash inside the pattern also ties it to the root.
    from_root = pattern.startswith("/") or (not on_gitlab and "/" in pattern.rstrip("/"))
    # GitHub has no character ranges.
    parts = [part if on_gitlab else part.replace("[", "[[]") for part in pattern.split("/") if part]
    return _Rule(
        section,
        tuple(parts if from_root else ["**", *parts]),
        text,
        matches_files=not pattern.endswith("/"),
        matches_folders=pattern.endswith("/") or not (on_gitlab or pattern.endswith("/*")),
        is_exclusion=written.startswith("!"),
        owner=owner,
    )
