"""A resource's config and a package's variables, with dbt's rules of precedence."""

from collections.abc import Iterable, Mapping, Sequence

from lineage_report.sources.dbt.files import Yaml, as_list, mapping
from lineage_report.sources.dbt.packages import Package

HOOKS = ("pre_hook", "post_hook")


def folder_config(package: Package, section: str, path: Sequence[str]) -> Yaml:
    """Return what dbt_project.yml sets for the resource at `path`: its package, folders and name."""
    levels = [mapping(package.settings.get(section))]
    for part in path:
        levels.append(mapping(levels[-1].get(part)))
    # A mapping whose key has no plus sign is a subfolder.
    return merged(
        {
            key: value
            for key, value in level.items()
            if str(key).startswith("+") or not isinstance(value, dict) or _key(key) in (*HOOKS, "meta")
        }
        for level in levels
    )


def merged(configs: Iterable[Yaml]) -> Yaml:
    """Combine configs. A later one overrides an earlier one, but hooks, tags and `meta` add up."""
    result: Yaml = {}
    for config in configs:
        for written, value in config.items():
            key = _key(written)
            if key in (*HOOKS, "tags"):
                value = [*result.get(key, ()), *as_list(value)]
            elif key == "meta":
                value = result.get(key, {}) | mapping(value)
            result[key] = value
    return result


def config_of(node: Yaml) -> Yaml:
    return mapping(node.get("config"))


def meta_of(node: Yaml) -> Yaml:
    """Return the `meta` of a node or a column. A table's own overrides that of its dbt source."""
    return mapping(node.get("source_meta")) | mapping(node.get("meta")) | mapping(config_of(node).get("meta"))


def own_config(entry: Yaml) -> Yaml:
    """Return the config of an entry in a YAML file, with the `tags` and `meta` that stand beside it."""
    beside: Yaml = {key: entry[key] for key in ("tags", "meta") if key in entry}
    return merged((beside, config_of(entry)))


def _key(written: object) -> str:
    key = str(written).lstrip("+ ").replace("-", "_")
    # These are BigQuery's words for the same things.
    return {"project": "database", "dataset": "schema"}.get(key, key)


def variables(root: Package, package: Package, given: Mapping[str, object]) -> Yaml:
    """Return the variables that a package sees. The root project overrides it, and `given` overrides both."""
    result: Yaml = {}
    for owner in (package, root):
        declared = mapping(owner.settings.get("vars"))
        result |= declared | mapping(declared.get(package.name))
    return result | dict(given)


def is_enabled(config: Yaml) -> bool:
    return str(config.get("enabled", True)).strip().lower() not in ("false", "0", "none")
