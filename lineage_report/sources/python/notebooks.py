"""Turns a Python file, a Jupyter notebook or a Databricks notebook into one module's statements."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

from lineage_report.sql.embedded.interpreter import parse
from lineage_report.sql.embedded.values import Module

# A magic becomes a call of this name, with the magic's name, its options and its text.
MAGIC = "%magic"

_DATABRICKS = re.compile(r"\s*# Databricks notebook source\b")
_SOURCE_KEY = re.compile(r'"(?:source|input)"\s*:\s*')
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_CELL_MAGIC = re.compile(r"\s*(%%?)([\w.-]+)(.*)")
_LINE_MAGIC = re.compile(r"(\s*)(?:(\w+)\s*=\s*)?(?:%([A-Za-z]\w*)|!(?!=))(.*)")
_SQL_MAGICS = ("sql", "sparksql", "spark_sql", "bigquery", "bqsql", "hive", "dql")
_PYTHON_MAGICS = ("python", "py", "pyspark", "spark", "time", "timeit", "capture", "local", "prun")
_OTHER_LANGUAGES = ("scala", "r", "sh", "bash", "script", "csharp", "sparkr", "shell")
_MAY_MOVE_DATA = re.compile(r"(?i)sql\b|\bspark\b|\.write|\binsert\s|\bselect\s|\bbq\s")


@dataclass
class Code:
    """A file's statements. Their line numbers count the lines of its cells, and `lines` maps them back."""

    module: Module
    lines: list[int] = field(default_factory=list)
    gaps: list[tuple[int, str]] = field(default_factory=list)
    is_databricks: bool = False


def read_code(path: Path, text: str) -> Code:
    body: list[ast.stmt] = []
    source: list[str] = []
    code = Code(Module(path, body, source))
    language = "python"
    if path.suffix.lower() == ".ipynb":
        try:
            language, cells = _jupyter(text)
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
            code.gaps.append((1, "The file is not a Jupyter notebook in JSON"))
            return code
        code.is_databricks = "application/vnd.databricks" in text
    else:
        code.is_databricks = bool(_DATABRICKS.match(text))
        numbered = list(enumerate(text.split("\n"), 1))
        cells = list(_databricks_cells(numbered)) if code.is_databricks else [numbered]
    for cell in cells:
        offset = len(source)
        source += [line for _, line in cell]
        code.lines += [number for number, _ in cell]
        try:
            body += _statements(source[offset:], offset, language, code)
        except SyntaxError as error:
            if _MAY_MOVE_DATA.search("\n".join(source[offset:])):
                line = code.lines[min(offset + (error.lineno or 1), len(source)) - 1]
                code.gaps.append((line, "The Python cannot be parsed. It may be for another version"))
    return code


def _databricks_cells(lines: list[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    cell: list[tuple[int, str]] = []
    for number, line in lines:
        if line.startswith("# COMMAND -----"):
            yield cell
            cell = []
        elif not line.startswith(("# DBTITLE", "# Databricks notebook source")):
            cell.append((number, line[8:] if line.startswith("# MAGIC") else line))
    yield cell


def _jupyter(text: str) -> tuple[str, list[list[tuple[int, str]]]]:
    """Return the notebook's language, and the lines of its code cells with their numbers in the JSON."""
    notebook = json.loads(text)
    metadata = notebook.get("metadata", {})
    places = ("application/vnd.databricks.v1+notebook", "kernelspec")
    languages = [metadata.get(place, {}).get("language") for place in places]
    language = str(next(filter(None, languages), "python")).lower()
    sheets = notebook.get("worksheets") or [notebook]
    keys, decoder = _SOURCE_KEY.finditer(text), json.JSONDecoder()
    cells, position, number = [], 0, 1
    for cell in (cell for sheet in sheets for cell in sheet["cells"]):
        if (source := cell.get("source", cell.get("input"))) is None:
            continue
        start = end = position
        for key in keys:
            value, end = decoder.raw_decode(text, start := key.end())
            if value == source:
                break
        lines: list[tuple[int, str]] = []
        for string in _JSON_STRING.finditer(text, start, end):
            number, position = number + text.count("\n", position, string.start()), string.start()
            before = lines.pop()[1] if lines else ""
            lines += [(number, line.rstrip("\r")) for line in (before + json.loads(string[0])).split("\n")]
        if cell.get("cell_type") == "code":
            cells.append(lines)
    return language, cells


def _statements(lines: list[str], offset: int, language: str, code: Code) -> list[ast.stmt]:
    first = next((index for index, line in enumerate(lines) if line.strip()), None)
    if first is None:
        return []
    options = ""
    magic = _CELL_MAGIC.match(lines[first])
    if magic and (magic[1] == "%%" or not magic[3].strip() or (code.is_databricks and magic[2] != "pip")):
        language, options = magic[2].lower().rpartition(".")[2], magic[3]
        if language == "spark" and re.search(r"-c\s+sql", options):
            language, options = "sparksql", ""
        lines = [*lines[:first], "", *lines[first + 1 :]]
    elif magic and magic[2] == "pip":
        return []
    text = "\n".join(lines[first:])
    if language in _SQL_MAGICS or language == "run":
        return [_magic(language, options, text, offset + first + 1)]
    if language in _OTHER_LANGUAGES and _MAY_MOVE_DATA.search(text):
        code.gaps.append((code.lines[offset + first], f"The notebook's {language} cell is not read"))
    if not language.startswith(_PYTHON_MAGICS):
        return []
    try:
        statements = parse("\n".join(lines))
    except SyntaxError:
        statements = parse(dedent("\n".join(map(_without_magic, lines))))
        for node in (node for statement in statements for node in ast.walk(statement)):
            if isinstance(node, ast.Name) and node.id == "magic_":
                node.id = MAGIC
    return [ast.increment_lineno(statement, offset) for statement in statements] if offset else statements


def _without_magic(line: str) -> str:
    if not (magic := _LINE_MAGIC.fullmatch(line)):
        return line
    indent, variable, name, rest = magic.groups()
    if name in ("time", "timeit"):
        return indent + rest.strip()
    return f"{indent}{variable or '_'} = magic_({name or 'shell'!r}, '', {rest!r})"


def _magic(name: str, options: str, text: str, line: int) -> ast.stmt:
    """Databricks gives the result of a SQL cell to Python as `_sqldf`."""
    arguments: list[ast.expr] = [ast.Constant(value) for value in (name, options, text)]
    statement = ast.Assign(
        [ast.Name("_sqldf", ast.Store())], ast.Call(ast.Name(MAGIC, ast.Load()), arguments, [])
    )
    for node in ast.walk(statement):
        vars(node).update(lineno=line, end_lineno=line)
    arguments[2].end_lineno = line + text.count("\n")
    return statement
