"""Tracks the values of T-SQL variables through IF, ELSE, WHILE and CATCH.

After `SET @t = 'a' IF ... SET @t = 'b'`, the variable may hold either text. Dynamic SQL that uses it is then
read once for each.
"""

from dataclasses import dataclass, field
from itertools import product

from lineage_report.sql.script.tokens import STRINGS
from lineage_report.sql.script.tsql.fragment import Fragment

# The texts that a variable may hold, one for each path through the branches. It is None when the value is not
# a constant.
Texts = tuple[str, ...] | None

MAX_TEXTS = 8
MAX_TEXT_LENGTH = 200_000
_MAX_NESTING = 10
_MAX_BRANCH_DEPTH = 50


@dataclass(slots=True)
class _Branch:
    """The body of an IF, ELSE, WHILE or CATCH that is being read."""

    kind: str
    start: int
    # The number of open BEGIN blocks in the branch. With none, the branch ends after its next statement.
    blocks: int = 0
    before: dict[str, Texts] = field(default_factory=dict)
    # In an ELSE, this holds the values that the IF branch gave its variables.
    if_values: dict[str, Texts] = field(default_factory=dict)


class ControlFlow:
    """The open branches of one batch, and the texts that each variable may hold."""

    def __init__(self) -> None:
        self._branches: list[_Branch] = []
        self._loops = 0
        self._texts: dict[str, Texts] = {}
        self._never_constant: set[str] = set()
        # For each variable, the offset of the earliest assignment whose value it may still hold.
        self._assigned_at: dict[str, int] = {}

    @property
    def is_in_loop(self) -> bool:
        return self._loops > 0

    def enter(self, kind: str, start: int) -> None:
        self._branches.append(_Branch(kind, start))
        self._loops += kind == "WHILE"

    def begin_block(self) -> None:
        if self._branches:
            self._branches[-1].blocks += 1

    def end_block(self) -> None:
        if self._branches and self._branches[-1].blocks:
            self._branches[-1].blocks -= 1

    def end_statement(self, before_else: bool, position: int) -> list[int]:
        """Closes each branch that ends with this statement, and returns where each closed loop started."""
        loops: list[int] = []
        while self._branches and not self._branches[-1].blocks:
            branch = self._branches.pop()
            if branch.kind == "WHILE":
                self._loops -= 1
                loops.append(branch.start)
            left = {name: self._texts.get(name) for name in branch.before}
            self._texts.update(branch.before)
            if before_else and branch.kind == "IF":
                self._branches.append(_Branch("ELSE", position, if_values=left))
                break
            for name in left | branch.if_values:
                unchanged = self._texts.get(name)
                self.set_texts(
                    name, _either(left.get(name, unchanged), branch.if_values.get(name, unchanged))
                )
        return loops

    def keeps_earlier_value(self, names: tuple[str, ...], position: int, is_constant: bool) -> bool:
        """Records an assignment, and returns whether the variables may still hold an earlier value.

        They may if the assignment is in a branch that might not run.
        """
        start = self._branches[-1].start if self._branches else -1
        keeps = any(self._assigned_at.get(name, position) < start for name in names)
        for name in names:
            if not keeps:
                self._assigned_at.pop(name, None)
            if not is_constant:
                self._assigned_at.setdefault(name, position)
        return keeps

    def set_texts(self, name: str, texts: Texts) -> None:
        # Treat a variable that is set in very deeply nested branches as unknown. This limits the time,
        # because closing each branch goes through all of its variables.
        if len(self._branches) > _MAX_BRANCH_DEPTH:
            self._never_constant.add(name)
            return
        if self._branches:
            self._branches[-1].before.setdefault(name, self._texts.get(name))
        self._texts[name] = texts

    def assign_text(self, name: str, value: Fragment) -> None:
        grows_in_loop = self._loops and name.upper() in value.words and self._is_older_than_branch(name)
        self.set_texts(name, None if grows_in_loop else self.texts(value))

    def _is_older_than_branch(self, name: str) -> bool:
        return name not in self._branches[-1].before

    def texts(self, value: Fragment, depth: int = 0) -> Texts:
        """Returns every text that an expression may have, or None unless it is built only from constants."""
        terms = []
        combinations, length = 1, 0
        for term in value.split("+"):
            texts = self._term(term, depth)
            if texts is None:
                return None
            combinations *= len(texts)
            length += max(map(len, texts), default=0)
            if combinations > MAX_TEXTS or length > MAX_TEXT_LENGTH:
                return None
            terms.append(texts)
        return tuple(dict.fromkeys("".join(parts) for parts in product(*terms))) if terms else None

    def _term(self, term: Fragment, depth: int) -> Texts:
        head = term.words[0]
        if len(term) == 1:
            if term.tokens[0].token_type in STRINGS:
                return (term.tokens[0].text,)
            if head == "NULL":
                return ()
            return None if term.name(0) in self._never_constant else self._texts.get(term.name(0))
        opening = int(head != "(")
        if depth > _MAX_NESTING or term.at(opening) != "(" or term.after_group(opening) != len(term):
            return None
        inside = term.inside(opening)
        match head:
            case "(":
                return self.texts(inside, depth + 1)
            case "CHAR" | "NCHAR" if inside.words in (["9"], ["10"], ["13"], ["32"], ["39"]):
                return (chr(int(inside.words[0])),)
            case "CONCAT":
                words = ["+" if word == "," else word for word in inside.words]
                return self.texts(Fragment(inside.tokens, words), depth + 1) or None
            case "CAST" if inside.words[-2:] == ["MAX", ")"]:
                return self.texts(inside[: inside.find(("AS",))], depth + 1)
            case "QUOTENAME" if names := self.texts(inside, depth + 1):
                return tuple(f"[{name.replace(']', ']]')}]" for name in names)
            case "REPLACE":
                return self._replaced([self.texts(part, depth + 1) for part in inside.split()])
        return None

    @staticmethod
    def _replaced(arguments: list[Texts]) -> Texts:
        match arguments:
            case [tuple(texts), (old,), (new,)] if old:
                if all(len(text) + text.count(old) * len(new) <= MAX_TEXT_LENGTH for text in texts):
                    return tuple(text.replace(old, new) for text in texts)
        return None


def _either(first: Texts, second: Texts) -> Texts:
    if first is None or second is None:
        return None
    texts = tuple(dict.fromkeys(first + second))
    return texts if len(texts) <= MAX_TEXTS else None
