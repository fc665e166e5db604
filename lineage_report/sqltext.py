"""Quoting for DuckDB SQL. Bound parameters would do the same job, but binding one imports pandas."""


def literal(text: str) -> str:
    """An SQL expression whose value is exactly `text`."""
    quoted = "'" + text.replace("'", "''") + "'"
    # A NUL would end the statement.
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else quoted


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
