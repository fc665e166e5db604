"""What rendering a template gives."""

from collections.abc import Sequence
from dataclasses import dataclass


def line_at(lines: Sequence[int], number: int) -> int:
    """Given the file's line for each line of a text, return the one for line `number`, or the nearest."""
    return lines[min(max(number, 1), len(lines)) - 1]


@dataclass(frozen=True)
class Rendered:
    text: str
    # For each line of `text`, the line of the template that it came from. Empty if they are the same.
    lines: tuple[int, ...] = ()
    # The template's line, and the reason, for each part that could not be followed.
    gaps: tuple[tuple[int, str], ...] = ()

    def file_line(self, line: int) -> int:
        return line_at(self.lines, line) if self.lines else line

    def through(self, source: "Rendered") -> "Rendered":
        """Given that this was made from the text of `source`, point it at the lines of that one's file."""
        gaps = tuple((source.file_line(line), reason) for line, reason in self.gaps)
        return Rendered(self.text, tuple(map(source.file_line, self.lines)), source.gaps + gaps)


class TemplateFailure(Exception):
    """A template could not be rendered. The reason is published, so it must not quote any value."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(line, reason)
        self.line, self.reason = line, reason


class Pieces:
    """Collects text whose lines do not matter, such as what a macro prints."""

    def __init__(self) -> None:
        self.pieces: list[str] = []

    def add(self, text: str, line: int, *, is_verbatim: bool = False) -> None:
        if text:
            self.pieces.append(text)


class Output(Pieces):
    """Collects pieces of text. Each line belongs to the template line of its first visible character."""

    def __init__(self) -> None:
        super().__init__()
        self._lines = [1]
        self._is_blank = True

    def add(self, text: str, line: int, *, is_verbatim: bool = False) -> None:
        """Add text. The lines of verbatim text follow each other, and all other text has the one `line`."""
        if not text:
            return
        self.pieces.append(text)
        if self._is_blank:
            self._lines[-1] = line
            self._is_blank = text.isspace()
        if "\n" in text:
            breaks = text.count("\n")
            self._lines += range(line + 1, line + breaks + 1) if is_verbatim else [line] * breaks
            self._is_blank = not text.rpartition("\n")[2].strip()

    def rendered(self, gaps: tuple[tuple[int, str], ...] = ()) -> Rendered:
        return Rendered("".join(self.pieces), tuple(self._lines), gaps)
