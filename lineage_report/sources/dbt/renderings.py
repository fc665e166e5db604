"""Renders a template, or reuses an earlier read's rendering of it. See `lineage_report.reuse`.

A rendering depends on its template, its node and the project's settings, and on the macros, variables and
tables that it looks up. The lookups are recorded, so an edit affects only the templates that it reaches.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from lineage_report.reuse import kept_results
from lineage_report.sources.dbt.context import AddGap, Context, Tables
from lineage_report.sources.dbt.files import Yaml
from lineage_report.sources.dbt.relations import Relation

T = TypeVar("T")

# The name of a method of `Tables`, its arguments, its answer and the gaps that it reported.
_TableLookup = tuple[str, tuple[object, ...], object, list[str]]


class _Recording(NamedTuple):
    result: Any
    macros: dict[tuple[str, str], str | None]
    tables: list[_TableLookup]
    # What the template left in its context.
    config_calls: list[Yaml]
    depends_on: dict[str, None]
    model_names: set[str]
    used_vars: list[str]


class _RecordedTables:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.lookups: list[_TableLookup] = []

    def _ask(self, method: str, *arguments: object, gap: AddGap | None = None) -> Any:
        answer, gaps = _answer(self._tables, method, arguments)
        self.lookups.append((method, arguments, list(answer) if isinstance(answer, list) else answer, gaps))
        for reason in gaps:
            if gap:
                gap(reason)
        return answer

    def ref(self, package: str | None, name: str, version: object, user: str, gap: AddGap) -> Relation | None:
        found: Relation | None = self._ask("ref", package, name, version, user, gap=gap)
        return found

    def source(self, source: str, table: str, gap: AddGap) -> Relation:
        found: Relation = self._ask("source", source, table, gap=gap)
        return found

    def has_model(self, name: str) -> bool:
        return bool(self._ask("has_model", name))

    def columns(self, key: str) -> list[str] | None:
        found: list[str] | None = self._ask("columns", key)
        return found


def _answer(tables: Tables | None, method: str, arguments: tuple[object, ...]) -> tuple[object, list[str]]:
    gaps: list[str] = []
    return getattr(tables, method)(*arguments, *[gaps.append] * (method in ("ref", "source"))), gaps


def rendered_once(template: Hashable, context: Context, render: Callable[[], T]) -> T:
    """Return `render()`, which renders in a new `context`. `template` says what it renders, and with what."""
    kept: dict[Hashable, _Recording] | None = kept_results("dbt renderings")
    if kept is None:
        return render()
    environment, tables = context.environment, context.tables
    key = (
        template,
        environment.fixed_settings,
        environment.dialect,
        *environment.target.items(),
        context.package.name,
        tables is None,
        context.this and repr(vars(context.this)),
        repr(context.node),
    )
    result: T
    if (earlier := kept.get(key)) and _still_holds(earlier, context):
        context.config_calls += earlier.config_calls
        context.depends_on |= earlier.depends_on
        context.model_names |= earlier.model_names
        context.used_vars |= {
            name: environment.vars[context.package.name][name] for name in earlier.used_vars
        }
        result = earlier.result
        return result
    recorded = context.tables = _RecordedTables(tables) if tables else None
    macros = environment.macros.looked_up = {}
    try:
        result = render()
    finally:
        context.tables, environment.macros.looked_up = tables, None
    if environment.has_initial_vars(context.package.name, context.used_vars):
        kept[key] = _Recording(
            result,
            macros,
            recorded.lookups if recorded else [],
            list(context.config_calls),
            dict(context.depends_on),
            set(context.model_names),
            list(context.used_vars),
        )
    return result


def _still_holds(earlier: _Recording, context: Context) -> bool:
    environment = context.environment
    return (
        all(environment.macros.text_of(*macro) == text for macro, text in earlier.macros.items())
        and environment.has_initial_vars(context.package.name, earlier.used_vars)
        # In their order, and no further than the first difference, as a lookup may add a table.
        and all(
            _answer(context.tables, method, arguments) == (answer, gaps)
            for method, arguments, answer, gaps in earlier.tables
        )
    )
