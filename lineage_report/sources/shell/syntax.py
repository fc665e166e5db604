"""Splits a script into commands. shlex knows no here-documents, substitutions or kinds of quote."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

MAX_DEPTH = 50

_BETWEEN = re.compile(r"(?:[^\S\n]|\\\n)*+(?:#[^\n]*)?")
_OPERATOR = re.compile(r"\d{0,2}(?:<<<|<<-?|[<>]&|>[>|]?|<)|&>>?|&&|\|[|&]?|;;&?|[;&()\n]")
_BARE = re.compile(r"""[^\s;&|()<>'"\\$`]+""")
_QUOTED = re.compile(r'[^"\\$`]+|"')
_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*|[\d@*#?!])|\{(\w+)(?::?[-=?][^{}\n]*)?\})", re.ASCII)
_COMPUTED = re.compile(r"\$\{(?:[^{}\n]|\{[^{}\n]*\})*+\}|\$?\(\((?:[^()\n]|\([^()\n]*\))*+\)\)")
_ANSI = re.compile(r"\$'((?:[^'\\]|\\.)*+)'?", re.DOTALL)


class TooDeepError(Exception):
    pass


@dataclass(frozen=True)
class Variable:
    # Empty for a value that is computed.
    name: str


@dataclass
class Word:
    line: int
    # A list of commands is a substitution, and an integer counts line breaks that the shell removes.
    parts: "list[str | int | Variable | list[Command]]" = field(default_factory=list)
    quoted: bool = False

    @property
    def literal(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))


@dataclass
class Command:
    words: list[Word] = field(default_factory=list)
    fed: Word | None = None
    redirected: bool = False
    # The operator that ends it.
    end: str = ""


def parse(text: str) -> list[Command]:
    return _Parser(text, 1, 0).commands("")


class _Parser:
    def __init__(self, text: str, first_line: int, depth: int) -> None:
        self._text, self._at, self._first_line, self._depth = text, 0, first_line, depth
        self._breaks = [match.start() for match in re.finditer("\n", text)]
        self._documents: list[tuple[Command, Word, bool]] = []

    def commands(self, closer: str) -> list[Command]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooDeepError
        found, brackets = [Command()], 0
        while self._take(_BETWEEN) and self._at < len(self._text):
            command = found[-1]
            if closer and (closer == "`" or not brackets) and self._skip(closer):
                break
            if self._text.startswith("((", self._at) and self._take(_COMPUTED):
                continue
            if not (match := self._take(_OPERATOR)):
                command.words.append(self._word(closer))
            elif "<" in match[0] or ">" in match[0]:
                self._redirect(command, match[0], closer)
            else:
                if match[0] == "\n":
                    self._read_documents()
                    if not command.words:
                        continue
                brackets = max(0, brackets + (match[0] == "(") - (match[0] == ")"))
                command.end = match[0]
                found.append(Command())
        self._depth -= 1
        return found

    def _redirect(self, command: Command, operator: str, closer: str) -> None:
        self._take(_BETWEEN)
        target = self._word(closer)
        if operator.endswith("<<<"):
            command.fed = target
        elif "<<" in operator:
            self._documents.append((command, target, operator.endswith("-")))
        elif operator in (">", ">>", "1>", "&>"):
            command.redirected = True

    def _read_documents(self) -> None:
        for command, delimiter, indented in self._documents:
            first, lines, last = self._line(), [], delimiter.literal
            while self._at < len(self._text):
                line = self._until("\n")
                line = line.lstrip("\t") if indented else line
                if line == last:
                    break
                lines.append(f"{line}\n")
            command.fed = Word(first, quoted=True)
            if delimiter.quoted:
                command.fed.parts.append("".join(lines))
            else:
                _Parser("".join(lines), first, self._depth)._expandable(command.fed, "")
        self._documents.clear()

    def _word(self, closer: str) -> Word:
        word = Word(self._line())
        while (character := self._text[self._at : self._at + 1]) and character != closer:
            if match := self._take(_BARE):
                word.parts.append(match[0])
            elif match := self._take(_ANSI):
                word.quoted = True
                word.parts += [re.sub(r"\\(.)", _unescaped, match[1])]
            elif character in "$`":
                self._expansion(word)
            elif character in "'\"\\":
                word.quoted = True
                self._at += 1
                if character == "'":
                    word.parts.append(self._until("'"))
                elif character == '"':
                    self._expandable(word, '"')
                else:
                    self._escape(word)
            else:
                break
        return word

    def _expandable(self, word: Word, quote: str) -> None:
        while self._at < len(self._text) and not (quote and self._skip(quote)):
            if match := self._take(_QUOTED):
                word.parts.append(match[0])
            elif not self._skip("\\"):
                self._expansion(word)
            elif self._text[self._at : self._at + 1] in f"$`\\\n{quote}":
                self._escape(word)
            else:
                word.parts.append("\\")

    def _escape(self, word: Word) -> None:
        character = self._text[self._at : self._at + 1]
        word.parts.append(1 if character == "\n" else character)
        self._at += len(character)

    def _expansion(self, word: Word) -> None:
        line = self._line()
        if match := self._take(_VARIABLE):
            word.parts.append(Variable(match[1] or match[2]))
        elif self._take(_COMPUTED):
            word.parts.append(Variable(""))
        elif self._skip("$("):
            word.parts += [self.commands(")"), self._line() - line]
        elif self._skip("`"):
            word.parts += [self.commands("`"), self._line() - line]
        else:
            word.parts.append("$")
            self._at += 1

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match

    def _skip(self, text: str) -> bool:
        found = self._text.startswith(text, self._at)
        self._at += len(text) * found
        return found

    def _until(self, character: str) -> str:
        start, end = self._at, self._text.find(character, self._at)
        end = len(self._text) if end < 0 else end
        self._at = min(end + 1, len(self._text))
        return self._text[start:end]

    def _line(self) -> int:
        return self._first_line + bisect_left(self._breaks, self._at)


def _unescaped(match: re.Match[str]) -> str:
    # A written \n is on the same line of the script.
    return " " if match[1] in "nrt" else match[1]
