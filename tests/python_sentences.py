"""Finds, in the syntax trees of the Python source, the sentences that can end up in a page."""

import ast
import re
from itertools import product

# Calls whose text is a note or a gap's reason, wherever they are.
RECORDS = re.compile(r"(notes\.append|note_once|gap|Gap|Unreadable\w*|TemplateFailure|RefusedError)$")
# Calls whose text stops the run, is logged, or is a pattern or SQL.
NEVER_SHOWN = re.compile(
    r"(UsageError|LineageError|ValueError|NothingToRead|NoSuchTable)$|(^|\.)(_?log|re|debug|info)(\.|$)|\.(execute|row|records|stage)$"
)
# Code that does not write into a page.
OTHER_OUTPUT = re.compile(
    r"(cli|publish|sqlquerylineage|formats|revisions)/|config|options|sources/clickzetta/"
    r"|report/(change_formats|explanation_text|teams)|analysis/(questions|tag_impact)"
)
# Code whose loose sentences are remedies for errors. Only what it passes to RECORDS is taken.
ERROR_TEXT = re.compile(
    r".*/(connection|address|locate|recognize|cluster|artifacts|document|saved_result|parallel|vendors)\.py"
    r"|sources/(logs/__init__|kinds|bigquery/live)"
)
SENTENCE = re.compile(r"[A-Z][a-z']*( [^ \n]+){3,}")
# It stands for every value. A number fits all kinds of placeholder.
VALUE = "7"


def sentences(package):
    """Each sentence with the place where it is written. Conditions are expanded, and values are `VALUE`."""
    found = {}
    for path in sorted(package.rglob("*.py")):
        name = path.relative_to(package).as_posix()
        if OTHER_OUTPUT.match(name):
            continue
        tree = ast.parse(path.read_text(encoding="utf-8"))
        for node, is_recorded in _strings(tree, False):
            for text in _texts(node, _constants(tree, node)):
                is_sentence = SENTENCE.fullmatch(text) and not ERROR_TEXT.match(name)
                if is_sentence or (is_recorded and re.search(r"[a-z]{2} | [a-z]{2}", text)):
                    found[text] = f"{name}:{node.lineno}"
    return found


def _strings(node, is_recorded):
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call):
        function = ast.unparse(node.func)
        if NEVER_SHOWN.search(function):
            return
        is_recorded = bool(RECORDS.search(function))
    elif isinstance(node, ast.AugAssign):
        is_recorded = ast.unparse(node.target).endswith("notes")
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        yield node, is_recorded
        return
    for child in ast.iter_child_nodes(node):
        yield from _strings(child, is_recorded or getattr(child, "arg", None) in ("scope", "evidence"))


def _constants(tree, node):
    """The last value that each variable in an f-string was assigned above it."""
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    assignments = [each for each in ast.walk(tree) if isinstance(each, ast.Assign)] if names else []
    return {
        target.id: each.value
        for each in sorted(assignments, key=lambda each: each.lineno)
        for target in each.targets
        if isinstance(target, ast.Name) and target.id in names and each.end_lineno < node.lineno
    }


def _texts(node, constants):
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.JoinedStr(values=parts):
            return ["".join(each) for each in product(*(_texts(part, constants) for part in parts))]
        case ast.FormattedValue(value=value):
            return _texts(value, constants)
        case ast.IfExp(body=body, orelse=orelse):
            return _texts(body, constants) + _texts(orelse, constants)
        case ast.BinOp(left=ast.Constant(value="s"), op=ast.Mult()):
            return ["", "s"]
        case ast.Call(func=ast.Name(id="counted"), args=[_, ast.Constant(value=noun)]):
            return [f"{VALUE} {noun}", f"{VALUE} {noun}s"]
        case ast.Name(id=name) if name in constants:
            return _texts(constants[name], {})
    return [VALUE]
