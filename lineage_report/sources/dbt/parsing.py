"""The first pass over a project, as in `dbt parse`: each resource's config, and then its table's name."""

from dataclasses import dataclass, field
from pathlib import Path

from lineage_report.path_labels import public_path
from lineage_report.sources.dbt.artifacts import PROJECT_FILE, Node
from lineage_report.sources.dbt.calls import run_calls
from lineage_report.sources.dbt.configs import HOOKS, folder_config, merged, own_config
from lineage_report.sources.dbt.context import Context, Environment, template_view
from lineage_report.sources.dbt.files import Yaml, named_entries
from lineage_report.sources.dbt.renderings import rendered_once
from lineage_report.sources.dbt.resources import Resource
from lineage_report.templating import Rendered, Template, TemplateFailure, Unknown

_MATERIALIZED = {"model": "view", "seed": "seed", "snapshot": "snapshot"}


@dataclass(eq=False)
class Parsed:
    resource: Resource
    # In the form that a manifest has it.
    node: Node
    # Its config before the Jinja in it is rendered.
    written: Yaml = field(default_factory=dict)
    template: Template | None = None
    failure: TemplateFailure | None = None
    # Its SQL, with provisional names for tables.
    draft: str = ""
    model_names: set[str] = field(default_factory=set)
    # The hooks that it has from a folder's config, each with the dbt_project.yml that gives it.
    folder_hooks: dict[str, Path] = field(default_factory=dict)


def parse(resource: Resource, environment: Environment) -> Parsed:
    package, root = resource.package, environment.root
    path = [
        package.name,
        *resource.parents,
        resource.name,
        *([f"v{resource.version}"] if resource.version else []),
    ]
    defaults = {"materialized": "table" if resource.is_python else _MATERIALIZED.get(resource.kind)}
    before = [
        defaults,
        folder_config(package, f"{resource.kind}s", path),
        {"group": group} if (group := resource.properties.get("group")) else {},
        own_config(resource.properties),
    ]
    # The root project has the last word on the resources of the packages that it installs.
    after = [] if package is root else [folder_config(root, f"{resource.kind}s", path)]

    def described(entry: Yaml) -> str | None:
        description = environment.setting(entry.get("description"), package)
        return str(description).strip() if description else None

    def labels(config: Yaml) -> Yaml:
        tags = (environment.setting(tag, package) for tag in config.get("tags", ()))
        meta = {key: environment.setting(value, package) for key, value in config.get("meta", {}).items()}
        return {"tags": list(dict.fromkeys(tag for tag in tags if isinstance(tag, str | int))), "meta": meta}

    node: Node = {
        "unique_id": resource.key,
        "resource_type": resource.kind,
        "package_name": package.name,
        "name": resource.name,
        "version": resource.version,
        "fqn": path,
        "path": "/".join((*resource.parents, resource.path.name)),
        "original_file_path": public_path(resource.path),
        "language": "python" if resource.is_python else "sql",
        "raw_code": resource.code if resource.kind != "exposure" else "",
        "config": merged([*before, *after]),
        "description": described(resource.properties),
        "url": str(environment.setting(resource.properties.get("url"), package) or ""),
        "columns": {
            str(column["name"]): {
                "description": described(column),
                "data_type": str(column.get("data_type") or "") or None,
                **labels(own_config(column)),
            }
            for column in named_entries(resource.properties.get("columns"))
        },
    }
    parsed, context = Parsed(resource, node), Context(environment, package, node=node)
    for owner, config in zip((package, root), (before[1], *after), strict=False):
        hooks = (str(hook) for name in HOOKS for hook in config.get(name, ()))
        parsed.folder_hooks |= dict.fromkeys(hooks, owner.root / PROJECT_FILE)
    if resource.is_python:
        run_calls(resource.code, None, context, is_python=True)
    elif resource.code:
        try:
            template = parsed.template = environment.sandbox.compile(resource.code)
            parsed.draft = rendered_once(
                resource.code, context, lambda: environment.sandbox.render(template, context)
            ).text
        except TemplateFailure as failure:
            parsed.failure = failure
            context.config_calls.clear()
            run_calls(resource.code, parsed.template, context, is_python=False)
    parsed.model_names = context.model_names
    parsed.written = merged([*before, *context.config_calls, *after])
    node["config"] = {
        key: value if key in (*HOOKS, "sql_header") else environment.setting(value, package)
        for key, value in parsed.written.items()
    }
    node |= labels(parsed.written)
    node["config"] |= {key: node[key] for key in ("tags", "meta") if key in parsed.written}
    node["owner"] = environment.setting(resource.properties.get("owner"), package)
    return parsed


def name_table(parsed: Parsed, environment: Environment) -> None:
    """Set a node's database, schema and alias. The project's own `generate_*_name` macros decide them."""
    resource, node, config = parsed.resource, parsed.node, parsed.node["config"]
    if resource.kind == "source":
        database, schema, alias = (
            environment.setting(resource.properties.get(key), resource.package)
            for key in ("database", "schema", "identifier")
        )
        names = (
            database or environment.target.get("database"),
            schema or resource.parents[0],
            alias or resource.name,
        )
    else:
        database, schema, alias = (
            _generated(part, parsed, environment) for part in ("database", "schema", "alias")
        )
        names = (
            config.get("target_database") or database,
            config.get("target_schema") or schema,
            alias or resource.name,
        )
    node["database"], node["schema"], node["alias"] = (
        None if part in (None, "", "None", str(Unknown("target.database"))) else str(part).strip()
        for part in names
    )


def _generated(part: str, parsed: Parsed, environment: Environment) -> str:
    name, package = f"generate_{part}_name", parsed.resource.package
    custom, macros = parsed.node["config"].get(part), environment.macros
    context = Context(environment, package, node=parsed.node)

    def render() -> Rendered:
        own = macros.in_package(package.name, name) or macros.in_package(environment.root.name, name)
        macro = own or macros.dispatch(name, "dbt", package.name, environment.target["type"])
        context.extra |= {"generate": macro, "custom": custom, "node": template_view(parsed.node)}
        return environment.sandbox.render(environment.naming_call, context)

    try:
        rendered = rendered_once(name, context, render)
    except TemplateFailure as failure:
        parsed.node.setdefault("gaps", []).append((1, f"{name} fails. {failure.reason}"))
        return parsed.resource.name if part == "alias" else str(Unknown(part))
    return rendered.text.strip()
