"""Finds the SQL that a Snowflake procedure in Python or JavaScript runs."""

from lineage_report.sql.embedded.branches import Finding
from lineage_report.sql.embedded.interpreter import Interpreter, parse
from lineage_report.sql.embedded.unknowns import UNKNOWN_SQL, prepared
from lineage_report.sql.embedded.values import MISSING, Call, Module, Value, as_text

_SNOWPARK = frozenset(
    {"table", "save_as_table", "saveAsTable", "copy_into_table", "copy_into_location", "write_pandas"}
    | {"create_or_replace_view", "create_or_replace_temp_view", "create_or_replace_dynamic_table", "call"}
)


def find_sql(language: str, body: str) -> list[Finding]:
    """Return the statements and the gaps of a procedure's body. Its first line is line 1."""
    if language == "JAVASCRIPT":
        from lineage_report.sql.embedded.javascript import find_in_javascript

        found = find_in_javascript(body)
    else:
        found = _find_in_python(body)
    results: list[Finding] = []
    for finding in found:
        if finding.sql is None:
            results.append(finding)
            continue
        sql, gaps = prepared(finding.sql.stripped().placed(finding.line))
        results += [Finding(line, reason=reason) for line, reason in gaps]
        results += [Finding(sql.lines[0], sql)] if sql.value.strip() else []
    return results


def _find_in_python(body: str) -> list[Finding]:
    from textwrap import dedent

    try:
        procedure = _Procedure(Module(None, parse(dedent(body)), body.split("\n")))
    except SyntaxError as error:
        return [Finding(error.lineno or 1, reason="The procedure's Python cannot be parsed")]
    procedure.run()
    return procedure.findings


class _Procedure(Interpreter):
    sinks = frozenset({"sql", "execute"})

    def external(self, call: Call) -> Value:
        if call.name in self.sinks:
            sql = call.get(0, "query", "command")
            self.findings.append(Finding(self.line, None if sql is MISSING else as_text(sql), UNKNOWN_SQL))
        elif call.name in _SNOWPARK:
            self.gap(f"Snowpark's {call.name} is not followed")
        return MISSING
