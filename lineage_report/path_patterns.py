"""Globs whose placeholders capture names, such as `sql/{database}/{schema}/{table}/query.sql`."""

import re

PLACEHOLDERS = ("database", "schema", "table")
_TOKEN = re.compile(r"\{[^{}]*\}|\[!?+[^\]]+\]|\*+|.", re.DOTALL)


def compile_glob(pattern: str) -> re.Pattern[str]:
    """Return a regular expression for the paths that match the glob, or that lie in a folder that does.

    Raises `ValueError`, with the cause and the remedy, if the glob is malformed.

    >>> compile_glob("**/{schema}/{table}.sql").fullmatch("etl/sales/orders.sql").groupdict()
    {'schema': 'sales', 'table': 'orders'}
    """
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    if ".." in parts:
        raise ValueError("'..' may only come at its start")
    while parts[-1:] == ["**"]:
        parts.pop()
    seen: set[str] = set()
    expression = "".join(
        "(?:[^/]+/)*"
        if part == "**"
        else "".join(_translate(token, seen) for token in _TOKEN.findall(part)) + r"(?:/|\Z)"
        for part in parts
    )
    try:
        return re.compile(expression + ".*", re.DOTALL)
    except re.error as error:
        raise ValueError(f"it has a {error.msg}") from None


def _translate(token: str, seen: set[str]) -> str:
    if token in ("{", "}", "["):
        raise ValueError(f"its '{token}' has no partner. Write [{token}] for the character itself")
    if token.startswith("**"):
        raise ValueError("** must stand alone between slashes, as in sql/**/*.sql")
    if token.startswith("{"):
        name = token[1:-1]
        if name not in PLACEHOLDERS:
            raise ValueError(f"{token} is not a placeholder. Use {{database}}, {{schema}}, {{table}} or *")
        if name in seen:
            return f"(?P={name})"
        seen.add(name)
        return f"(?P<{name}>[^/]+)"
    if token.startswith("["):
        characters = re.escape(token[1:-1].removeprefix("!")).replace(r"\-", "-")
        return f"(?!/)[{'^' if token[1] == '!' else ''}{characters}]"
    return {"*": "[^/]*", "?": "[^/]"}.get(token) or re.escape(token)
