"""Parses YAML with libyaml, which is about ten times faster than PyYAML's own parser."""

import re
from itertools import accumulate
from typing import Any

import yaml

# libyaml recurses in C, so a file that is nested deeply enough would end the process.
_MAX_NESTING = 200
_NESTED_LISTS = re.compile(rf"^ *(?:[-?] +){{{_MAX_NESTING}}}", re.MULTILINE)


def parse_yaml(text: str, *, values_as_text: bool = False) -> Any:
    """Raises `yaml.YAMLError`, `ValueError` or, if the document nests too deeply, `RecursionError`."""
    depths = accumulate(1 if mark in "[{" else -1 for mark in re.findall(r"[][{}]", text))
    if max(depths, default=0) > _MAX_NESTING or _NESTED_LISTS.search(text):
        raise RecursionError
    return yaml.load(text, yaml.CBaseLoader if values_as_text else yaml.CSafeLoader)
