"""Translates PySpark's column expressions and windows into Spark SQL."""

import ast
import re
from dataclasses import dataclass, replace

from lineage_report.sources.python.context import Context
from lineage_report.sources.python.spark_functions import names_column
from lineage_report.sql.embedded.text import LimitError, Text
from lineage_report.sql.embedded.values import (
    MISSING,
    Call,
    Function,
    Modelled,
    Unknown,
    Value,
    is_scalar,
    known,
)

UNKNOWN_COLUMN = "A column is only known when the code runs"
_MAX_CHARACTERS = 200_000
_OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Mod: "%",
    ast.BitAnd: "AND",
    ast.BitOr: "OR",
    ast.Eq: "=",
    ast.NotEq: "<>",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_SUFFIXES = {"isNull": "IS NULL", "isNotNull": "IS NOT NULL"}
_INFIXES = {"like": "LIKE", "ilike": "ILIKE", "rlike": "RLIKE", "eqNullSafe": "<=>"}
_RENAMED = {"mean": "avg", "create_map": "map", "substr": "substring"}
_DISTINCT = {"countDistinct": "count", "count_distinct": "count", "sumDistinct": "sum", "sum_distinct": "sum"}
_ORDER = re.compile(r"(?:asc|desc)(?:_nulls_\w+)?|broadcast|outer")


def quoted(name: str) -> str:
    return "`" + re.sub(r"[`\n]", "", name) + "`"


@dataclass(frozen=True, eq=False)
class Column(Modelled):
    context: Context
    sql: str
    # The names that it has in a select list.
    names: tuple[str, ...] = ()
    # The operator that joins its outermost parts, if it needs parentheses inside another expression.
    joined_by: str = ""

    def __post_init__(self) -> None:
        if len(self.sql) > _MAX_CHARACTERS:
            raise LimitError(f"A column's expression is over {_MAX_CHARACTERS:,} characters long")

    @property
    def operand(self) -> str:
        return f"({self.sql})" if self.joined_by else self.sql

    @property
    def selected(self) -> str:
        names = ", ".join(map(quoted, self.names))
        return f"{self.sql} AS {f'({names})' if self.names[1:] else names}" if names else self.sql

    def attribute(self, name: str) -> Value:
        return self.item(Text.of(name))

    def item(self, key: Value) -> Value:
        sql = f"{self.operand}[{literal(self.context, key).sql}]"
        return Column(self.context, sql, (name,) if (name := known(key)) else ())

    def operator(self, operator: ast.AST, operands: list[Value]) -> Value:
        columns = [literal(self.context, operand) for operand in operands]
        if len(columns) == 1:
            sign = "NOT " if isinstance(operator, ast.Invert) else "-"
            return Column(self.context, sign + self.operand, joined_by=sign)
        if (sign := _OPERATORS.get(type(operator), "")) == "":
            return Column(self.context, f"power({columns[0].sql}, {columns[1].sql})")
        left = columns[0].sql if columns[0].joined_by == sign else columns[0].operand
        return Column(self.context, f"{left} {sign} {columns[1].operand}", joined_by=sign)

    def call(self, call: Call) -> Value:
        context, name, first = self.context, call.name, call.get(0)
        if name in ("alias", "name"):
            if None in (names := [known(each) for each in call.args]):
                context.gap(UNKNOWN_COLUMN)
            return replace(self, names=tuple(filter(None, names)))
        if name in ("cast", "astype", "try_cast"):
            kind = known(first) or (first.name.removesuffix("Type") if isinstance(first, Unknown) else "")
            is_simple = re.fullmatch(
                r"(?i)string|int(?:eger)?|bigint|long|double|float|boolean|date|timestamp"
                r"|decimal(?:\([\d, ]+\))?",
                kind,
            )
            return Column(context, f"CAST({self.sql} AS {kind})", self.names) if is_simple else self
        if _ORDER.fullmatch(name):
            return self
        if name in ("getField", "getItem"):
            return self.item(first)
        if name == "over":
            if not isinstance(window := call.get(0, "window"), Window):
                context.gap("A window is only known when the code runs")
            return Column(context, f"{self.sql} OVER ({window.sql if isinstance(window, Window) else ''})")
        values = [literal(context, value).operand for value in flattened(context, call.values)] or ["NULL"]
        if name in ("when", "otherwise") and self.sql.endswith(" END"):
            branch = f"WHEN {values[0]} THEN {values[-1]}" if name == "when" else f"ELSE {values[0]}"
            return Column(context, f"{self.sql[:-4]} {branch} END")
        tests = _SUFFIXES | {key: f"{sign} {values[0]}" for key, sign in _INFIXES.items()}
        tests |= {"isin": f"IN ({', '.join(values)})", "between": f"BETWEEN {values[0]} AND {values[-1]}"}
        if name in tests:
            return Column(context, f"{self.operand} {tests[name]}", joined_by=name)
        return Column(context, f"{name}({', '.join([self.sql, *(values if call.values else [])])})")


@dataclass(frozen=True, eq=False)
class Window(Modelled):
    context: Context
    partition: str = ""
    order: str = ""

    @property
    def sql(self) -> str:
        clauses = {"PARTITION BY": self.partition, "ORDER BY": self.order}
        return " ".join(f"{clause} {keys}" for clause, keys in clauses.items() if keys)

    def call(self, call: Call) -> Value:
        if call.name not in ("partitionBy", "orderBy"):
            return self
        keys = ", ".join(each.sql for each in columns_of(self.context, call.args))
        return replace(self, partition=keys) if call.name == "partitionBy" else replace(self, order=keys)


@dataclass(frozen=True, eq=False)
class Udf(Modelled):
    """A Python function on columns. Its result can only depend on its arguments."""

    context: Context

    def call(self, call: Call) -> Value:
        return Column(
            self.context, f"udf({', '.join(each.sql for each in columns_of(self.context, call.args))})"
        )


def flattened(context: Context, values: list[Value]) -> list[Value]:
    flat: list[Value] = []
    for value in values:
        items = context.items(value)
        flat += [value] if items is None else items
    return flat


def literal(context: Context, value: Value) -> Column:
    """Return a value where a string is a constant."""
    if isinstance(value, Column):
        return value
    if isinstance(value, Text):
        return Column(context, "'" + re.sub(r"['\\\n{]", " ", value.shown[:100]) + "'")
    return Column(context, str(value).upper() if is_scalar(value) and value is not None else "NULL")


def column(context: Context, value: Value) -> Column:
    """Return a value where a string names a column."""
    if isinstance(value, Column) or is_scalar(value):
        return literal(context, value)
    if not (name := known(value)):
        context.gap(UNKNOWN_COLUMN)
        return Column(context, "NULL")
    parts = re.findall(r"`[^`]*`|[^.]+", name)
    return Column(context, ".".join(part if part == "*" else quoted(part) for part in parts))


def columns_of(context: Context, values: list[Value]) -> list[Column]:
    return [column(context, value) for value in flattened(context, values)]


def expression(context: Context, value: Value) -> Column:
    """Return a value where a string is SQL."""
    if not isinstance(value, Text):
        return column(context, value)
    if alias := re.fullmatch(r"(.*\S)\s+as\s+`?(\w+)`?\s*", value.shown, re.IGNORECASE | re.DOTALL):
        return Column(context, alias[1], (alias[2],), "sql")
    return Column(context, value.shown + "\n" * ("--" in value.value), joined_by="sql")


def function(context: Context, call: Call) -> Value:
    """Translate a call of one of `pyspark.sql.functions`."""
    name, first = call.name, call.get(0, "col", "str")
    if name in ("udf", "pandas_udf"):
        return Udf(context)
    if name == "broadcast":
        return first
    if name in ("col", "column") or _ORDER.fullmatch(name):
        return column(context, first)
    if name in ("lit", "expr"):
        return literal(context, first) if name == "lit" else expression(context, first)
    if name == "when":
        test, then = column(context, call.get(0, "condition")), literal(context, call.get(1, "value"))
        return Column(context, f"CASE WHEN {test.sql} THEN {then.operand} END")
    arguments = []
    given = [*call.args, *(value for key, value in call.kwargs.items() if key.startswith(("col", "timeCol")))]
    given += [value for value in call.kwargs.values() if value not in given and not isinstance(value, bool)]
    for position, value in enumerate(flattened(context, given)):
        if isinstance(value, Function):
            names = [f"_item_{each.arg}" for each in value.node.args.args]
            body = context.invoke(value, Call(name, [Column(context, each) for each in names]))
            arguments.append(f"({', '.join(names)}) -> {column(context, body).sql}")
        elif value is not MISSING:
            # After the first argument, an unknown one is a length, a format or a schema.
            is_option = (
                position and isinstance(value, Unknown) and not name.startswith(("concat", "coalesce"))
            )
            argument = (column if names_column(name, position) and not is_option else literal)(context, value)
            arguments.append(argument.selected if name == "struct" else argument.sql)
    listed = ", ".join(arguments)
    sql = (
        f"{_DISTINCT[name]}(DISTINCT {listed})"
        if name in _DISTINCT
        else f"{_RENAMED.get(name, name)}({listed})"
    )
    # Spark names the result after its expression, as in `sum(amount)`.
    is_plain = re.fullmatch(r"`\w+`", listed) and not name.startswith(("explode", "posexplode", "inline"))
    return Column(
        context, sql, ("window",) if name == "window" else (sql.replace("`", ""),) if is_plain else ()
    )
