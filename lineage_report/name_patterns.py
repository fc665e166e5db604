"""The config's patterns over the names of tables and columns, such as `*.fin_*.*`."""

import re
from dataclasses import dataclass

MAX_LENGTH = 1000
_TOKEN = re.compile(r"\[!?+[^\]]+\]|\*+|.", re.DOTALL)


@dataclass(frozen=True)
class NamePattern:
    """One pattern of a config entry such as `finance = ["*.fin_*.*"]`."""

    # The entry's key: an owner or a tag.
    label: str
    glob: str
    # Its line in the config file. None for the sample's own patterns.
    line: int | None = None

    @property
    def expression(self) -> str:
        """A regular expression, valid in RE2 and in Python, that finds a match in a lower-case name.

        It matches the whole name or its last parts, so `sales.orders` also matches `prod.sales.orders`.
        """
        return f"(?s)(?:^|[.:]){''.join(map(_translate, _TOKEN.findall(self.glob.lower())))}$"

    @property
    def longest_text(self) -> str:
        """The longest text that every matching name holds. Looking for it first saves most of the time."""
        return max(re.split(r"\[[^\]]+\]|[*?]", self.glob.lower()), key=len)

    def check(self) -> None:
        """Raise `ValueError`, with the cause and the remedy, if the pattern is malformed."""
        if not self.glob or len(self.glob) > MAX_LENGTH:
            raise ValueError(f"it must have from 1 to {MAX_LENGTH:,} characters")
        if "," in self.glob:
            raise ValueError('it has a comma. Write several patterns as a list, such as ["a.*", "b.*"]')
        if self.glob[0] in "+^" or self.glob[-1] in "+$" or "\\." in self.glob:
            raise ValueError("it is neither a selector nor a regular expression. Write * for any text")
        if "" in self.glob.split(".") and "/" not in self.glob:
            raise ValueError("a part of the name is empty. Write * for any text, as in sales.*")
        try:
            re.compile(self.expression)
        except re.error as error:
            raise ValueError(f"it has a {error.msg}") from None


def _translate(token: str) -> str:
    if token in ("[", "]") or token == "[!]":
        raise ValueError(f"its '{token[0]}' has no partner. Write ? for the character itself")
    if token.startswith("["):
        characters = "".join(each if each == "-" else escaped(each) for each in token[1:-1].removeprefix("!"))
        return f"[{'^' if token[1] == '!' else ''}{characters}]"
    return {"*": ".*", "?": "."}.get(token[0]) or escaped(token)


def escaped(character: str) -> str:
    return f"\\x{ord(character):02x}" if character.isascii() and not character.isalnum() else character
