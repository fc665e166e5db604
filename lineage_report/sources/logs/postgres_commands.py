"""Recognizes the statements that change a PostgreSQL or Redshift session's transaction or search path."""

import re

from lineage_report.sql.quote_patterns import COMMENT, DOLLAR_QUOTE, quoted

_QUOTED = "|".join(("[eE]" + quoted("'", backslash=True), quoted("'"), quoted('"')))
# One statement of a text, without the comments before it.
STATEMENT = re.compile(
    rf"""(?:\s++|{COMMENT})*+((?:[^;'"$/eE-]++|{_QUOTED}|({DOLLAR_QUOTE})(?s:.*?)\2|{COMMENT}|[^;])+)"""
)
COMMAND = re.compile(
    r"""set\s+(?:(?P<local>local)\s+|session\s+)?(?:"?search_path"?\s*(?:to\b|=)|schema\b)(?P<path>.+)
    |(?P<reset>reset\s+(?:search_path|all)|discard\s+all)\b
    |(?P<begin>begin|start\s+transaction)\b
    |savepoint\s+(?P<savepoint>\S+)
    |rollback\s+(?:work\s+|transaction\s+)?to\s+(?:savepoint\s+)?(?P<back_to>\S+)
    |(?:(?P<rollback>rollback|abort)|commit|end|prepare\s+transaction)\b(?P<chain>[\w\s]*\band\s+chain)?""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_COMMENT = re.compile(COMMENT)


def search_path_change(sql: str) -> tuple[bool, str | None] | None:
    """If the statement sets or resets the search path, return whether it has LOCAL, and the new path."""
    statement = STATEMENT.match(sql)
    command = statement and COMMAND.match(statement[1])
    if not (command and command.lastgroup in ("path", "reset")):
        return None
    return bool(command["local"]), command["path"] and search_path(command["path"])


def search_path(schemas: str) -> str | None:
    """Return the user's own schemas in the value of a SET, or None if it has none."""
    names = (name.strip(" \t\r\n'\"") for name in _COMMENT.sub("", schemas).split(","))
    own = [name for name in names if name.lower() not in ("", "$user", "pg_catalog", "pg_temp", "default")]
    return ", ".join(own) or None
