"""Holds the text of a script, and parses any part of its tokens with sqlglot."""

import logging
import re
from array import array
from bisect import bisect_left
from contextvars import ContextVar
from functools import cached_property, lru_cache
from itertools import pairwise
from threading import get_ident

from sqlglot import Parser, exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.quote_patterns import LINE_BREAK
from lineage_report.sql.script import double_quotes, identifiers, psql, templates
from lineage_report.sql.script.limits import exceeded_limit, node_budget
from lineage_report.sql.script.mentions import Mentions
from lineage_report.sql.script.targets import (
    AMPERSANDS,
    names_table_by_substitution,
    names_table_by_variable,
    written_table,
)
from lineage_report.sql.script.tokens import is_broken, word
from lineage_report.sql.steps import UNSET_CLAUSES, Sql, Unreadable

# The start offset, end offset and line number of some text. These are the first three fields of every step.
Location = tuple[int, int, int]

_TEMPLATE_TAG = re.compile(r"\{\{|\{%|\$\{")
_MAX_UNSET_CLAUSES = 10
_TEMPLATE_REASON = "The statement cannot be parsed: it holds a template tag, so render it first"

# True while we parse. sqlglot's warnings are silenced then, because they quote the SQL with its literals.
_parsing = ContextVar("parsing", default=False)
logging.getLogger("sqlglot").addFilter(lambda _: not _parsing.get())


class UnreadableError(Exception):
    """Raised when a statement cannot be read.

    The message is published as the reason for a gap, so it must not quote any literal.
    """


def _name_window_calls(tokens: list[Token]) -> None:
    """Marks `window` as a name in Spark's `window(ts, '1 day')` and `window.start`."""
    for token, following in pairwise(tokens):
        if token.token_type is TokenType.WINDOW and following.text in ("(", "."):
            token.token_type = TokenType.VAR


def _failing_token(tokens: list[Token], error: Exception) -> Token | None:
    if not (isinstance(error, ParseError) and error.errors):
        return None
    position = error.errors[0].get("line"), error.errors[0].get("col")
    return next((token for token in tokens if (token.line, token.col) == position), None)


@lru_cache(maxsize=64)
def _parser(dialect: Dialect, thread: int) -> Parser:
    """Returns the dialect's parser for one thread. A parser has state, so threads cannot share it."""
    return dialect.parser()


class Source:
    """The text of one script, with the parser for its dialect."""

    def __init__(self, text: str, dialect: Dialect, mentions: Mentions | None = None) -> None:
        self.text = text
        self._mentions = mentions
        self.dialect = dialect
        self._parser = _parser(dialect, get_ident())
        self._has_variables = "$(" in text
        self._has_templates = "${" in text
        name = self._dialect_name = type(dialect).__name__.lower()
        self._has_identifiers = name in identifiers.DIALECTS and "identifier" in text.lower()
        self._has_ambiguous_quotes = double_quotes.are_ambiguous(text, name)
        self._is_for_psql = name in psql.DIALECTS
        self._commands = dialect.tokenizer_class.COMMANDS

    @cached_property
    def _line_breaks(self) -> "array[int]":
        return array("q", map(re.Match.start, LINE_BREAK.finditer(self.text)))

    def note_tables(self, tokens: list[Token]) -> None:
        """Records the tables that the tokens name. A reader must call this before it skips any tokens."""
        if self._mentions is not None:
            self._mentions.scan(tokens, self._dialect_name)

    def line(self, offset: int) -> int:
        return bisect_left(self._line_breaks, offset) + 1 if offset else 1

    def location(self, tokens: list[Token]) -> Location:
        start = tokens[0].start
        return start, tokens[-1].end + 1, self.line(start)

    def statement(self, tokens: list[Token], location: Location | None = None) -> Sql | Unreadable:
        """Parses the tokens of one statement, without its semicolon, into a step.

        The step is Unreadable if parsing fails. If sqlglot has no grammar for the statement, its tree is an
        `exp.Command`.
        """
        location = location or self.location(tokens)
        try:
            return Sql(*location, self.parse(tokens))
        except UnreadableError as error:
            return Unreadable(*location, str(error), written_table(tokens))

    def parse(self, tokens: list[Token], unset_clauses: tuple[str, ...] = ()) -> exp.Expr:
        """Returns the syntax tree of one statement or expression, or raises UnreadableError.

        `unset_clauses` are the variables that were taken out of the tokens because they stand for clauses.
        """
        if not tokens:
            raise UnreadableError("The statement cannot be parsed: it is incomplete")
        kinds = [token.token_type for token in tokens]
        if reason := exceeded_limit(kinds):
            raise UnreadableError(reason)
        if self._has_variables and names_table_by_variable(tokens):
            raise UnreadableError("A $(variable) names one of its tables, so fill it in first")
        present = set(kinds)
        if TokenType.UNKNOWN in present and any(map(is_broken, tokens)):
            raise UnreadableError("The statement cannot be parsed: a quote or comment is not closed")
        if not AMPERSANDS.isdisjoint(present) and names_table_by_substitution(tokens):
            raise UnreadableError("A &variable names one of its tables, so fill it in first")
        if TokenType.WINDOW in present:
            _name_window_calls(tokens)
        if self._has_identifiers:
            tokens = identifiers.with_plain_names(tokens, self.dialect)
        if has_psql_variables := self._is_for_psql and TokenType.COLON in present:
            tokens = psql.with_placeholders(tokens)
        self._parser.max_nodes = node_budget(tokens)
        quiet = _parsing.set(True)
        try:
            trees = self._parser.parse(self._fold_command(tokens), self.text)
        # On malformed text the parser also raises TypeError, IndexError and the like.
        except Exception as error:
            token = _failing_token(tokens, error)
            if token and templates.is_only_variables(token.text) and len(unset_clauses) < _MAX_UNSET_CLAUSES:
                return self.parse([one for one in tokens if one is not token], (*unset_clauses, token.text))
            raise UnreadableError(self._reason(tokens, token)) from None
        finally:
            _parsing.reset(quiet)
            self._parser.reset()
        if not trees or trees[0] is None:
            raise UnreadableError("The statement cannot be parsed")
        if has_psql_variables and any(map(psql.gives_name, trees[0].find_all(exp.Placeholder))):
            raise UnreadableError("A psql variable is part of a name in it, so fill it in first")
        if unset_clauses or (self._has_templates and any("${" in word(token) for token in tokens)):
            # The parser reads a variable that is a whole statement as a column.
            if isinstance(trees[0], exp.Column | exp.Alias):
                raise UnreadableError(_TEMPLATE_REASON)
            trees[0].meta[UNSET_CLAUSES] = (*unset_clauses, *templates.remove_clauses(trees[0]))
            templates.make_values(trees[0])
        if self._has_ambiguous_quotes and TokenType.IDENTIFIER in present:
            double_quotes.mark_possible_strings(trees[0], self.text, self._dialect_name)
        return trees[0]

    def _fold_command(self, tokens: list[Token]) -> list[Token]:
        """Joins all the tokens after a word such as CALL into one string, as the parser expects."""
        if len(tokens) < 2 or tokens[0].token_type not in self._commands:
            return tokens
        start, end = tokens[1].start, tokens[-1].end
        return [tokens[0], Token(TokenType.STRING, self.text[start : end + 1], start=start, end=end)]

    def _reason(self, tokens: list[Token], failing: Token | None) -> str:
        if _TEMPLATE_TAG.search(self.text, tokens[0].start, tokens[-1].end + 1):
            return _TEMPLATE_REASON
        if failing:
            line = self.line(failing.start) - self.line(tokens[0].start) + 1
            return f"The statement cannot be parsed at its line {line}"
        return "The statement cannot be parsed"
