"""Works out the text of a constant expression, such as `'DELETE FROM ' || 't'`, for reading dynamic SQL."""

import re

from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.plsql.reader import MAX_DEPTH, Reader
from lineage_report.sql.script.scan import Tokens, bracketed, read_variable, split, word_at
from lineage_report.sql.script.tokens import STRINGS

# The longest constant text that is worked out. A longer one counts as unknown. Without a limit, repeating
# `s := s || s` would use up all memory.
MAX_LENGTH = 200_000

_FORMAT_SPECIFIER = re.compile(r"%(?:(\d{1,4})\$)?(.)")


def constant_text(reader: Reader, tokens: Tokens, depth: int = 0) -> str | None:
    """Returns the text that the expression always has, or None if it is known only when the code runs."""
    return _joined(reader, split(tokens, "||"), depth) if tokens and depth < MAX_DEPTH else None


def _joined(reader: Reader, parts: list[Tokens], depth: int) -> str | None:
    texts = []
    length = 0
    for part in parts:
        text = _operand(reader, part, depth + 1)
        if text is None or (length := length + len(text)) > MAX_LENGTH:
            return None
        texts.append(text)
    return "".join(texts)


def _operand(reader: Reader, tokens: Tokens, depth: int) -> str | None:
    if all(token.token_type in STRINGS or token.token_type is TokenType.NUMBER for token in tokens):
        return "".join(token.text for token in tokens)
    function = word_at(tokens, 0)
    inside, after = bracketed(tokens, int(function != "("))
    if not inside or after < len(tokens):
        name, after = read_variable(tokens, int(function == "$"))
        return reader.constants.get(name) if after == len(tokens) else None
    if depth >= MAX_DEPTH:
        return None
    if function == "(":
        return constant_text(reader, inside, depth)
    if function == "CONCAT":
        return _joined(reader, split(inside), depth)
    if function == "CHR" and len(inside) == 1:
        return {"9": "\t", "10": "\n", "13": "\r", "39": "'"}.get(inside[0].text)
    return _formatted(reader, split(inside), depth) if function == "FORMAT" else None


def _formatted(reader: Reader, arguments: list[Tokens], depth: int) -> str | None:
    template = constant_text(reader, arguments[0], depth) if arguments else None
    if template is None:
        return None
    values = [constant_text(reader, argument, depth) for argument in arguments[1:]]
    pieces: list[str] = []
    copied = position = length = 0
    for found in _FORMAT_SPECIFIER.finditer(template):
        text: str | None = "%"
        if found[2] != "%":
            position = int(found[1] or position + 1)
            if not 0 < position <= len(values):
                return None
            text, argument = values[position - 1], arguments[position]
            if found[2] == "L":
                # `%L` gives a quoted value, which cannot change the statement's structure. So the argument's
                # expression can replace it.
                text = f"({reader.source.text[argument[0].start : argument[-1].end + 1]})"
            elif found[2] == "I" and text is not None:
                text = '"' + text.replace('"', '""') + '"'
        if text is None or (length := length + len(text)) > MAX_LENGTH:
            return None
        pieces += template[copied : found.start()], text
        copied = found.end()
    return "".join(pieces) + template[copied:]
