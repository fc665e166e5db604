"""Reads rows from JSON Lines, a JSON array of objects, or cz-cli's object with `columns` and `rows`."""

import codecs
import json
import re
import shutil
from pathlib import Path
from typing import Any

import duckdb

from lineage_report.formats.errors import BAD_JSON, MAX_ROW_BYTES, BadFile, saved_error
from lineage_report.formats.scan import Scan, cell, file_argument, numbered, scan_rows, scratch_file
from lineage_report.sqltext import identifier, literal

MAX_DOCUMENT_BYTES = 500_000_000
JSON_START = re.compile(r'\{\s*("|\}|$)|\[\s*([\[\]{]|$)')
_NOT_OBJECTS = "each row must be a JSON object with named values. Export the rows as objects, or as CSV."


def scan_json(db: duckdb.DuckDBPyConnection, file: Path, scratch: Path) -> Scan:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        lines = filter(None, map(str.strip, iter(lambda: stream.readline(MAX_ROW_BYTES), "")))
        first, second = next(lines), next(lines, "")
    if first.startswith("["):
        return _scan_objects(db, _without_bom(file, scratch), "array")
    if first.endswith("}") and second.startswith("{"):
        return _scan_objects(db, _without_bom(file, scratch), "newline_delimited")

    document = _load(file)
    if isinstance(error := document.get("error"), dict):
        raise saved_error(error.get("code", "error"), error.get("message", ""))
    if isinstance(document.get("rows"), list):
        return _scan_envelope(document, scratch)
    return scan_rows(list(document), [[_as_text(value) for value in document.values()]], scratch)


def _scan_objects(db: duckdb.DuckDBPyConnection, file: Path, layout: str) -> Scan:
    options = f"format = '{layout}', compression = 'uncompressed', maximum_object_size = {MAX_ROW_BYTES}"
    # Writers such as Spark leave out null values, so a column may first appear on any row.
    key_lists = db.sql(
        "SELECT DISTINCT CASE WHEN starts_with(json, '{') THEN json_keys(json) END AS keys"
        f" FROM read_json_objects({file_argument([file])}, {options}) ORDER BY len(keys) DESC, keys"
    ).fetchall()
    if any(keys is None for (keys,) in key_lists):
        raise BadFile(_NOT_OBJECTS)
    if any(keys == ["error"] for (keys,) in key_lists):
        raise BadFile("one of the rows is a saved error message. Fix its cause and export again.")
    header = list(dict.fromkeys(key for (keys,) in key_lists for key in keys if key))
    if not header:
        raise BadFile("the JSON holds no rows, and so no column names. Export a period that has data.")
    columns = ", ".join(f"{literal(key)}: 'VARCHAR'" for key in header)
    cells = ", ".join(
        f"CASE WHEN NOT starts_with({name}, '[') THEN {name} WHEN json_valid({name})"
        f" THEN array_to_string({name} ->> '$[*]', ',') ELSE {name} END AS {cell(index)}"
        for index, name in enumerate(f"objects.{identifier(key)}" for key in header)
    )
    options += f", records = true, columns = {{{columns}}}"
    return Scan(
        (file,),
        lambda files: (
            f"(SELECT {numbered(cells, files)} FROM read_json({file_argument(files)}, {options}) objects)"
        ),
        header,
    )


def _scan_envelope(envelope: dict[str, Any], scratch: Path) -> Scan:
    rows = envelope["rows"]
    if envelope.get("count") not in (None, len(rows), str(len(rows))):
        raise BadFile(
            f"the result is truncated: it counts {envelope['count']} rows but holds {len(rows)}."
            " Run the query again with --no-limit."
        )
    if "Field(s) truncated" in str(envelope.get("ai_message")):
        raise BadFile("cz-cli has cut its long cells short. Run the query again with --no-truncate.")
    header = envelope.get("columns") or list(
        dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row)
    )
    if not (header and isinstance(header, list) and all(isinstance(name, str) for name in header)):
        raise BadFile('the result has no list of names in "columns". Export it again.')

    def cells(number: int, row: object) -> list[str]:
        if isinstance(row, dict) and row.keys() <= set(header):
            row = [row.get(name) for name in header]
        if not isinstance(row, list) or len(row) != len(header):
            raise BadFile(f"row {number} does not match the {len(header)} columns. Export it again.")
        return [_as_text(value) for value in row]

    return scan_rows(header, (cells(number, row) for number, row in enumerate(rows, 1)), scratch)


def _load(file: Path) -> dict[str, Any]:
    if file.stat().st_size > MAX_DOCUMENT_BYTES:
        limit = MAX_DOCUMENT_BYTES // 10**6
        raise BadFile(f"one JSON document may be at most {limit} MB. Export as CSV or JSON Lines instead.")
    text = file.read_text(encoding="utf-8-sig")
    try:
        document: dict[str, Any] = json.loads(text)
    except json.JSONDecodeError as error:
        raise BadFile(f"line {error.lineno}: {BAD_JSON}") from None
    except (RecursionError, ValueError):
        raise BadFile(BAD_JSON) from None
    return document


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(_as_text(item) for item in value if item is not None)
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _without_bom(file: Path, scratch: Path) -> Path:
    """Return the file's path or, if it starts with a byte order mark, the path of a copy without the mark.

    DuckDB's JSON reader refuses a byte order mark.
    """
    with file.open("rb") as source:
        if source.read(3) != codecs.BOM_UTF8:
            return file
        copy = scratch_file(scratch)
        with copy.open("wb") as target:
            shutil.copyfileobj(source, target)
    return copy
