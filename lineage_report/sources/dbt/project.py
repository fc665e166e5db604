"""Reads a dbt project from its own files, into what dbt's artifacts would hold."""

from collections.abc import Container, Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from lineage_report.options import Options
from lineage_report.path_labels import public_path
from lineage_report.reuse import once
from lineage_report.sources.dbt.artifacts import PROJECT_FILE, Artifacts, Node, catalog_columns, is_ephemeral
from lineage_report.sources.dbt.compiling import compile_node, inline_ephemeral_models, render_hooks
from lineage_report.sources.dbt.configs import is_enabled
from lineage_report.sources.dbt.context import Context, Environment
from lineage_report.sources.dbt.files import as_list, mapping
from lineage_report.sources.dbt.packages import Package
from lineage_report.sources.dbt.parsing import Parsed, name_table, parse
from lineage_report.sources.dbt.profiles import profile_target
from lineage_report.sources.dbt.resources import (
    Resource,
    list_resources,
    read_docs,
    read_properties,
)
from lineage_report.sources.dbt.seeds import seed_header
from lineage_report.sources.dbt.tables import ProjectTables
from lineage_report.sources.dbt.target import (
    earlier_target,
    edited_macros,
    has_new_var_values,
    has_same_code,
    has_same_name,
)
from lineage_report.sources.file_settings import settings_of
from lineage_report.sources.producers import known_dialect
from lineage_report.sql.detect import detect_dialect
from lineage_report.sql.dialects import GENERIC
from lineage_report.templating import Unknown

# The dialect is detected from at most about this many models.
_SAMPLE_SIZE = 100


class Project:
    """Making one parses the project and names its tables. `compile` may then refer to other projects."""

    def __init__(
        self, root: Package, earlier: Artifacts, options: Options, projects: dict[str, ProjectTables]
    ) -> None:
        """`earlier` is what target/ holds, and is empty if there is none."""
        self.root, self.notes = root, list[str]()
        self._earlier, self._checks_catalog = earlier, options.checks_dbt_catalog
        settings = settings_of(root.root / PROJECT_FILE, options)
        run_vars = mapping(mapping(earlier.run_results.get("args")).get("vars"))
        environment = self._environment = Environment(root, run_vars | dict(settings.vars))
        # Projects that were copied from one template often keep its name.
        label = self._label = f"{root.name}_{len(projects) + 1}" if root.name in projects else root.name
        self._tables = projects[label] = ProjectTables(environment, projects)

        stated = profile_target(root, environment.setting) | earlier_target(earlier)
        given = {"database": settings.database, "schema": settings.schema}
        stated |= {
            name: value for name, value in given.items() if value and not (earlier.nodes and name in stated)
        }
        self._adapter = stated.get("type", "")
        environment.dialect = known_dialect(self._adapter) or known_dialect(settings.dialect or "")
        environment.target = {
            "name": "prod",
            "type": environment.dialect or "postgres",
            "schema": label,
        } | stated
        if "schema" not in stated:
            self.notes.append(
                f"No profile in the repository gives the schema of the dbt project {label}, "
                "so its name stands for it. --database and --schema give the real names."
            )
        self._parsed = {parsed.resource.key: parsed for parsed in self._enabled()}
        if not environment.dialect:
            drafts = [parsed.draft for parsed in self._parsed.values() if parsed.draft.strip()]
            sample = drafts[:: len(drafts) // _SAMPLE_SIZE + 1]
            # Both sides of a comparison get one dialect, so that an unchanged model is read the same.
            environment.dialect = once("dbt dialects", label, lambda: detect_dialect(sample))
            if "type" not in stated and environment.dialect != GENERIC:
                environment.target["type"] = environment.dialect
        self._add_tables()

    def _resources(self) -> Iterator[Resource]:
        properties = {package: read_properties(package) for package in self.root.installed}
        for package in reversed(self.root.installed):
            self._environment.docs |= read_docs(package)
        for package, own in properties.items():
            sources = properties[self.root].get("sources", ())
            yield from list_resources(
                package, own, [each for _, each in sources if each.get("overrides") == package.name]
            )

    def _enabled(self) -> Iterator[Parsed]:
        seen = set()
        for resource in self._resources():
            parsed = parse(resource, self._environment)
            if not is_enabled(parsed.node["config"]):
                self._tables.disabled.add(resource.name)
            elif resource.key in seen:
                self.root.reader.gaps.append(
                    (resource.path, 1, f"Another {resource.kind} is also named {resource.name}")
                )
            else:
                seen.add(resource.key)
                yield parsed

    def _add_tables(self) -> None:
        for key, parsed in self._parsed.items():
            resource, node, old = parsed.resource, parsed.node, self._earlier.nodes.get(key)
            if resource.kind != "exposure":
                name_table(parsed, self._environment)
                if old and self._keeps_name(parsed, old):
                    node |= {
                        part: old.get(part)
                        for part in ("database", "schema", "alias", "identifier", "relation_name")
                    }
            self._tables.add(key, node, is_latest=resource.is_latest)
        self._keep_same_names_apart()
        # The run knows the models of packages that are not installed here.
        for key, old in self._earlier.nodes.items():
            if old.get("package_name") not in self._environment.vars:
                self._tables.add(key, old, is_latest=old.get("version") == old.get("latest_version"))

    def _keep_same_names_apart(self) -> None:
        """Show an unknown database, where `shop.orders` would otherwise be taken for `raw.shop.orders`."""
        nodes = [node for node in self._tables.nodes.values() if "schema" in node]
        in_a_database = {_table_of(node) for node in nodes if node["database"]}
        for node in nodes:
            if not node["database"] and _table_of(node) in in_a_database:
                node["database"] = str(Unknown("database"))

    def built_tables(self) -> Iterator[tuple[tuple[str, ...], Node]]:
        """Yield the schema and name of each table that the project builds, with its node."""
        for parsed in self._parsed.values():
            if parsed.resource.kind not in ("source", "exposure") and not is_ephemeral(parsed.node):
                yield _table_of(parsed.node), parsed.node

    def keep_apart(self, shared: Container[tuple[str, ...]]) -> None:
        """Show the unknown database of each table whose schema and name another project also builds."""
        for table, node in self.built_tables():
            if table in shared and node["database"] in (None, str(Unknown("database"))):
                node["database"] = str(Unknown(f"{self._label}_database"))
                node.pop("relation_name", None)

    def _keeps_name(self, parsed: Parsed, old: Node) -> bool:
        if parsed.resource.kind != "source":
            return has_same_name(parsed.written, parsed.node["config"], old)
        # The run had the environment variables that a source's name may use.
        return any(
            "env_var" in str(parsed.resource.properties.get(key))
            for key in ("database", "schema", "identifier")
        )

    def compile(self) -> Artifacts:
        tables, earlier, catalog = self._tables, self._earlier, dict(self._earlier.catalog)
        macros, edited = edited_macros(earlier, self._environment.macros.texts), set[str]()
        for key in self._in_order():
            parsed, old = self._parsed[key], earlier.nodes.get(key)
            resource, node = parsed.resource, parsed.node
            if resource.kind != "source":
                compile_node(parsed, self._environment, tables)
            is_same = old and has_same_code(node, old, macros) and _table_of(node) == _table_of(old)
            if old and is_same and node.get("used_vars"):
                is_same = not self._vars_changed(key, old)
            if not is_same or not edited.isdisjoint(tables.parents(key)) or self._has_stale_catalog(key):
                # Its columns may have changed since the catalog was made.
                edited.add(key)
                catalog.pop(key, None)
            elif old and old.get("compiled_code") and _is_incomplete(node):
                node |= {
                    "compiled_code": old["compiled_code"],
                    "queries": [],
                    "gaps": [],
                    "depends_on": old["depends_on"],
                }
            if resource.kind == "seed":
                header = seed_header(resource, node["config"].get("delimiter"))
                if _lower(header) != _lower(_columns(catalog.get(key, {}))):
                    edited.add(key)
                    catalog[key] = {
                        "columns": {name: {"name": name, "index": at} for at, name in enumerate(header)}
                    }
            if columns := _columns(catalog.get(key, {})):
                tables.known_columns[key] = columns
        for key, parsed in self._parsed.items():
            if parsed.node.get("queries") and not is_ephemeral(parsed.node):
                inline_ephemeral_models(key, tables)
            if parsed.resource.kind != "exposure" and not parsed.node.get("relation_name"):
                parsed.node["relation_name"] = str(tables.relation(key))
        self._add_project_hooks()
        return Artifacts(
            self._label,
            self._adapter,
            tables.nodes,
            catalog,
            earlier.run_results,
            dialect=self._environment.dialect,
            files={key: parsed.resource.path for key, parsed in self._parsed.items()},
            target=self._environment.target,
        )

    def _has_stale_catalog(self, key: str) -> bool:
        """`dbt parse` and `dbt run` write a new manifest, and leave the old catalog beside it."""
        listed = set(_lower(_columns(self._earlier.catalog.get(key, {}))))
        if not (self._checks_catalog and listed and self._parsed[key].resource.kind == "model"):
            return False
        selected = set(_lower(self._tables.columns(key)))
        return bool(selected) and selected != listed

    def _vars_changed(self, key: str, old: Node) -> bool:
        """A manifest does not record `vars`, so an edit shows only in what a model that uses them gives."""
        node = self._tables.nodes[key]
        if has_new_var_values(node, old):
            return True
        if _is_incomplete(node):
            return False
        now = set(_lower(self._tables.columns(key)))
        before = set(_lower(_columns(self._earlier.catalog.get(key, {}))))
        parents = set(mapping(old.get("depends_on")).get("nodes") or ())
        return set(self._tables.parents(key)) != parents or bool(now and before and now != before)

    def _in_order(self) -> list[str]:
        """Return the resources with parents first, so that a template can ask for a parent's columns."""
        keys: dict[str, list[str]] = {}
        for key, parsed in self._parsed.items():
            if parsed.resource.kind not in ("source", "exposure"):
                keys.setdefault(parsed.resource.name, []).append(key)
        sorter = TopologicalSorter(
            {
                key: [
                    parent
                    for name in sorted(parsed.model_names)
                    for parent in keys.get(name, ())
                    if parent != key
                ]
                for key, parsed in self._parsed.items()
            }
        )
        # The models in a cycle come last, in any order.
        with suppress(CycleError):
            sorter.prepare()
        order = [key for key, parsed in self._parsed.items() if parsed.resource.kind == "source"]
        while ready := sorter.get_ready():
            order += ready
            sorter.done(*ready)
        return list(dict.fromkeys([*order, *self._parsed]))

    def _add_project_hooks(self) -> None:
        for package in self.root.installed:
            hooks = [
                hook
                for name in ("on-run-start", "on-run-end")
                for hook in as_list(package.settings.get(name))
            ]
            texts, reasons = render_hooks(hooks, Context(self._environment, package, self._tables))
            self._tables.nodes[f"operation.{package.name}"] = {
                "resource_type": "operation",
                "original_file_path": public_path(package.root / PROJECT_FILE),
                "hooks": texts,
                "hook_gaps": reasons,
            }


def _table_of(node: Node) -> tuple[str, ...]:
    return str(node.get("schema")).lower(), str(node.get("identifier") or node.get("alias")).lower()


def _is_incomplete(node: Node) -> bool:
    return bool(node["gaps"]) or any("${" in query.text for query in node["queries"])


def _columns(cataloged: Node) -> list[str]:
    return [column["name"] for column in catalog_columns(cataloged)]


def _lower(names: list[str] | None) -> list[str]:
    return [name.lower() for name in names or ()]
