"""Finds where the lines of a statement are in its redacted text, which lacks comments and long strings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from lineage_report.sql.quoting import AmbiguousQuoting, pieces

# Numbers and `?` are left out, as redaction turns the one into the other.
_TOKEN = re.compile(r"\n|(?<!\w)[^\W\d]\w*|[(),]")


class ShownLines:
    def __init__(self, text: str, shown: str | None, dialect: str | None) -> None:
        self._text, self._shown, self._dialect = text, shown or "", dialect
        self._has_same_lines = bool(shown) and text.count("\n") == self._shown.count("\n")

    def span(self, first: int | None, last: int | None) -> tuple[int | None, int | None]:
        """Return the shown lines that hold the lines `first` to `last` of the text, or (None, None).

        >>> ShownLines("select\\n-- a\\n a\\nfrom t", "select\\n a\\nfrom t", None).span(3, 4)
        (2, 3)
        """
        if first is None or last is None or not self._shown:
            return None, None
        if self._has_same_lines:
            return first, last
        before, after = self._token_lines
        start, end = bisect_left(before, first), bisect_right(before, last)
        return (after[start], after[end - 1]) if start < end else (None, None)

    @cached_property
    def _token_lines(self) -> tuple[list[int], list[int]]:
        """For each token that both texts have, its line in the one and in the other."""
        before, after = [], []
        original = self._tokens(self._text)
        for token, shown_line in self._tokens(self._shown):
            # Redaction only removes tokens, so the next one that is the same is its match.
            line = next((line for other, line in original if other == token), None)
            if line is None:
                break
            before.append(line)
            after.append(shown_line)
        return before, after

    def _tokens(self, text: str) -> Iterator[tuple[str, int]]:
        line = 1
        try:
            for kind, piece in pieces(text, self._dialect):
                if kind in ("comment", "string"):
                    line += piece.count("\n")
                    continue
                for token in _TOKEN.findall(piece):
                    if token == "\n":
                        line += 1
                    else:
                        yield token, line
        except AmbiguousQuoting:
            # A text that was cut short may end inside a quoted name.
            return
