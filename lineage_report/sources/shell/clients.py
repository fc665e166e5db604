"""Finds the SQL and the database in a client's command line. The rest may hold passwords, and is dropped."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lineage_report.sources.shell.connections import Call, database_name, file_name, search_path
from lineage_report.sources.shell.options import read_option
from lineage_report.sources.shell.syntax import Text
from lineage_report.sources.shell.variables import UNKNOWN
from lineage_report.sources.shell.wrappers import Invocation


@dataclass(frozen=True)
class _Client:
    """How a client is called. `sql`, `database` and `schema` each list the flags that give them.

    In such a list, `#1` is the first positional argument, and `$X` is the environment variable X.
    """

    dialect: str
    sql: str = ""
    database: str = ""
    schema: str = ""
    # Other flags that take a value.
    with_value: str = ""
    # Flags whose SQL runs at startup. The client then still reads its main SQL, even from standard input.
    startup_sql: str = ""
    # A pattern for flags that may take a value. The next word could be a password, so it is skipped.
    ambiguous: str = ""


_MYSQL_SWITCHES = (
    r"(?:no|skip|disable|enable|auto|binary)-.*|batch|silent|raw|table|force|verbose|vertical|quick|html|xml"
    r"|compress|comments|unbuffered|reconnect|show-warnings|column-names|line-numbers|local-infile|ssl|wait"
    r"|safe-updates|get-server-public-key|ssl-verify-server-cert|abort-source-on-error"
)
_TRINO_URL = re.compile(r"\w+://[^/@]*/([\w-]+)/?([\w-]*)/?(?:\?|$)")
_MYSQL = _Client(
    "mysql",
    "-e --execute",
    schema="-D --database #1",
    with_value="-h -u -P -S --host --user --port --socket --protocol --default-character-set "
    "--default-auth --character-sets-dir --connect-timeout --delimiter --max-allowed-packet --max-join-size "
    "--net-buffer-length --plugin-dir --prompt --select-limit --tee --tls-version "
    "--ssl-ca --ssl-capath --ssl-cert --ssl-cipher --ssl-key --ssl-crl --ssl-crlpath",
    startup_sql="--init-command --init-command-add",
    ambiguous=rf"-[p#]|--(?!(?:{_MYSQL_SWITCHES})$).+",
)
_HIVE = _Client("hive", "-e", "", "--database -database", "-f -i -d --hiveconf --hivevar --define")
_CLICKHOUSE = _Client("clickhouse", "-q --query", "", "-d --database", "-h -u")
_FILE_SQL = " ".join(f"#{position}" for position in range(2, 100))
_FILE_WITH_VALUE = "-separator -init -nullvalue -newline"
_CLIENTS = {
    "psql": _Client(
        "postgres",
        "-c --command",
        "-d --dbname #1 $PGDATABASE",
        "$PGOPTIONS",
        with_value="-h -p -U -v -f -o -F -P -L -R -T --host --port --username --set --variable --file "
        "--output --log-file --field-separator --record-separator --pset --table-attr",
        ambiguous="-W|--password",
    ),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "sqlplus": _Client("oracle"),
    "sqlcmd": _Client(
        "tsql",
        "-Q -q --query",
        "-d --database-name $SQLCMDDBNAME",
        with_value="-S -U -P -i -o -v -s -h -H -a -c -f -K -l -m -t -V -w -y -Y -z -Z",
    ),
    "hive": _HIVE,
    "beeline": replace(_HIVE, schema="--database -u", with_value=f"{_HIVE.with_value} -n -w"),
    "spark-sql": replace(_HIVE, dialect="spark"),
    "impala-shell": _Client("hive", "-q --query", "", "-d --database", "-i -u -f -o -s -b"),
    "bq": _Client(
        "bigquery",
        "#2",
        "--project_id",
        "--dataset_id",
        "-n --location --format --destination_table --parameter --max_rows --label --job_id "
        "--clustering_fields --connection_property --maximum_bytes_billed --range_partitioning "
        "--time_partitioning_field --time_partitioning_type --time_partitioning_expiration",
        ambiguous="--.+",
    ),
    "snowsql": _Client(
        "snowflake",
        "-q --query",
        "-d --dbname $SNOWSQL_DATABASE",
        "-s --schemaname $SNOWSQL_SCHEMA",
        "-a -u -r -w -c -o -D -f -m",
    ),
    "sqlite3": _Client(
        "sqlite",
        _FILE_SQL,
        with_value=f"{_FILE_WITH_VALUE} -vfs -mmap -maxsize -nonce -key -hexkey -textkey",
        startup_sql="-cmd",
    ),
    "duckdb": _Client(
        "duckdb",
        f"-c -s {_FILE_SQL}",
        with_value=f"{_FILE_WITH_VALUE} -f -storage-version",
        startup_sql="-cmd",
    ),
    "cz-cli": _Client(
        "clickzetta",
        "-e --execute #2",
        "--workspace",
        "-s --schema",
        "-p --profile -f --file",
        ambiguous="--.+",
    ),
    "trino": _Client("trino", "--execute", "--catalog", "--schema", "--server", ambiguous="--.+"),
    "presto": _Client("presto", "--execute", "--catalog", "--schema"),
    "clickhouse-client": _CLICKHOUSE,
    "clickhouse": _CLICKHOUSE,
}
_SUBCOMMANDS = {"bq": "query", "cz-cli": "sql", "clickhouse": "client"}
_PRINTS_ONLY = ("--help", "--version")
_DRY_RUN = ("--dry_run", "--dry-run")
# Matches text that ends in a comment or a client command such as `\set`. More SQL must go on a new line.
_ENDS_WITH_LINE = re.compile(r"(?:(?:--|#|\\)[^\n]*|^\s*[.!][^\n]*)\Z", re.MULTILINE)
_SQL_OR_CLIENT = re.compile(
    rf"\b(?:select|insert|update|delete|merge|create|alter|drop|{'|'.join(_CLIENTS)})\b", re.IGNORECASE
)


def may_hold_sql(shell_text: str) -> bool:
    return bool(_SQL_OR_CLIENT.search(shell_text))


def is_client(name: str) -> bool:
    return name in _CLIENTS


def find_call(invocation: Invocation, stdin: Text | None, environment: Mapping[str, str]) -> Call | None:
    name, arguments = invocation.program, invocation.arguments
    if not (client := _CLIENTS.get(name)):
        return None
    given = _by_flag(arguments, client, _SUBCOMMANDS.get(name))
    last = {flag: text.value for flag, text in given}
    if (name in _SUBCOMMANDS and last.get("#1") != _SUBCOMMANDS[name]) or _runs_nothing(given):
        return None
    texts = [text for flag, text in given if flag in client.sql.split()] or ([stdin] if stdin else [])
    texts = [text for flag, text in given if flag in client.startup_sql.split()] + texts
    if not texts:
        return None
    sql = _joined(texts)
    if target := last.get("--destination_table", "").replace(":", "."):
        sql = Text(f"CREATE TABLE `{target}` AS {sql.value}", sql.line)
    if client is _MYSQL and "#2" in last:
        # mysql takes one positional argument. If there are two, either may be a misplaced password.
        del last["#1"]
    last |= {f"${name}": value for name, value in environment.items()}
    return Call(sql, client.dialect, *_database_and_schema(client, last))


def _database_and_schema(client: _Client, last: dict[str, str]) -> tuple[str | None, str | None, str | None]:
    """The database, the schema and the database file that the options choose."""
    database, schema = (
        next((last[flag] for flag in flags.split() if flag in last), "")
        for flags in (client.database, client.schema)
    )
    if client.dialect == "postgres":
        return database_name(database), search_path(f"{database} {schema}"), None
    if client.dialect == "bigquery" and ":" in schema:
        database, _, schema = schema.rpartition(":")
    if client.dialect == "trino" and (url := _TRINO_URL.match(last.get("--server") or last.get("#1", ""))):
        database, schema = database or url[1], schema or url[2]
    file = file_name(last.get("#1", "")) if client.dialect in ("sqlite", "duckdb") else None
    return database_name(database), database_name(schema), file


def _runs_nothing(given: list[tuple[str, Text]]) -> bool:
    is_dry_run = False
    for flag, text in given:
        if flag in (*_DRY_RUN, "--nodry_run"):
            is_dry_run = flag in _DRY_RUN and text.value.lower() in ("", "true", "t", "1", "yes", "y")
    return is_dry_run or any(flag in _PRINTS_ONLY for flag, _ in given)


def _by_flag(arguments: list[Text], client: _Client, subcommand: str | None) -> list[tuple[str, Text]]:
    """Pair each flag with its value. Positional arguments get the flags `#1`, `#2` and so on."""
    with_value = (
        f"{client.sql} {client.startup_sql} {client.database} {client.schema} {client.with_value}".split()
    )
    given: list[tuple[str, Text]] = []
    at = count = 0
    may_be_value = False
    while at < len(arguments):
        argument = arguments[at]
        word = argument.value
        if not re.match(r"--?[\w#]|--?$", word):
            at += 1
            # SQL has spaces, and a database's name has none.
            is_sql = "#2" in client.sql and (" " in word or "\n" in word or UNKNOWN in word)
            if not may_be_value or is_sql or word == subcommand:
                count += 1
                given.append((f"#{count}", argument))
            may_be_value = False
            continue
        if client.dialect in ("sqlite", "duckdb"):
            # sqlite3 and duckdb take whole words as options, after one dash or two: `-cmd` or `--cmd`.
            at += 1
            if (flag := f"-{word.lstrip('-')}") in with_value and at < len(arguments):
                given.append((flag, arguments[at]))
                at += 1
            continue
        found, at = read_option(arguments, at, with_value, attached=("-p",))
        given += found
        may_be_value = any(
            not text.value and flag not in with_value and re.fullmatch(client.ambiguous, flag)
            for flag, text in found[-1:]
        )
    return given


def _joined(texts: list[Text]) -> Text:
    """Join the SQL of several arguments into one script, with each on its original line where possible."""
    joined, line = "", texts[0].line
    for before, text in zip([None, *texts], texts, strict=False):
        if before and _ENDS_WITH_LINE.search(before.value.rpartition("\n")[2]):
            joined, line = f"{joined}\n", line + 1
        joined += (";" if before else "") + "\n" * (text.line - line) + text.value
        line = max(line, text.line) + text.value.count("\n")
    return Text(joined, texts[0].line)
