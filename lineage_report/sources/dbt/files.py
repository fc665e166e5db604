"""Reads a dbt project's text and YAML files. A file that cannot be read becomes a gap."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.formats.yaml_text import parse_yaml
from lineage_report.reuse import kept_results
from lineage_report.templating.limits import RefusedError, size_of

Yaml = dict[str, Any]


@dataclass
class Files:
    encoding: str | None = None
    # (file, line, reason) for each problem that belongs to no model.
    gaps: list[tuple[Path, int, str]] = field(default_factory=list)

    def text(self, path: Path) -> str | None:
        try:
            return read_text(path, self.encoding)
        except (LineageError, OSError, UnicodeError):
            self.gaps.append((path, 1, "The file cannot be read as text"))
            return None

    def yaml(self, path: Path) -> Yaml:
        """Return the mapping in a YAML file, or an empty one if the file is missing or invalid."""
        text = (self.text(path) if path.is_file() else None) or ""
        try:
            if (kept := kept_results("yaml")) is None:
                content = _parse(text)
            elif text in kept:
                # Each read gets a copy of its own, as a template may change a value.
                content = pickle.loads(kept[text])
            else:
                kept[text] = pickle.dumps(content := _parse(text))
        except (yaml.YAMLError, ValueError) as error:
            # The error's own text quotes the file, which may hold a password.
            mark = getattr(error, "problem_mark", None)
            self.gaps.append((path, mark.line + 1 if mark else 1, "The file is not valid YAML"))
        except (RecursionError, RefusedError):
            self.gaps.append((path, 1, "The YAML is too large or nested too deeply"))
        else:
            return mapping(content)
        return {}


def _parse(text: str) -> object:
    content = parse_yaml(text)
    if "&" in text:
        # Anchors let a short file stand for a huge value.
        size_of(content)
    return content


def mapping(value: object) -> Yaml:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def named_entries(value: object) -> list[Yaml]:
    """Return the entries of a YAML list such as `models:` or `columns:`, each of which has a name."""
    return [entry for entry in as_list(value) if mapping(entry).get("name") is not None]
