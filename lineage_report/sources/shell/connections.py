r"""Works out which database a client's SQL runs in.

At first that is the database on the client's command line. A command such as psql's `\connect` changes it.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from lineage_report.sources.shell.syntax import Text
from lineage_report.sources.shell.variables import UNKNOWN
from lineage_report.sql.quote_patterns import COMMENT, STRING_ON_ONE_LINE


class Call(NamedTuple):
    """SQL that a script gives to a client, and where it runs."""

    sql: Text
    dialect: str = ""
    database: str | None = None
    schema: str | None = None
    # The name of a SQLite or DuckDB file, without its extension.
    file: str | None = None
    # Why the SQL cannot be followed. If this is set, `sql` may be any shell text, and `dialect` is empty.
    gap: str = ""


# A JDBC URL has its login among the parameters, where an @ may be part of a Kerberos principal.
_JDBC = re.compile(r"jdbc:\w+://[^/;?#@]*/([^;?#]*)")
_HOST = rf"(?:[\w.%-]*|\[[^\]]*\])(?::(?:\d+|{UNKNOWN}\w*))?"
_PLAIN_URL = re.compile(rf"\w+://(?:[^/?@]*@)?{_HOST}(?:,{_HOST})*/([^?@]*)(?:\?|$)")
_SEARCH_PATH = re.compile(r"""search_path=([^\s&'"]+)""")

_START = r"(?:^|(?<=;))[ \t]*"
_REST = r"(?P<rest>[^\n]*)"
# The clients' commands that start a new session. They may hold a password, so they are cut from the SQL.
_CONNECT = {
    "postgres": r"\\c(?:onnect)?\b(?P<rest>(?:'[^'\n]*'|\"[^\"\n]*\"|[^\n;\\])*)(?:\\\\)?",
    "mysql": rf"{_START}(?:connect\b|\\r\b|\\u\b)(?P<rest>[^\n;]*)",
    "oracle": rf"^[ \t]*conn(?:ect)?[ \t]+(?!by\b){_REST}",
    "tsql": rf"^[ \t]*:connect\b{_REST}",
    **dict.fromkeys(("hive", "snowflake"), rf"{_START}!connect\b{_REST}"),
    **dict.fromkeys(("sqlite", "duckdb"), rf"{_START}\.open\b{_REST}"),
}
_STRING_OR_COMMENT = f"{STRING_ON_ONE_LINE}|{COMMENT}"
# Dot commands of sqlite3 and duckdb that move no data. Others, such as `.read` and `.import`, are gaps.
_DOT_SETTING = re.compile(
    rf"({_STRING_OR_COMMENT})|{_START}\.(?:timeout|timer|mode|headers?|separator|nullvalue|width|echo|bail|print"
    r"|changes|stats|eqp|output|once|log|tables|schema|indexes|databases|show|maxrows|maxwidth|quit|exit)\b.*",
    re.MULTILINE,
)
_ARGUMENT = re.compile(r"""'([^']*)'|"([^"]*)"|(\S+)""")


def database_name(value: str) -> str | None:
    """Return the database name in `value`, which may be a plain name, a URL or a connection string.

    Returns None if there is no name, or if what looks like one could be part of a password.
    """
    if "://" in value:
        if found := re.search(r"[?&]dbname=([^&]*)", value) or _JDBC.match(value) or _PLAIN_URL.match(value):
            value = unquote(found[1])
        else:
            address = re.split("[?;]", value.partition("://")[2])[0]
            sure = address.count("@") == value.count("@")
            value = address.rpartition("@")[2].partition("/")[2] if sure else ""
    elif "=" in value:
        pairs = dict(re.findall(r"\b(\w++)\s*+=\s*('(?:[^'\\]|\\.)*'|\S*)", value))
        value = pairs.get("dbname", "").strip("'")
    return value if re.fullmatch(r"[\w-]+", value) and UNKNOWN not in value else None


def file_name(path: str) -> str | None:
    return database_name(PurePosixPath(path).name.partition(".")[0])


def search_path(text: str) -> str | None:
    """The first schema of PostgreSQL's `-c search_path=`, where unqualified tables are created."""
    found = _SEARCH_PATH.search(unquote(text))
    return database_name(found[1].partition(",")[0]) if found else None


def sessions(call: Call) -> Iterator[Call]:
    """The call's SQL, split at each command that connects to another database."""
    text, line = call.sql
    if call.dialect in ("sqlite", "duckdb"):
        text = _DOT_SETTING.sub(r"\1", text)
    start = 0
    command = _CONNECT.get(call.dialect)
    pattern = f"{_STRING_OR_COMMENT}|{command}"
    for found in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE) if command else ():
        if found["rest"] is not None:
            yield call._replace(sql=Text(text[start : found.start()], line))
            line += text.count("\n", start, found.end())
            start = found.end()
            call = _connected(call, ["".join(each) for each in _ARGUMENT.findall(found["rest"])])
    yield call._replace(sql=Text(text[start:], line))


def _connected(call: Call, arguments: list[str]) -> Call:
    target = next((each for each in arguments if each == "-" or not each.startswith("-")), "-")
    if call.dialect in ("sqlite", "duckdb"):
        return call._replace(file=file_name(target.rstrip(";")))
    if call.dialect == "hive":
        return call._replace(schema=database_name(target) if "://" in target else None)
    if call.dialect not in ("postgres", "mysql"):
        return call._replace(database=None, schema=None)
    if target == "-" or ("=" in target and "://" not in target and "dbname" not in target):
        return call
    if call.dialect == "mysql":
        return call._replace(schema=database_name(target.strip("`")))
    return call._replace(database=database_name(target), schema=search_path(target) or call.schema)
