"""Renders SQL with the names that Airflow gives to a template, such as `ds`, `params` and `var.value`."""

import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from types import SimpleNamespace
from typing import Any
from zlib import crc32

from lineage_report.sql.quote_patterns import COMMENT
from lineage_report.templating.result import Rendered
from lineage_report.templating.unknown import NOT_A_TABLE, PartlyKnown, Unknown
from lineage_report.templating.variables import STRING, fill_variables, is_literal

Loader = Callable[[str], str | None]

# What Airflow knows only when a task runs.
_RUN_NAMES = """
    ds ds_nodash ts ts_nodash ts_nodash_with_tz logical_date execution_date data_interval_start
    data_interval_end prev_ds prev_ds_nodash next_ds next_ds_nodash yesterday_ds yesterday_ds_nodash
    tomorrow_ds tomorrow_ds_nodash prev_execution_date next_execution_date prev_execution_date_success
    prev_start_date_success prev_end_date_success prev_data_interval_start_success
    prev_data_interval_end_success dag dag_run task ti task_instance task_instance_key_str run_id macros
    conf conn inlets outlets test_mode triggering_dataset_events triggering_asset_events
"""
_RUN_VALUES = {name: Unknown(name) for name in _RUN_NAMES.split()}
_TAG = re.compile(r"\{\{|\{%")
_QUOTED_OR_TAG = re.compile(rf"{STRING}|{COMMENT}|\"[^\"\n]*\"|(\$\w*\$).*?\1|(?P<tag>\{{[{{%])", re.DOTALL)
_BLOCK_TAG = re.compile(r"\{%[-+]?\s*(?:if|for|set|include|import|from|macro|raw|with)\s")
_PRINT_TAG = re.compile(r"\{\{-?( *)([^\W\d]\w*)[^{}]{0,300}\}\}")
_BEFORE_NAME = re.compile(r"(?i)(?:[\w.`]|\b(?:from|join|into|table|update|using)\s+)$")


def is_jinja(text: str, variables: Mapping[str, object]) -> bool:
    """Whether SQL is a template. An array such as PostgreSQL's `'{{1,2},{3,4}}'` does not make it one."""
    if not _TAG.search(text):
        return False
    names = {"params", "var", *_RUN_VALUES, *variables}
    return bool(
        _BLOCK_TAG.search(text)
        or any(space or name in names for space, name in _PRINT_TAG.findall(text))
        or any(found["tag"] for found in _QUOTED_OR_TAG.finditer(text))
    )


def render_sql(
    text: str,
    variables: Mapping[str, object],
    params: Mapping[str, object] | None = None,
    loader: Loader | None = None,
) -> list[Rendered]:
    """Render Jinja and `${x}` variables. Each side of a condition on an unset value gives one result.

    `variables` are the user's, and `params` are an Airflow operator's. Raises TemplateFailure.

    >>> [one.text for one in render_sql("FROM {{ params.t }}_${env} {{ ds }}", {"env": "dev"}, {"t": "a"})]
    ['FROM a_dev ${ds}']
    """
    if not is_jinja(text, variables):
        return [fill_variables(Rendered(text), variables)]
    from lineage_report.templating.sandbox import Sandbox

    typed = {name: _typed(value) for name, value in variables.items()}
    names = {value for value in typed.values() if isinstance(value, str)}

    def finalize(value: Any, before: str) -> Any:
        if isinstance(value, str) and value in names and is_literal(value, before):
            return Unknown("value")
        if isinstance(value, Unknown) and value.steps and _BEFORE_NAME.search(before):
            # `events_{{ f(1) }}` and `events_{{ f(2) }}` are different tables.
            text = str(Unknown(f"{value.name}_{crc32(value.steps.encode(errors='replace')):08x}"))
            return text.replace("${", NOT_A_TABLE) if value.is_gap else text
        return value

    values = {
        **_RUN_VALUES,
        **typed,
        "params": _group("params", {**typed, **(params or {})}),
        "var": SimpleNamespace(value=_group("var.value", typed), json=_group("var.json", typed)),
    }
    sandbox = Sandbox(loader=loader, finalize=finalize)
    return [fill_variables(one, variables) for one in sandbox.render_all(text, values)]


def _group(prefix: str, values: Mapping[str, object]) -> PartlyKnown:
    """Return the values under a name such as `params`. Both `env` and `params.env` set `params.env`."""
    own = {
        name.removeprefix(f"{prefix}."): one for name, one in values.items() if name.startswith(f"{prefix}.")
    }
    table = values.get(prefix)
    return PartlyKnown(prefix, {**values, **(table if isinstance(table, dict) else {}), **own})


def _typed(value: object) -> object:
    """Give text from `--var` the type that it would have in the config file, so that `false` is false."""
    if isinstance(value, str) and re.fullmatch(r"0|[1-9][0-9]{0,17}", value):
        return int(value)
    if isinstance(value, list | dict):
        # A template may change a list, and must not affect the next file.
        return deepcopy(value)
    return {"true": True, "false": False}.get(value.lower(), value) if isinstance(value, str) else value
