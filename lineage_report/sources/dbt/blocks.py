"""Finds dbt's top-level blocks, such as macros and snapshots, without parsing the Jinja inside them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TAG = re.compile(
    r"\{#.*?(?:#\}|\Z)|\{%[-+]?\s*raw\s*[-+]?%\}.*?(?:\{%[-+]?\s*endraw\s*[-+]?%\}|\Z)"
    r"|\{%[-+]?\s*(?P<end>end)?(?P<kind>macro|snapshot|docs)\b\s*(?P<name>\w*)(?:\s*[-+]?%\})?",
    re.DOTALL,
)


class Block(NamedTuple):
    name: str
    # The line of the opening tag.
    line: int
    body: str
    with_tags: str


def blocks(text: str, kind: str) -> Iterator[Block]:
    opening, line, counted = None, 1, 0
    for tag in _TAG.finditer(text):
        if tag["kind"] != kind:
            continue
        if not tag["end"]:
            opening = tag
        elif opening:
            line += text.count("\n", counted, opening.start())
            counted = opening.start()
            yield Block(opening["name"], line, text[opening.end() : tag.start()], text[counted : tag.end()])
            opening = None
