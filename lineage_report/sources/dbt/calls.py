"""Finds the `ref`, `source` and `config` calls in a model that cannot be rendered."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from jinja2 import nodes

from lineage_report.sources.dbt.context import Context
from lineage_report.templating import Template, TemplateFailure

_NAMES = ("ref", "source", "config")
_CALL_OR_COMMENT = re.compile(r"\{#.*?(?:#\}|\Z)|\b((?:ref|source|config)\s*\([^()]{0,2000}\))", re.DOTALL)


def run_calls(
    code: str, template: Template | None, context: Context, *, is_python: bool
) -> list[tuple[int, str]]:
    """Make each call by itself, so that `context` records it. Return the gaps that the calls report."""
    calls: list[tuple[int, str | Template]]
    if template:
        found = (call for call in nodes.Template(template.body).find_all(nodes.Call) if _is_wanted(call))
        calls = [(call.lineno, Template([nodes.ExprStmt(call, lineno=1)], {})) for call in found]
    else:
        calls = [(line, f"{{{{ {call} }}}}") for line, call in (_in_python if is_python else _in_text)(code)]
    gaps = []
    for line, call in calls:
        with suppress(TemplateFailure):
            gaps += [(line, reason) for _, reason in context.environment.sandbox.render(call, context).gaps]
    return gaps


def _is_wanted(call: nodes.Call) -> bool:
    return isinstance(call.node, nodes.Name) and call.node.name in _NAMES


def _in_text(code: str) -> Iterator[tuple[int, str]]:
    for found in _CALL_OR_COMMENT.finditer(code):
        if found[1]:
            yield code.count("\n", 0, found.start()) + 1, found[1]


def _in_python(code: str) -> Iterator[tuple[int, str]]:
    """dbt allows only literals as arguments, and Jinja reads those as Python does."""
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        yield from _in_text(code)
        return
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="dbt"), attr=name)) if name in _NAMES:
                yield node.lineno, ast.unparse(node).removeprefix("dbt.")
