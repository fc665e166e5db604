"""Shortens long SQL text that very many rows repeat, such as a sum of 4,000 columns on its 4,000 edges.

Every row has its own copy, in the store and in the exports. Uncut, their size would be quadratic.
"""

from collections import Counter
from collections.abc import Iterable

# How many characters one text may take on all its rows together, and the least that each row keeps.
MAX_CHARACTERS, MIN_CHARACTERS_PER_ROW = 1_000_000, 200


def shortened_texts(texts: Iterable[str | None]) -> dict[str | None, str]:
    """Given the text of each row, return the short form of those texts that need one."""
    return {
        text: f"{text[:length]}…"
        for text, rows in Counter(texts).items()
        if text and len(text) > (length := max(MAX_CHARACTERS // rows, MIN_CHARACTERS_PER_ROW))
    }


def shortened_sql(text: str, rows: str) -> str:
    """Return a DuckDB expression that shortens `text` in the same way, when `rows` rows repeat it."""
    length = f"greatest({MAX_CHARACTERS} // {rows}, {MIN_CHARACTERS_PER_ROW})"
    return f"if(length({text}) > {length}, left({text}, {length}) || '…', {text})"
