"""The hooks of a manifest that is read without its project. dbt stores a model's hooks uncompiled."""

import re
from collections.abc import Iterator

from lineage_report.sources.dbt.artifacts import Artifacts, Node
from lineage_report.sources.dbt.configs import config_of
from lineage_report.sources.dbt.files import as_list, mapping
from lineage_report.sources.dbt.target import with_callers

# Most hooks grant, analyze or index, and have no lineage.
MOVES_DATA = re.compile(
    r"(?i)(?:^|;)\s*(?:insert|merge|update|delete|with|copy|call|create\s+(?:\w+\s+){0,3}(?:table|view))\s",
    re.MULTILINE,
)
_THIS = re.compile(r"\{\{-?\s*this\s*-?\}\}")
_TAG = re.compile(r"\{[{%].*?[}%]\}", re.DOTALL)
_NOT_COMPILED = "A hook may move data, but the manifest has no compiled SQL for it: give the project's folder"


def add_manifest_hooks(artifacts: Artifacts) -> None:
    """Fill in each node's `hooks` with the SQL that is known, and its `hook_gaps` for the rest."""
    moving = _macros_that_move_data(artifacts.macros, artifacts.adapter)
    for node in artifacts.nodes.values():
        node["hooks"], node["hook_gaps"] = [], []
        for text in _hook_texts(node):
            calls = {name for tag in _TAG.findall(text) for name in re.findall(r"(\w+)\s*\(", tag)}
            if not _TAG.search(text):
                node["hooks"] += [text] if MOVES_DATA.search(text) else []
            elif _moves_data(text) or calls & moving:
                node["hook_gaps"] = [_NOT_COMPILED]


def _hook_texts(node: Node) -> Iterator[str]:
    if node.get("resource_type") == "operation":
        yield node.get("compiled_code") or node.get("raw_code") or ""
    config, this = config_of(node), node.get("relation_name")
    for hook in (*as_list(config.get("pre-hook")), *as_list(config.get("post-hook"))):
        yield _THIS.sub(lambda found: this or found[0], str(mapping(hook).get("sql", hook)))


def _moves_data(template: str) -> bool:
    return bool(MOVES_DATA.search(_TAG.sub("\n", template)))


def _macros_that_move_data(macros: dict[str, Node], adapter: str) -> set[str]:
    """Return their names, with those of their callers. dbt's own macros only serve its materializations."""
    own = {
        key: macro for key, macro in macros.items() if macro["package_name"] not in ("dbt", f"dbt_{adapter}")
    }
    moving = {key for key, macro in own.items() if _moves_data(macro["macro_sql"])}
    return {own[key]["name"] for key in with_callers(moving, own)}
