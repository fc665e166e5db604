"""Hashes derivations, so that two versions of some SQL can be compared one column at a time.

A column in an expression is replaced by the digest of what it refers to. That is why the names of aliases and
CTEs do not matter, and why a change reaches only the columns that depend on it.
"""

import re
from collections.abc import Sequence
from hashlib import blake2b

from sqlglot import exp

from lineage_report.sql.query import Field
from lineage_report.sql.query.model import Derivation
from lineage_report.sql.query.nodes import PAIRS

Token = str | Derivation

_STRINGS = frozenset(
    {exp.Literal, exp.National, exp.RawString, exp.ByteString, exp.HexString, exp.BitString}
    | {exp.UnicodeString, exp.Heredoc, exp.JSONPathKey, exp.JSONPathSubscript}
)
# A table that is named only by a variable has its file's path after the name. Moving the file is no change.
_FILE_OF_VARIABLE = re.compile(r"\}~[\w-]+")
_LITERAL = re.compile(r"""'[^']*'|"[^"]*"|\d(?<!\w\d)[\w.]*""")


def literals_digest(text: str) -> str:
    """Hash the literals in an expression's text, which tells two apart once they are redacted alike."""
    return _hashed(_LITERAL.findall(text))


def digest_of(parts: list[Token], with_literals: bool) -> str:
    for part in parts:
        if isinstance(part, Derivation):
            _fill(part, with_literals)
    return _hashed(_texts(parts))


def token_of(value: Field | Derivation) -> Token:
    if isinstance(value, Derivation):
        return value
    return (
        value.derivation or " ".join([f"{table}.{column}" for table, column in value.direct]).lower() or "?"
    )


def struct_path(column: exp.Expr, field: Field) -> str:
    """Return `city` for `address.city`, if that name resolved to the column `address`."""
    args = column.args
    if not args.get("table") or args["this"].args.get("this") == field.name:
        return ""
    if column.name.lower() == field.name.lower():
        return ""
    path = [column.text(key).lower() for key in ("catalog", "db", "table", "this")]
    name = field.name.lower()
    return ".".join(path[path.index(name) + 1 :] if name and name in path else path[-1:])


def _hashed(texts: list[str]) -> str:
    text = "\0".join(texts)
    if "}~" in text:
        text = _FILE_OF_VARIABLE.sub("}", text)
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def _texts(tokens: list[Token]) -> list[str]:
    return [one if isinstance(one, str) else one.digest for one in tokens]


def _fill(root: Derivation, with_literals: bool) -> None:
    """Set the digest of a derivation and of all those behind it, once each."""
    stack: list[tuple[Derivation, list[Token] | None]] = [(root, None)]
    while stack:
        one, tokens = stack.pop()
        if one.digest:
            continue
        conditions = one.conditions
        if tokens is None:
            tokens = _tokens(one, with_literals) if one.node else [*map(token_of, one.inputs)]
            if conditions:
                tokens += map(token_of, conditions)
            stack.append((one, tokens))
            size = len(stack)
            for token in tokens:
                if type(token) is Derivation and not token.digest:
                    stack.append((token, None))
            if len(stack) > size:
                continue
            stack.pop()
        texts = _texts(tokens)
        if len(conditions) > 1:
            texts[-len(conditions) :] = _terms_sorted(conditions, texts[-len(conditions) :])
        # A plain copy has the digest of what it copies.
        one.digest = texts[0] if len(texts) == 1 and not one.label else _hashed([one.label, *texts])


def _terms_sorted(conditions: Sequence[Field | Derivation], digests: list[str]) -> list[str]:
    """Sort the digests within each clause, because the keys of a GROUP BY, say, may come in any order."""
    labels = [one.label if isinstance(one, Derivation) else "" for one in conditions]
    start = 0
    for end, label in enumerate([*labels, None]):
        if label != labels[start]:
            if end - start > 1 and labels[start]:
                digests[start:end] = sorted(digests[start:end])
            start = end
    return digests


def _counts_rows(argument: exp.Expr | None) -> bool:
    """Return whether COUNT of this counts every row, as both COUNT(*) and COUNT(1) do."""
    return type(argument) is exp.Literal or (type(argument) is exp.Star and not any(argument.args.values()))


def _tokens(derivation: Derivation, with_literals: bool) -> list[Token]:
    """Flatten an expression's tree, without its brackets, quotes, comments and letter case."""
    references = derivation.references
    tokens: list[Token] = []
    named: set[Field] = set()
    stack: list[object] = [derivation.node]
    while stack:
        node = stack.pop()
        if type(node) is str or not isinstance(node, exp.Expr):
            tokens.append(str(node).lower())
            continue
        kind, args = type(node), node.args
        if (field := references.get(id(node))) is not None:
            named.add(field)
            tokens.append(token_of(field))
            if kind is exp.Column and (path := struct_path(node, field)):
                tokens.append(f".{path}")
        elif kind in PAIRS:
            tokens.append(node.key)
            stack += args["expression"], args["this"]
        elif kind is exp.Paren:
            stack.append(args["this"])
        elif kind is exp.Count and _counts_rows(args.get("this")) and not args.get("expressions"):
            tokens.append("count rows")
        elif kind in _STRINGS:
            quote = "'" if args.get("is_string") else node.key
            tokens.append(f"{quote}{args['this']!r}" if with_literals else "literal")
        elif kind is exp.Identifier:
            tokens.append(node.name.lower())
        elif kind is exp.Column:
            # Its qualifier may be an alias.
            stack.append(args["this"])
        else:
            tokens.append(f"{node.key}(")
            stack.append(")")
            for key, value in args.items():
                if type(value) is exp.TableAlias:
                    continue
                if type(value) is list:
                    stack += (*value, key) if value else ()
                elif value is not None and value is not False:
                    stack += value, key
    # Add the values that the tree does not name, such as the result of a function that a script defines.
    if not named.issuperset(derivation.inputs):
        tokens += [token_of(one) for one in derivation.inputs if one not in named]
    return tokens
