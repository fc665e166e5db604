"""Tokenizes code that has PostgreSQL's numbered parameters.

In `($1,$2)`, sqlglot would read `$1,$` as the start of a string in dollar quotes.
"""

import re
from collections.abc import Iterator

from sqlglot.dialects.dialect import Dialect
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.script.scan import Tokens
from lineage_report.sql.script.tokens import tokenize_in_parts

_GLUED_PARAMETER = re.compile(r"(?<![\w$])\$(?=\d[^\s$]{0,500}\$)")
# A private-use Unicode character that replaces the `$` of a parameter during tokenizing. The tokenizer reads
# it as the start of a name.
_STAND_IN = "\ue024"


def tokenize_code(code: str, dialect: Dialect, offset: int = 0) -> Tokens:
    """Returns the tokens of `code`, with positions in the whole script, where the code starts at `offset`."""
    tokens = [token for part in tokenize_code_in_parts(code, dialect) for token in part]
    for token in tokens if offset else ():
        token.start += offset
        token.end += offset
    return tokens


def tokenize_code_in_parts(code: str, dialect: Dialect) -> Iterator[Tokens]:
    start = int(code.startswith("\ufeff"))
    if "$" in dialect.tokenizer_class.HEREDOC_STRINGS and "$" in code and _GLUED_PARAMETER.search(code):
        return map(_with_parameters, tokenize_in_parts(_GLUED_PARAMETER.sub(_STAND_IN, code), dialect, start))
    return tokenize_in_parts(code, dialect, start)


def _with_parameters(masked: Tokens) -> Tokens:
    tokens = []
    for token in masked:
        if token.token_type is TokenType.VAR and token.text.startswith(_STAND_IN):
            tokens.append(Token(TokenType.PARAMETER, "$", start=token.start, end=token.start))
            token = Token(TokenType.NUMBER, token.text[1:], start=token.start + 1, end=token.end)
        token.text = token.text.replace(_STAND_IN, "$")
        tokens.append(token)
    return tokens
