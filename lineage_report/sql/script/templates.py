"""Reads variables that a client fills in before it sends the SQL, such as `${month}` or `${hivevar:db}`.

In a name such as `sales_${month}`, the variable stays as it is written, unless the script sets it. Anywhere
else it counts as a value.
"""

import re
from collections.abc import Iterable, Iterator

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from lineage_report.sql.quote_patterns import TEMPLATE_VARIABLE

# Matches a variable as group 1. It skips a dollar quote before `{`, as in PostgreSQL's `$tag${1}$tag$`.
_VARIABLE_OR_QUOTE = re.compile(rf"(?<![\w}}])\$\w*\$(?=\{{)|({TEMPLATE_VARIABLE})")
_ONLY_VARIABLES = re.compile(rf"(?:{TEMPLATE_VARIABLE})+")
# A variable's symbols, and the private-use characters that replace them. The tokenizer reads those as
# letters.
_SIGNS, _LETTERS = "${}:.-", "\ue010\ue011\ue012\ue013\ue014\ue015"
_MASK, _UNMASK = str.maketrans(_SIGNS, _LETTERS), str.maketrans(_LETTERS, _SIGNS)

# The dialects in which a SET statement gives a `${name}` variable its value.
_SETTING_DIALECTS = frozenset({"hive", "spark", "databricks"})
_PREFIX = r"(?:(?:hivevar|hiveconf|var):)?"
_SETTING = re.compile(rf"SET\s+{_PREFIX}([\w.]+)\s*=\s*(?:(\w+)\s*;)?", re.IGNORECASE)
_SETTABLE = re.compile(rf"\$\{{{_PREFIX}([\w.]+)\}}")
_BEFORE_NAME = frozenset({"FROM", "JOIN", "INTO", "TABLE", "VIEW", "EXISTS", "UPDATE", "USING", "USE", "."})


def masked(text: str) -> str:
    """Replaces the symbols in each variable with letters, so that `sales_${month}` becomes one token.

    The text keeps its length. `unmasked` restores the symbols.
    """
    return _VARIABLE_OR_QUOTE.sub(lambda found: found[1].translate(_MASK) if found[1] else found[0], text)


def unmasked(text: str) -> str:
    return text if text.isascii() else text.translate(_UNMASK)


def with_filled_names(parts: Iterable[list[Token]], text: str, dialect: str) -> Iterator[list[Token]]:
    """Fills in the variables in names: after `SET hivevar:db = prod`, `${db}.t` becomes `prod.t`.

    Variables that are used as values are not filled in, because they may be secret.
    """
    values: dict[str, str | None] = {}
    has_settings = dialect in _SETTING_DIALECTS and "${" in text
    for tokens in parts:
        if has_settings:
            _fill_names(tokens, text, values)
        yield tokens


def _fill_names(tokens: list[Token], text: str, values: dict[str, str | None]) -> None:
    for at, token in enumerate(tokens):
        before = tokens[at - 1].text.upper() if at else ";"
        if before == ";" and (setting := _SETTING.match(text, token.start)):
            values[setting[1]] = setting[2]
        elif values and "${" in token.text and token.token_type in (TokenType.VAR, TokenType.IDENTIFIER):
            is_qualifier = text.startswith(".", token.end + 1)
            if before in _BEFORE_NAME or is_qualifier or not _ONLY_VARIABLES.fullmatch(token.text):
                token.text = _SETTABLE.sub(lambda found: values.get(found[1]) or found[0], token.text)


def is_only_variables(text: str) -> bool:
    return bool(_ONLY_VARIABLES.fullmatch(text))


def remove_clauses(tree: exp.Expr) -> list[str]:
    """Removes and returns each variable that stands for a clause, as in `FROM t ${filter}`.

    The parser reads such a variable as an alias. It really is one if it qualifies a column.
    """
    qualifiers = {column.table for column in tree.find_all(exp.Column)}
    aliases = (alias for alias in tree.find_all(exp.TableAlias) if not isinstance(alias.parent, exp.CTE))
    clauses = [one for one in aliases if is_only_variables(one.name) and one.name not in qualifiers]
    return [alias.pop().name for alias in clauses]


def make_values(tree: exp.Expr) -> None:
    """Turns each variable that stands alone, as in `d > ${day}`, from a column into a value."""
    for column in list(tree.find_all(exp.Column)):
        if not column.table and _ONLY_VARIABLES.fullmatch(column.name) and not _is_assigned(column):
            column.replace(exp.Var(this=column.name))


def _is_assigned(column: exp.Expr) -> bool:
    parent = column.parent
    return type(parent) is exp.EQ and column.arg_key == "this" and type(parent.parent) is exp.Update
