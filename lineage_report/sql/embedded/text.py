"""A string that a program builds: it may have unknown parts, and it remembers the lines that it came from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

MAX_CHARACTERS = 2_000_000

# Private-use characters enclose the name of an unknown part. `${name}` would be changed by `str.format`.
_OPEN, _CLOSE = "\ue020", "\ue021"
UNKNOWN_PART = re.compile(f"{_OPEN}(\\w+){_CLOSE}")


class LimitError(Exception):
    """The program is too large to follow. The message is published as the reason for a gap."""


@dataclass(frozen=True, slots=True)
class Text:
    value: str
    # The program's line for each line of the value. It is 0 for text that was not written in this file.
    lines: tuple[int, ...]
    # True for a default that a caller or the environment may override, so that it decides no `if`.
    is_default: bool = False

    @staticmethod
    def of(value: str, line: int = 0) -> "Text":
        return Text(value, (line,) * (value.count("\n") + 1))

    @staticmethod
    def unknown(name: str) -> "Text":
        return Text.of(_OPEN + (re.sub(r"\W+", "_", name).strip("_") or "value") + _CLOSE)

    @staticmethod
    def located(value: str, source: Sequence[str], first: int, last: int) -> "Text":
        """Return the value of a literal that spans the lines `first` to `last` of the source.

        Escapes and adjacent literals make its lines differ from the source's, so each one is looked up.
        """
        if first == last:
            return Text.of(value, first)
        if value.count("\n") == last - first:
            return Text(value, tuple(range(first, last + 1)))
        lines, start = [], first
        for part in value.split("\n"):
            if words := part.strip()[:12]:
                nearby = range(start, min(last, start + 50, len(source)) + 1)
                if found := next((line for line in nearby if words in source[line - 1]), 0):
                    first, start = found, found + 1
            lines.append(first)
        return Text(value, tuple(lines))

    @property
    def is_known(self) -> bool:
        return _OPEN not in self.value

    @property
    def shown(self) -> str:
        """The value, with each unknown part as `${name}`."""
        return UNKNOWN_PART.sub(r"${\1}", self.value)

    def cut(self, start: int, end: int | None = None) -> "Text":
        value, first = self.value[start:end], self.value.count("\n", 0, start)
        return Text(value, self.lines[first : first + value.count("\n") + 1], self.is_default)

    def stripped(self, characters: str | None = None) -> "Text":
        start = len(self.value) - len(self.value.lstrip(characters))
        return self.cut(start, len(self.value.rstrip(characters)))

    def substituted(self, pattern: re.Pattern[str], new: Callable[[re.Match[str]], "Text | str"]) -> "Text":
        def pieces() -> Iterable[Text | str]:
            position = line = 0
            for match in pattern.finditer(self.value):
                before = self.value[position : match.start()]
                yield Text(before, self.lines[line : line + before.count("\n") + 1])
                line += before.count("\n")
                part = new(match)
                is_same = part == match[0]
                yield Text(match[0], self.lines[line : line + match[0].count("\n") + 1]) if is_same else part
                position, line = match.end(), line + match[0].count("\n")
            yield Text(self.value[position:], self.lines[line:])

        return concat(pieces())

    def placed(self, line: int) -> "Text":
        """Give each line that has no number the number of the line before it, or else `line`."""
        lines = []
        for own in self.lines:
            lines.append(line := own or line)
        return Text(self.value, tuple(lines))


def concat(parts: Iterable[Text | str]) -> Text:
    """Join the parts. A line that is made of several parts is numbered as its first words are."""
    values: list[str] = []
    lines, size, has_words, is_default = [0], 0, False, False
    for part in parts:
        text = Text.of(part) if isinstance(part, str) else part
        if (size := size + len(text.value)) > MAX_CHARACTERS:
            raise LimitError(f"The code builds a text of over {MAX_CHARACTERS:,} characters")
        if not (has_words and lines[-1]):
            lines[-1] = text.lines[0] or lines[-1]
        lines += text.lines[1:]
        has_words = bool(text.value.rpartition("\n")[2].strip()) or (has_words and len(text.lines) == 1)
        is_default |= text.is_default
        values.append(text.value)
    return Text("".join(values), tuple(lines), is_default)


def joined(separator: Text | str, parts: Iterable[Text | str]) -> Text:
    return concat([each for part in parts for each in (separator, part)][1:])
