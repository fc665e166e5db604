"""`Table`, which builds the SQL to select from a file and to read its columns as text, numbers or times."""

import json
import re
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from itertools import chain, compress
from pathlib import Path
from typing import Any

import duckdb

from lineage_report.errors import LineageError
from lineage_report.formats import numbers, times
from lineage_report.formats.errors import quoted, reworded
from lineage_report.formats.scan import FILE_INDEX, TEXT, TIMESTAMPTZ, Scan, cell, column_names, normalize
from lineage_report.sqltext import literal

_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)")
_LOCAL_TIME = re.compile(r"DATE|TIMESTAMP(_\w+)?")
# Above this, a floating-point number cannot hold every whole number.
_EXACT_FLOATS = 2**53
_SHORT_ROW_BYTES = 60
_PROBLEMS = {
    "number": "is not a number. Write it like 1234.5, or leave the cell empty.",
    "ambiguous_number": "is ambiguous: the file does not show whether that marks decimals or thousands."
    " Write numbers like 1234.5.",
    "whole_number": "is ambiguous: the point may mark decimals or thousands. Write whole numbers like 12345.",
    "rounded": "is an id that was rounded as a number. Export again, and keep the column as text.",
    "negative": "is negative, which a cost or a count cannot be. Correct it, or leave the cell empty.",
    "time": "is not a clear date and time. Write it like 2026-01-31 14:30:00, with any zone like +08:00.",
    "ambiguous_time": "is ambiguous: the day or the month may come first. Write dates like 2026-01-31.",
}
_AMBIGUOUS = {"number": numbers.AMBIGUOUS, "time": times.AMBIGUOUS}


@contextmanager
def read_errors(tables: Sequence["Table"]) -> Iterator[None]:
    """Turn a failure to read one of `tables` into a LineageError. Other errors pass through."""
    try:
        yield
    except duckdb.Error as error:
        for table in tables:
            if explained := table.explain(error):
                raise explained from None
        raise


def _is_read_error(error: duckdb.Error) -> bool:
    return isinstance(error, duckdb.InvalidInputException | duckdb.IOException) or bool(
        re.search("CSV|Parquet|TProtocol|Invalid Error", str(error))
    )


class Table:
    """Gives the SQL to read a file. An empty cell is NULL, and an unreadable one fails the query.

    with read_errors([table]):
        db.execute(f"SELECT {table.time('start_time')}, {table.number('cru')} FROM {table.relation}")
    """

    def __init__(self, db: duckdb.DuckDBPyConnection, path: Path, scan: Scan, timezone: str) -> None:
        names = column_names(scan.header)
        self.path = path
        self.columns = tuple(filter(None, names))
        self.db, self.scan, self.timezone = db, scan, timezone
        self._index = {name: index for index, name in enumerate(names)}
        self._types = scan.types or [TEXT] * len(names)
        # Marks this table's errors in a query that reads several.
        self._error_tag = f"unreadable-{uuid.uuid4().hex}"
        self._answers: dict[str, tuple[Any, ...]] = {}

    @cached_property
    def relation(self) -> str:
        source = self.scan.source
        return f"(FROM {source} WHERE {self._is_data()})" if self.scan.may_have_empty_rows else source

    @property
    def parts(self) -> Sequence["Table"]:
        """A table for each of its files. Only a `Series` has several."""
        return [self]

    @property
    def part_number(self) -> str:
        """SQL for the index in `parts` of the file that a row comes from."""
        return f"{FILE_INDEX}::INTEGER" if len(self.parts) > 1 else "0"

    @property
    def estimated_rows(self) -> int:
        """The number of rows if the file states it, and otherwise a generous guess from its size."""
        return self.scan.rows or sum(file.stat().st_size for file in self.scan.files) // _SHORT_ROW_BYTES

    def first_of(self, *columns: str) -> str | None:
        """Return the first of these columns that the table has."""
        return next((column for column in columns if column in self.columns), None)

    def text(self, column: str) -> str:
        return f"nullif({self.raw_text(column)}, '')"

    def raw_text(self, column: str) -> str:
        """Return SQL for the column's text. Faster than `text`, but an empty cell may be NULL or ''."""
        return self._raw(self._index[column])

    def json(self, column: str) -> str:
        """Return SQL for the text of a column of JSON, also where the file stores it as lists and records."""
        index = self._index[column]
        is_nested = self._types[index].endswith("]") or self._types[index].startswith(("STRUCT", "MAP"))
        return f"to_json({cell(index)})::VARCHAR" if is_nested else self.text(column)

    def names(self, column: str) -> str:
        """Return SQL that reads the column as a list of names.

        A cell may hold `a,b`, or a list as programs save it: `["a","b"]`, `[a, b]` or `{a,b}`.
        """
        brackets = literal(r"""(?s)^\s*(?:\[(\s*["'].*|[^\]]*)\]|\{([^}]*)\})\s*$""")
        quotes = literal(r"""^\s*(?:"([^"]*)"|'([^']*)')\s*$""")
        items = rf"split(regexp_replace(coalesce({self.text(column)}, ''), {brackets}, '\1\2'), ',')"
        return rf"list_transform({items}, lambda item: regexp_replace(item, {quotes}, '\1\2'))"

    def number(self, column: str) -> str:
        index = self._index[column]
        if _NUMERIC.fullmatch(self._types[index]):
            value = f"{cell(index)}::DOUBLE"
            if self._types[index] not in ("FLOAT", "DOUBLE"):
                return value
            return self._or_fail(index, "number", numbers.finite(value))
        marks = self._decimal_marks(index)
        if len(marks) == 1:
            value = numbers.parse(self._raw(index), marks[0])
        else:
            # Programs that separate cells with commas write decimals with points, and so does JSON.
            has_points = not marks and self.scan.delimiter in (",", None)
            value = numbers.parse(self._raw(index), ".", unsure_of="," if has_points else ".,")
        return self._or_fail(index, "number", value)

    def identifier(self, column: str, text: str) -> str:
        """Return SQL that restores an id which a program saved as a number: 901 for 901.0.

        `text` is SQL for the column's text. An id that may have lost digits to rounding fails the query.
        """
        fail = self._fail(self._index[column], "rounded", text)
        digits = rf"regexp_replace({text}, '[.,]0{{1,2}}$|\D', '', 'g')"
        return rf"""CASE
            WHEN regexp_full_match({text}, '\d([.,]\d+[eE]\+?|[eE]\+)\d+') THEN {fail}
            WHEN regexp_full_match({text}, '\d+[.,]00?|\d{{1,3}}([., ]\d{{3}})+([.,]00?)?')
                THEN if(try_cast({digits} AS DOUBLE) < {_EXACT_FLOATS}, {digits}, {fail})
            ELSE {text} END"""

    def whole_number(self, column: str) -> str:
        """Return SQL that reads a column of counts. A value like 12.345 fails, since it may mean 12345."""
        index = self._index[column]
        if self._types[index] != TEXT:
            return self.number(column)
        grouped = rf"regexp_full_match({cell(index)}, ' *[1-9]\d{{0,2}}[.]\d{{3}} *')"
        fail = self._fail(index, "whole_number", cell(index))
        return f"CASE WHEN {grouped} THEN {fail} ELSE {self.number(column)} END"

    def not_negative(self, column: str, number: str) -> str:
        """Wrap the SQL `number` so that a negative value fails the query, with an error about `column`.

        If the table has no such column, the expression is returned unchanged.
        """
        if column not in self._index:
            return number
        fail = self._fail(self._index[column], "negative", f"printf('%.15g', {number})")
        return f"CASE WHEN {number} < 0 THEN {fail} ELSE {number} END"

    def time(self, column: str, *, is_utc: bool = False) -> str:
        """Return SQL that reads the column as a TIMESTAMP in UTC.

        `is_utc` is for a system that always writes UTC without saying so, where --timezone must not apply.
        """
        index = self._index[column]
        to_utc: Callable[[str], str] = str if is_utc else self._to_utc
        if self._types[index] == TIMESTAMPTZ:
            value = times.in_utc(numbers.finite(cell(index)))
        elif _LOCAL_TIME.fullmatch(self._types[index]):
            value = to_utc(numbers.finite(f"{cell(index)}::TIMESTAMP"))
        else:
            orders = self._date_orders(index)
            value = times.parse(self._raw(index), orders[0] if len(orders) == 1 else None, to_utc)
        return self._or_fail(index, "time", value)

    def likely_newest(self, column: str) -> datetime | None:
        """The column's newest time. For a big CSV, it is the newest near the file's start and end."""
        index = self._index[column]
        rows = self.relation
        if values := self._sample_values(index):
            rows = (
                f"""(SELECT unnest(from_json({literal(json.dumps(values))}, '["{TEXT}"]')) {cell(index)})"""
            )
        newest: datetime | None = self._fetch(f"SELECT max({self.time(column)}) FROM {rows}")[0]
        return newest

    def mixes_conventions(self, time_column: str | None, number_column: str | None) -> bool:
        """Return whether these columns show both orders of day and month, or both decimal marks."""
        found = []
        if time_column and self._types[index := self._index[time_column]] == TEXT:
            found.append(self._date_orders(index))
        if number_column and self._types[index := self._index[number_column]] == TEXT:
            found.append(self._decimal_marks(index))
        return any(len(conventions) > 1 for conventions in found)

    def explain(self, error: duckdb.Error) -> LineageError | None:
        """Return the error to show the user, or None if `error` did not come from reading this table."""
        if found := re.search(rf'{self._error_tag} (\d+) (\w+) (".*")', str(error)):
            index, problem, value = int(found[1]), found[2], json.loads(found[3])
            if problem in _AMBIGUOUS and re.match(_AMBIGUOUS[problem], value):
                problem = f"ambiguous_{problem}"
            column = f"column {normalize(self.scan.header[index])}"
            holders = (part for part in self.parts if part is self or part._has_value(index, problem, value))
            part = next(holders, self)
            location = ", ".join(filter(None, [part._locate(index, value), column]))
            return LineageError(f"{part.path}: {location}: {quoted(value)} {_PROBLEMS[problem]}")
        causes = chain(
            (part for part in self.parts if part._is_named_in(error)),
            (part for part in self.parts if part._fails_with(error)),
        )
        if _is_read_error(error) and (cause := next(causes, None)):
            return LineageError(f"{cause.path}: {reworded(error)}")
        return None

    def _has_value(self, index: int, problem: str, value: str) -> bool:
        """Return whether a column has the value that an error quotes. A long value may have been cut."""
        is_same = f"left({self._raw(index)}, 200) = {literal(value)}"
        if problem == "negative":
            # That error quotes the number as it was read, and not the cell's text.
            is_same = " OR ".join(
                f"{numbers.parse(self._raw(index), mark)}::FLOAT = {float(value)}::FLOAT" for mark in ".,"
            )
        with suppress(duckdb.Error):
            return bool(self.db.cursor().sql(f"FROM {self.scan.source} WHERE {is_same} LIMIT 1").fetchall())
        return False

    def _is_named_in(self, error: duckdb.Error) -> bool:
        return bool(re.search(rf'{re.escape(str(self.scan.files[0].absolute()))}("|$)', str(error), re.M))

    def _fails_with(self, error: duckdb.Error) -> bool:
        """Some errors name no file, so see whether this one fails in the same way by itself."""
        try:
            self.db.cursor().sql(f"SELECT max(hash(COLUMNS(*))) FROM {self.scan.source}").fetchall()
        except duckdb.Error as own:
            return type(own) is type(error)
        return False

    def _locate(self, index: int, value: str) -> str | None:
        if self.scan.locate and (location := self.scan.locate(index, value)):
            return location
        numbered = f"SELECT row_number() OVER () AS n, {self._raw(index)} AS v FROM {self.scan.source}"
        # Use a new cursor, since the failure may have aborted the caller's transaction.
        with suppress(duckdb.Error):
            rows = self.db.cursor().sql(f"SELECT n FROM ({numbered}) WHERE v = {literal(value)} LIMIT 1")
            return next((f"data row {number}" for (number,) in rows.fetchall()), None)
        return None

    def _raw(self, index: int) -> str:
        if self._types[index].endswith("]"):
            return f"array_to_string({cell(index)}, ',')"
        if self._types[index] == "BLOB":
            return f"decode({cell(index)})"
        return cell(index) if self._types[index] == TEXT else f"{cell(index)}::VARCHAR"

    def _is_data(self) -> str:
        """Return an SQL condition that is false for an empty row and for a repeat of the header.

        The first cell is tested first, as it nearly always decides the result.
        """
        first, *others = self.scan.header
        cells = [cell(i) if kind == "BLOB" else self._raw(i) for i, kind in enumerate(self._types)]
        if self.scan.types:
            return " OR ".join(f"{value} <> ''" for value in cells)
        # Files that were joined end to end keep their byte order marks.
        marked = [first, f"\ufeff{first}", f'\ufeff"{first}"']
        same = [f"{cells[0]} IN ({', '.join(map(literal, marked))})"]
        same += [
            f"trim({value}) = {literal(name.strip())}" for value, name in zip(cells[1:], others, strict=True)
        ]
        has_text = " OR ".join(rf"regexp_matches({value}, '\S')" for value in cells)
        return (
            f"CASE WHEN {' AND '.join(same)} THEN false WHEN {cells[0]} >= '!' THEN true ELSE {has_text} END"
        )

    def _or_fail(self, index: int, problem: str, value: str) -> str:
        """Wrap the SQL `value` so that the query fails where it gives NULL for a cell that is not empty."""
        raw = self._raw(index)
        fail = self._fail(index, problem, raw)
        return f"coalesce({value}, CASE WHEN trim({raw}) NOT IN ('', 'NULL') THEN {fail} END)"

    def _fail(self, index: int, problem: str, text: str) -> str:
        """SQL that raises an error for `explain` to read."""
        return f"error('{self._error_tag} {index} {problem} ' || to_json(left({text}, 200)))"

    def _sample_values(self, index: int) -> list[str]:
        return list({row[index] for row in self.scan.sample if row[index].isprintable()} - {"", "NULL"})

    def _conventions(
        self, index: int, ambiguous: str, proofs: Mapping[str, str], *, need_proof: bool = False
    ) -> tuple[bool, list[str]]:
        """Find out which conventions a column follows, such as its decimal mark or its date order.

        Returns whether any value matches the pattern `ambiguous`, and the keys of `proofs` whose pattern some
        value matches. For a big file only the sample rows are tested. The whole column is read if they match
        no proof, and either a value is ambiguous or `need_proof` is set.
        """
        patterns, values = [ambiguous, *proofs.values()], self._sample_values(index)
        is_ambiguous, *proven = (any(map(re.compile(pattern).match, values)) for pattern in patterns)
        if not values or ((is_ambiguous or need_proof) and not any(proven)):
            tests = (f"bool_or(regexp_matches({self._raw(index)}, {literal(each)}))" for each in patterns)
            is_ambiguous, *proven = self._fetch(f"SELECT {', '.join(tests)} FROM {self.relation}")
        return is_ambiguous, list(compress(proofs, proven))

    def _date_orders(self, index: int) -> list[str]:
        return self._conventions(index, times.AMBIGUOUS, times.DATE_ORDERS)[1]

    def _decimal_marks(self, index: int) -> list[str]:
        """Return the decimal marks ("." or ",") that the column's values clearly use.

        If the column has ambiguous values such as 1,234 and no clear ones, the other columns decide.
        """
        is_ambiguous, marks = self._conventions(
            index, numbers.AMBIGUOUS, numbers.DECIMAL_MARKS, need_proof=self._may_have_decimal_commas
        )
        if marks or not is_ambiguous:
            return marks
        texts = [cell(number) for number, kind in enumerate(self._types) if kind == TEXT]
        tests = (" OR ".join(numbers.proves_mark(text, mark) for text in texts) or "false" for mark in ".,")
        marks = list(compress(".,", self._fetch(f"SELECT {', '.join(tests)} FROM {self.relation}")))
        if self.scan.delimiter is None:
            # In Excel and JSON, numeric cells always use a point, even if text cells use a decimal comma.
            return [".", ","] if "," in marks else []
        return marks

    @cached_property
    def _may_have_decimal_commas(self) -> bool:
        proof = re.compile(numbers.DECIMAL_MARKS[","])
        return self.scan.delimiter != "," or any(map(proof.match, chain.from_iterable(self.scan.sample)))

    def _to_utc(self, local: str) -> str:
        if self._fixed_offset is None:
            return times.in_utc(f"timezone({literal(self.timezone)}, {local})")
        return f"({local} - INTERVAL ({self._fixed_offset}) SECOND)" if self._fixed_offset else local

    @cached_property
    def _fixed_offset(self) -> int | None:
        """Return how many seconds the time zone is ahead of UTC, or None if that varies from 2000 to 2050.

        Subtracting a fixed offset is faster than converting each time.
        """
        if self.timezone == "UTC":
            return 0
        least, most = self._fetch(
            "SELECT min(ahead), max(ahead) FROM"
            f" (SELECT epoch(t) - epoch(timezone({literal(self.timezone)}, t))"
            " AS ahead FROM range(TIMESTAMP '2000-01-01', TIMESTAMP '2050-01-01', INTERVAL 20 DAY) days(t))"
        )
        return int(least) if least == most else None

    def _fetch(self, query: str) -> tuple[Any, ...]:
        """Run a query and return its one row. The row is cached, as the query may scan the whole file."""
        if query not in self._answers:
            with read_errors([self]):
                self._answers[query] = self.db.sql(query).fetchall()[0]
        return self._answers[query]
