"""Translates PySpark's DataFrames into Spark SQL. Each step is a temporary view, so a chain stays linear."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from lineage_report.sources.python.columns import (
    Column,
    column,
    columns_of,
    expression,
    flattened,
    literal,
    quoted,
)
from lineage_report.sources.python.context import Context
from lineage_report.sql.embedded.text import Text, concat
from lineage_report.sql.embedded.values import (
    MISSING,
    Call,
    Modelled,
    Unknown,
    Value,
    Variables,
    as_text,
    inputs_of,
    known,
)
from lineage_report.sql.script import read_script
from lineage_report.sql.steps import Sql

_SAME_COLUMNS = frozenset(
    {"distinct", "cache", "persist", "unpersist", "checkpoint", "localCheckpoint", "coalesce", "repartition"}
    | {"repartitionByRange", "limit", "offset", "hint", "sample", "sampleBy", "withWatermark", "observe"}
    | {"fillna", "fill", "replace", "orderBy", "sort", "sortWithinPartitions", "withMetadata"}
)
_NO_ROWS = frozenset({"count", "show", "printSchema", "explain", "isEmpty", "display"})
_SET_OPERATIONS = {
    "union": "UNION ALL",
    "unionAll": "UNION ALL",
    "unionByName": "UNION ALL BY NAME",
    "intersect": "INTERSECT",
    "intersectAll": "INTERSECT",
    "subtract": "EXCEPT",
    "exceptAll": "EXCEPT",
}
_JOINS = {
    "semi": "LEFT SEMI",
    "anti": "LEFT ANTI",
    "left": "LEFT",
    "right": "RIGHT",
    "full": "FULL",
    "outer": "FULL",
}
_QUALIFIER = re.compile(r"'[^']*'|(?<![\w.`])`?([^\W\d]\w*)`?\.(?=[`\w*])")
_UNQUALIFIED = re.compile(
    r"'[^']*'|\bAS `[^`]*`|(?<![.`\w])(`[^`]*`)(?:\.`[^`]*`)*|(?<=\.)`[^`]*`"
    r"|(?<![^ ])(\*)(?= EXCEPT| REPLACE| RENAME|,|\0)"
)


class Spark:
    """One file's Spark session."""

    def __init__(self, context: Context) -> None:
        self.context = context
        given = context.settings.dialect
        self.dialect = given if given in ("spark", "clickzetta") else "databricks"
        self.frames: dict[str, Frame] = {}
        # The DataFrame behind each temporary view that the code names.
        self.views: Variables = {}

    def run(self, sql: Text | str, is_definition: bool = False) -> None:
        self.context.record(sql, self.dialect, "spark", is_definition=is_definition)

    def define(self, name: str, query: Text | str) -> None:
        self.run(concat([f"CREATE OR REPLACE TEMPORARY VIEW {name} AS ", query]), is_definition=True)

    def view(
        self, query: Text | str, parents: Iterable["Frame"] = (), is_written_by_user: bool = False
    ) -> "Frame":
        parents, name = list(parents), f"dataframe_{len(self.frames) + 1}_"
        if any(not parent.view for parent in parents):
            return self.unfollowed(parents)
        steps = read_script(as_text(Text.of(query) if isinstance(query, str) else query).shown, self.dialect)
        if not all(isinstance(step, Sql) for step in steps):
            if not is_written_by_user:
                return self.unfollowed(parents, "A DataFrame's expression cannot be parsed")
            # If the query cannot be read, the name must still not be taken for a table.
            self.define(name, "SELECT NULL")
        self.define(name, query)
        aliases = {alias: frame for parent in parents for alias, frame in parent.aliases.items()}
        has_join = any(parent.has_join for parent in parents)
        self.frames[name] = Frame(self, name, aliases, has_join)
        return self.frames[name]

    def unfollowed(self, values: Iterable[Value], reason: str = "") -> "Frame":
        """Return a frame whose columns are unknown, but which was made from the frames in these values."""
        frames = [each for each in inputs_of(values) if isinstance(each, Frame)]
        views = dict.fromkeys(view for frame in frames for view in frame.sources)
        cause = next((frame.cause for frame in frames if frame.cause), None)
        reason = reason or "The DataFrame comes from code that is not followed"
        return Frame(self, "", inputs=tuple(views), cause=cause or (self.context.line, reason))

    def frame(self, value: Value) -> "Frame":
        return value if isinstance(value, Frame) else self.unfollowed([value])

    def refresh_views(self, sql: str) -> None:
        """Define again each view that the SQL names, as it may stand for another frame on each branch."""
        for name in dict.fromkeys(re.findall(r"\w+", sql.lower())) if self.views else ():
            if isinstance(frame := self.context.decided(self.views.get(name)), Frame):
                self.define(quoted(name), frame.query())


@dataclass(frozen=True, eq=False)
class Frame(Modelled):
    spark: Spark
    # The temporary view that holds it. It is empty if its columns are not followed.
    view: str
    aliases: dict[str, "Frame"] = field(default_factory=dict)
    has_join: bool = False
    # If it is not followed: the views that it was made from, and the line and reason of the gap.
    inputs: tuple[str, ...] = ()
    cause: tuple[int, str] | None = None
    # If it is the direct result of a join: the two sides, and the text from FROM on.
    join: "tuple[tuple[tuple[Frame, tuple[str, ...]], ...], str] | None" = None

    has_rows = True

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.view,) if self.view else self.inputs

    def query(self) -> str:
        """Return a query for its rows. If its columns are not followed, record that gap."""
        if self.cause:
            self.spark.context.gap(self.cause[1], self.cause[0])
            return f"SELECT NULL FROM {', '.join(self.inputs)}" if self.inputs else "SELECT NULL"
        return f"SELECT * FROM {self.view}"

    def attribute(self, name: str) -> Value:
        if name in ("columns", "schema", "dtypes", "isStreaming"):
            return Unknown(name)
        if name in ("sparkSession", "_jdf"):
            return Unknown("spark", "spark")
        if name in ("rdd", "stat"):
            return super().attribute(name)
        return self if name == "na" else self.item(Text.of(name))

    def item(self, key: Value) -> Value:
        context = self.spark.context
        if isinstance(key, Column) or context.items(key) is not None:
            return self.call(Call("filter" if isinstance(key, Column) else "select", [key]))
        sql = column(context, key).sql
        return Column(context, f"{self.view}.{sql}" if self.view and sql != "NULL" else sql)

    def _qualified(self, sql: str, members: list["Frame"]) -> tuple[str, str]:
        """Resolve `orders.id` and `F.col("o.id")`. Return the SQL, and the views to add to its FROM.

        After a join, a column of one side is read from that side's own view, which gives the same lineage.
        """
        others: dict[str, None] = {}

        def resolve(match: re.Match[str]) -> str:
            aliases = (member.aliases.get((match[1] or "").lower()) for member in members)
            frame = self.spark.frames.get(match[1]) or next(filter(None, aliases), None)
            if frame is None:
                return match[0]
            if len(members) == 1 and not self.has_join:
                return ""
            if all(frame.view != member.view for member in members):
                others[frame.view] = None
            return f"{frame.view}."

        def qualify(match: re.Match[str]) -> str:
            return f"{self.view}.{match[0]}" if match[1] or match[2] else match[0]

        sql = _QUALIFIER.sub(resolve, sql)
        if others and len(members) == 1:
            sql = _UNQUALIFIED.sub(qualify, sql)
        return sql, "".join(f" CROSS JOIN {view}" for view in others)

    def select(self, columns: str, clauses: str = "") -> "Frame":
        # Both parts are resolved together, because a view that either one needs is joined for both.
        sql, others = self._qualified(f"{columns}\0 {clauses}", [self])
        columns, _, clauses = sql.partition("\0 ")
        return self.spark.view(f"SELECT {columns} FROM {self.view}{others} {clauses}", [self])

    def call(self, call: Call) -> Value:
        context, name = self.spark.context, call.name
        if name in _SAME_COLUMNS:
            return self
        if name in _NO_ROWS:
            return Unknown(name)
        if name in ("transform", "pipe"):
            return context.invoke(call.get(0, "func"), Call(name, [self, *call.args[1:]], call.kwargs))
        if name.endswith(("TempView", "TempTable")):
            view = as_text(call.get(0, "name")).shown.lower()
            context.assign(self.spark.views, view, self)
            self.spark.define(quoted(view), self.query())
            return None
        if name in ("collect", "first", "head", "take", "toPandas", "toLocalIterator"):
            return super().call(call)
        method = getattr(self, f"_{_METHODS.get(name, '')}", None) if self.view else None
        result = method(call) if method else None
        return result or self.spark.unfollowed([self, *call.values], f"This use of {name} is not followed")

    def _alias(self, call: Call) -> "Frame":
        frame = self.select("*")
        return replace(frame, aliases={as_text(call.get(0, "alias")).value.lower(): frame}, has_join=False)

    def _select(self, call: Call) -> "Frame | None":
        context = self.spark.context
        convert = expression if call.name == "selectExpr" else column
        values = flattened(context, call.args)
        if not any(isinstance(value, Column | Text) for value in values):
            return None
        return self.select(", ".join(convert(context, value).selected for value in values))

    def _pairs(self, call: Call) -> dict[str, Value] | None:
        if call.name.startswith("withColumns"):
            return {str(key): value for key, value in self.spark.context.entries(call.get(0)).items()}
        name = known(call.get(0, "colName", "existing"))
        return {name: call.get(1, "col", "new")} if name else None

    def _with_columns(self, call: Call) -> "Frame | None":
        if not (pairs := self._pairs(call)):
            return None
        # As with Spark's withColumn, REPLACE leaves a column in its position, and adds a new one at the end.
        listed = (
            f"{column(self.spark.context, value).sql} AS {quoted(name)}" for name, value in pairs.items()
        )
        return self.select(f"* REPLACE ({', '.join(listed)})")

    def _rename(self, call: Call) -> "Frame | None":
        pairs = {old: known(new) or "" for old, new in (self._pairs(call) or {}).items()}
        if not pairs or not all(pairs.values()):
            return None
        listed = ", ".join(f"{quoted(old)} AS {quoted(new)}" for old, new in pairs.items())
        return self.select(f"* RENAME ({listed})")

    def _drop(self, call: Call) -> "Frame | None":
        values = flattened(self.spark.context, call.values)
        names = [value.sql if isinstance(value, Column) else quoted(known(value) or "") for value in values]
        if not names or call.kwargs:
            return self
        if "``" in names:
            return None
        frame = self
        for name in names if self.has_join else ():
            if qualifier := _QUALIFIER.match(name):
                # Both sides of the join may have the column, and only one loses it.
                owner = self.spark.frames.get(qualifier[1]) or self.aliases.get(qualifier[1].lower())
                if not (frame.join and owner and any(side.view == owner.view for side, _ in frame.join[0])):
                    return None
                bare = name[qualifier.end() :]
                sides = [
                    (side, (*gone, bare) if side.view == owner.view else gone) for side, gone in frame.join[0]
                ]
                frame = self._joined(sides, frame.join[1])
        rest = [name for name in names if not (self.has_join and _QUALIFIER.match(name))]
        return frame.select(f"* EXCEPT ({', '.join(rest)})") if rest else frame

    def _filter(self, call: Call) -> "Frame":
        return self.select("*", f"WHERE {expression(self.spark.context, call.get(0, 'condition')).sql}")

    def _filter_by_keys(self, call: Call) -> "Frame":
        subset = call.get(None if call.name == "dropna" else 0, "subset")
        if subset is MISSING or subset is None:
            return self
        keys = [each.sql for each in columns_of(self.spark.context, [subset])]
        once = f"QUALIFY row_number() OVER (PARTITION BY {', '.join(keys)}) = 1"
        filled = "WHERE " + " AND ".join(f"{key} IS NOT NULL" for key in keys)
        return self.select("*", filled if call.name == "dropna" else once)

    def _to_df(self, call: Call) -> "Frame | None":
        names = [known(each) or "" for each in call.args]
        if not all(names):
            return None
        listed = ", ".join(map(quoted, names))
        return self.spark.view(f"SELECT * FROM {self.view} AS named({listed})", [self]) if names else self

    def _set_operation(self, call: Call) -> "Frame":
        other = self.spark.frame(call.get(0, "other"))
        query = f"SELECT * FROM {self.view} {_SET_OPERATIONS[call.name]} SELECT * FROM {other.view}"
        return self.spark.view(query, [self, other])

    def _join(self, call: Call) -> "Frame":
        context, other = self.spark.context, self.spark.frame(call.get(0, "other"))
        if not other.view:
            return self.spark.unfollowed([self, other])
        if other.view == self.view:
            other = other.select("*")
        how = (known(call.get(2, "how")) or "").lower()
        kind = next((sql for word, sql in _JOINS.items() if word in how), "")
        is_filter = "SEMI" in kind or "ANTI" in kind
        keys = [
            key for key in flattened(context, [call.get(1, "on")]) if key is not MISSING and key is not None
        ]
        if keys and all(isinstance(key, Text) for key in keys) and all(map(known, keys)):
            listed = ", ".join(column(context, key).sql for key in keys)
            star = f"{self.view}.*" if is_filter else "*"
            query = f"SELECT {star} FROM {self.view} {kind} JOIN {other.view} USING ({listed})"
            return replace(self.spark.view(query, [self, other]), has_join=True)
        test = " AND ".join(column(context, key).operand for key in keys) or "TRUE"
        test, others = self._qualified(test, [self, other])
        sides = [self] if is_filter else [self, other]
        return self._joined(
            [(side, ()) for side in sides], f"FROM {self.view}{others} {kind} JOIN {other.view} ON {test}"
        )

    def _joined(self, sides: list[tuple["Frame", tuple[str, ...]]], source: str) -> "Frame":
        stars = [f"{side.view}.*" + (f" EXCEPT ({', '.join(gone)})" if gone else "") for side, gone in sides]
        frame = self.spark.view(f"SELECT {', '.join(stars)} {source}", [side for side, _ in sides])
        return replace(frame, has_join=True, join=(tuple(sides), source))

    def _group(self, call: Call) -> Value:
        if call.name == "agg":
            return Groups(self, []).call(call)
        return Groups(self, columns_of(self.spark.context, call.args))


_METHODS = {
    "alias": "alias",
    "select": "select",
    "selectExpr": "select",
    "drop": "drop",
    "toDF": "to_df",
    **dict.fromkeys(("withColumn", "withColumns"), "with_columns"),
    **dict.fromkeys(("withColumnRenamed", "withColumnsRenamed"), "rename"),
    **dict.fromkeys(("filter", "where"), "filter"),
    **dict.fromkeys(
        ("dropDuplicates", "drop_duplicates", "dropDuplicatesWithinWatermark", "dropna"), "filter_by_keys"
    ),
    **dict.fromkeys(("join", "crossJoin"), "join"),
    **dict.fromkeys(("groupBy", "groupby", "rollup", "cube", "agg"), "group"),
    **dict.fromkeys(_SET_OPERATIONS, "set_operation"),
}


@dataclass(frozen=True, eq=False)
class Groups(Modelled):
    frame: Frame
    keys: list[Column]
    # The column to pivot on, and its values.
    pivot: tuple[Column, list[Value]] | None = None

    def call(self, call: Call) -> Value:
        spark, name = self.frame.spark, call.name
        context = spark.context
        if name == "pivot" and (values := context.items(call.get(1, "values"))):
            return replace(self, pivot=(column(context, call.get(0, "pivot_col")), values))
        if name == "count":
            results = [Column(context, "count(*)", ("count",))]
        elif name == "agg" and not context.entries(call.get(0)):
            results = columns_of(context, call.args)
        elif name in ("agg", "sum", "avg", "mean", "min", "max") and call.args:
            pairs = context.entries(call.get(0)) or {known(each): Text.of(name) for each in call.args}
            functions = {
                str(key): as_text(value).shown.replace("mean", "avg") for key, value in pairs.items()
            }
            results = [
                Column(
                    context,
                    f"{function}({column(context, Text.of(key)).sql})",
                    (f"{function}({key})".replace("*", "1"),),
                )
                for key, function in functions.items()
            ]
        else:
            return spark.unfollowed([self.frame], f"This use of {name} is not followed")
        if self.pivot:
            key, values = self.pivot
            results = [
                Column(
                    context,
                    f"CASE WHEN {key.operand} = {literal(context, value).sql} THEN {result.sql} END",
                    ("_".join([as_text(value).shown, *(result.names if results[1:] else ())]),),
                )
                for value in values
                for result in results
            ]
        clause = f"GROUP BY {', '.join(key.sql for key in self.keys)}" if self.keys else ""
        return self.frame.select(", ".join(each.selected for each in [*self.keys, *results]), clause)
