"""What an earlier run of dbt, in target/, adds to a project as it is now."""

import re

from lineage_report.sources.dbt.artifacts import Artifacts, Node
from lineage_report.sources.dbt.configs import config_of
from lineage_report.sources.dbt.files import Yaml, mapping

_NAMING = ("database", "schema", "alias", "target_database", "target_schema")


def earlier_target(earlier: Artifacts) -> dict[str, str]:
    """Return the adapter, database and schema of the run, which its profile may be the only file to name."""
    target = {"type": earlier.adapter}
    built = [node for node in earlier.nodes.values() if node.get("resource_type") in ("model", "seed")]
    # A node with no custom schema shows the target's own, so those come last and win.
    for node in sorted(built, key=lambda node: not config_of(node).get("schema")):
        custom = config_of(node).get("schema")
        if not custom or node["schema"].endswith(f"_{custom}"):
            target["schema"] = node["schema"].removesuffix(f"_{custom}") if custom else node["schema"]
        if not config_of(node).get("database") and (node.get("relation_name") or "").count(".") > 1:
            target["database"] = node.get("database") or target.get("database", "")
    return {name: value for name, value in target.items() if value}


def has_same_name(written: Yaml, config: Yaml, old: Node) -> bool:
    """Return whether a node's settings for its name are those of the run. `written` has them unrendered."""
    before, before_written = config_of(old), mapping(old.get("unrendered_config"))
    return all(
        config.get(key) == before.get(key) or (key in written and written[key] == before_written.get(key))
        for key in _NAMING
    )


def edited_macros(earlier: Artifacts, texts: dict[str, dict[str, str]]) -> set[str]:
    """Return the ids of the macros that were edited or deleted after the run, and of those that call them."""
    edited = {
        key
        for key, macro in earlier.macros.items()
        if macro["package_name"] in texts
        and macro["macro_sql"].lstrip("{%-+ \n").startswith("macro")
        and texts[macro["package_name"]].get(macro["name"], "").split() != macro["macro_sql"].split()
    }
    return with_callers(edited, earlier.macros)


def with_callers(keys: set[str], macros: dict[str, Node]) -> set[str]:
    """Return the ids of these macros, and of all that call them, directly or not."""
    callers: dict[str, list[str]] = {}
    for key, macro in macros.items():
        for called in macro["depends_on"]["macros"]:
            callers.setdefault(called, []).append(key)
    found = list(keys)
    for key in found:
        found += callers.pop(key, ())
    return set(found)


def has_new_var_values(node: Node, old: Node) -> bool:
    """Return whether the variables put a word in a model's SQL that was not in the SQL of the run."""

    def words(value: object) -> set[str]:
        return set(re.findall(r"\w+", str(value).lower()))

    values = [value for value in node["used_vars"].values() if "{{" not in str(value)]
    printed = words(values) & words(" ".join(query.text for query in node["queries"]))
    return bool(old.get("compiled_code") and printed - words(old["compiled_code"]))


def has_same_code(node: Node, old: Node, macros: set[str]) -> bool:
    code = old.get("raw_code") or old.get("raw_sql") or ""
    return node["raw_code"].split() == code.split() and macros.isdisjoint(
        mapping(old.get("depends_on")).get("macros") or ()
    )
