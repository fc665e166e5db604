"""Reads the SQL that a Snowflake procedure in JavaScript or Python runs."""

from sqlglot.tokenizer_core import Token

from lineage_report.sql.embedded.procedures import find_sql
from lineage_report.sql.script.plsql.lexing import tokenize_code
from lineage_report.sql.script.plsql.reader import Reader
from lineage_report.sql.script.scan import Tokens
from lineage_report.sql.steps import Unreadable


def read_body(reader: Reader, language: str, quoted: Token, head: Tokens) -> None:
    source, fixed = reader.source, reader.fixed_location
    start, end, _ = reader.location(head)
    first_line = reader.location([quoted])[2]
    for finding in find_sql(language, quoted.text):
        line = first_line if fixed else first_line + finding.line - 1
        sql = finding.sql.value if finding.sql else ""
        reader.dynamic_budget -= len(sql)
        if not sql or reader.dynamic_budget < 0:
            reason = finding.reason or "Dynamic SQL: there is more of it than the limit for this script"
            reader.steps.append(Unreadable(start, end, line, reason))
            continue
        # Only SQL can be redacted. So a statement that is not written out whole shows as the header.
        offset = -1 if fixed or "\\" in sql else source.text.find(sql, quoted.start, quoted.end)
        location = (offset, offset + len(sql), line) if offset >= 0 else (start, end, line)
        reader.read_dynamic(sql, tokenize_code(sql, source.dialect), location)
