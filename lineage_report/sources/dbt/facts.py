"""Turns one dbt project's nodes into facts. Table edges come from `ref` and `source`, even with no SQL."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from lineage_report.options import Options
from lineage_report.path_labels import without_home
from lineage_report.resolve.naming import table_names
from lineage_report.resolve.use_facts import add_checksums
from lineage_report.sources.dbt.artifacts import (
    Artifacts,
    Node,
    catalog_columns,
    is_ephemeral,
    materialization,
)
from lineage_report.sources.dbt.owners import owner_rows
from lineage_report.sources.dbt.settings import build_settings
from lineage_report.sources.dbt.tags import tag_rows
from lineage_report.sources.dbt.timings import (
    built_results,
    cost_row,
    has_failed,
    health_row,
    seconds_to_build,
)
from lineage_report.sources.producers import known_dialect
from lineage_report.store import Facts, ListedJob, PendingScript, Source, Store
from lineage_report.store.rows import (
    ColumnRow,
    EdgeRow,
    GapRow,
    ObjectRow,
    StatementEdgeRow,
    StatementRow,
    StatementTableRow,
    UseRow,
)

_WITH_CODE = ("model", "snapshot")
_BUILT = (*_WITH_CODE, "seed")
_SHOWN = (*_BUILT, "source", "exposure")
_VIEWS = ("view", "materialized_view")
# These adapters leave the connection in the engine's default schema. The others use the target's.
_SEARCHED_SCHEMAS = {
    "duckdb": "main",
    **dict.fromkeys(("postgres", "redshift"), "public"),
    **dict.fromkeys(("sqlserver", "fabric", "synapse"), "dbo"),
}


def add_project(store: Store, artifacts: Artifacts, options: Options) -> int:
    """Add a project's facts to the store, and return the index of its source."""
    project = _Project(store, artifacts, options)
    project.add()
    return project.source


class _Project:
    def __init__(self, store: Store, artifacts: Artifacts, options: Options) -> None:
        self.store, self.facts = store, Facts()
        self.nodes, self.catalog = artifacts.nodes, artifacts.catalog
        self.files = artifacts.files
        self.listed = {
            key: _listed_name(key, node)
            for key, node in self.nodes.items()
            if node.get("resource_type") in _SHOWN and not is_ephemeral(node)
        }
        named = table_names(store, self.listed.values(), options.naming)
        self.names = {key: name for key, listed in self.listed.items() if (name := named[listed])}
        self._full_names = self._tables_by_bare_name(artifacts.target)
        self._run_results = artifacts.run_results
        self.results = built_results(artifacts.run_results, self.names)

        adapter = artifacts.adapter
        self.dialect = artifacts.dialect or known_dialect(adapter)
        self._project_name = artifacts.name
        self.label = f"dbt project {artifacts.name}"
        self.source = store.add(
            Source(
                "dbt",
                self.label,
                scope=f"the {self.label}",
                system=known_dialect(adapter) or adapter or None,
                has_costs=bool(self.results),
                unit="seconds" if self.results else None,
                costs_are_fallback=True,
            )
        )

    def _tables_by_bare_name(self, target: Mapping[str, str]) -> dict[str, str]:
        """Return the project's tables in the schema where the warehouse looks for a name without one."""
        schema = _SEARCHED_SCHEMAS.get(target.get("type", ""), target.get("schema", "")).lower()
        found = {}
        for key, name in self.names.items():
            database, _, table = self.listed[key].rpartition(".")
            if database in (schema, f"{target.get('database')}.{schema}".lower()):
                found[table] = name
        return found

    def add(self) -> None:
        for key, name in self.names.items():
            node = self.nodes[key]
            kind = _kind(node, self.catalog.get(key, {}))
            upstreams = self._upstreams(key)
            evidence = ["view" if kind else "script", *["failed"] * has_failed(self.results.get(key))]
            self.facts.edges += [
                EdgeRow(self.source, name, up, each) for up in upstreams for each in evidence
            ]
            comment = self.catalog.get(key, {}).get("metadata", {}).get("comment")
            description = node.get("description") or comment
            self.facts.objects.append(
                ObjectRow(
                    self.source,
                    name,
                    kind,
                    description,
                    _web_link(node.get("url")),
                    model_name=_model_name(node, name),
                    folder=_folder(node, self._project_name),
                    settings=build_settings(node),
                )
            )
            self._add_columns(key, name)
            self.facts.tags += tag_rows(self.source, name, node)
            self.facts.owners += owner_rows(self.source, name, node)
            if key in self.files:
                role = "a dbt source" if node["resource_type"] == "source" else "its definition"
                self.store.table_files.append((self.source, name, None, self.files[key], role))
            if node["resource_type"] in _WITH_CODE:
                self._add_code(key, name, upstreams)
            elif node["resource_type"] == "exposure":
                self._add_exposure(key, upstreams)
        for node in self.nodes.values():
            self._add_hooks(node)
        self.facts.costs += [cost_row(self.source, self.names[key], ran) for key, ran in self.results.items()]
        self.facts.table_health += [health_row(cost, self._run_results) for cost in self.facts.costs]
        self.store.add_facts(self.facts)
        # Nobody expects timings from a project that was never run.
        if self._run_results:
            self.store.notes.append(self._timings_note())

    def _timings_note(self) -> str:
        if not self.results:
            return (
                f"The {self.label} has no timings. They come from the run_results.json of `dbt build` or "
                "`dbt run`, which other commands, such as `dbt docs generate`, overwrite."
            )
        buildable = sum(self.nodes[key]["resource_type"] in _BUILT for key in self.names)
        return (
            f"The timings in the {self.label} are those of one run, taken as one day's. "
            f"It ran {len(self.results):,} of {buildable:,} models, seeds and snapshots."
        )

    def _upstreams(self, key: str) -> list[str]:
        """The tables that a node reads, looking through ephemeral models and metrics."""
        found, seen, queue = set(), {key}, [key]
        for each in queue:
            for parent in self.nodes.get(each, {}).get("depends_on", {}).get("nodes") or ():
                if parent in self.names:
                    found.add(self.names[parent])
                elif parent not in self.listed and parent not in seen:
                    seen.add(parent)
                    queue.append(parent)
        return sorted(found)

    def _add_columns(self, key: str, name: str) -> None:
        documented = {
            column.strip('"`').lower(): about
            for column, about in (self.nodes[key].get("columns") or {}).items()
        }
        columns = catalog_columns(self.catalog.get(key, {}))
        for ordinal, column in enumerate(columns):
            description = documented.get(column["name"].lower(), {}).get("description") or column.get(
                "comment"
            )
            self.facts.table_columns.append(
                ColumnRow(self.source, name, column["name"], ordinal, column.get("type"), description)
            )
        if not columns:
            # The docs may list only some columns. So these get no ordinal, and never expand a `*`.
            self.facts.table_columns += [
                ColumnRow(
                    self.source, name, column, None, about.get("data_type"), about.get("description") or None
                )
                for column, about in documented.items()
            ]

    def _add_code(self, key: str, name: str, upstreams: list[str]) -> None:
        node, facts = self.nodes[key], self.facts
        location = without_home(node.get("original_file_path") or key)
        cost = seconds_to_build(self.results.get(key))
        code = node.get("compiled_code") or node.get("compiled_sql")
        is_python = node.get("language") == "python"
        gaps = tuple(node.get("gaps", ()))
        queries = [(query.text, query.lines) for query in node.get("queries", ())]
        if code and not is_python:
            queries = [(code, ())]
        noun = "VIEW" if materialization(node) in _VIEWS else "TABLE"
        job = ListedJob(
            tuple(upstreams),
            (name,),
            ran=False,
            other_inputs="qualified" if gaps else "any",
            full_names=self._full_names,
        )
        for query, lines in queries:
            # Add no line break before the code, so that line numbers match the file.
            text = f"CREATE {noun} {node.get('relation_name') or self.listed[key]} AS {query}"
            self.store.scripts.append(
                PendingScript(
                    self.source,
                    text,
                    location,
                    dialect=self.dialect,
                    cost=cost,
                    job=job,
                    gaps=gaps,
                    lines=lines,
                )
            )
            # A model has a query for each side of a condition, but its cost and gaps count once.
            cost, gaps = None, ()
        if queries:
            return
        number = len(facts.statements)
        facts.statements.append(StatementRow(number, self.source, location, 1, cost=cost))
        facts.statement_tables += [
            StatementTableRow(number, name, True),
            *(StatementTableRow(number, up, False) for up in upstreams),
        ]
        facts.statement_edges += [StatementEdgeRow(number, name, up) for up in upstreams]
        reason = (
            "A Python model has no SQL to give its column lineage"
            if is_python
            else "The manifest has no compiled SQL for this model: run `dbt compile`"
        )
        facts.gaps += [
            GapRow(number, *gap) for gap in (gaps if gaps and not is_python else ((1, reason), *gaps))
        ]
        add_checksums(facts, number, node.get("raw_code") or node.get("raw_sql") or code or key, self.dialect)

    def _add_hooks(self, node: Node) -> None:
        gaps = tuple((1, reason) for reason in node.get("hook_gaps", ()))
        if gaps or node.get("hooks"):
            text = "\n;\n".join(node["hooks"])
            # A hook is a string in a config, so its statements have no lines of their own.
            lines = (1,) * (text.count("\n") + 1)
            self.store.scripts.append(
                PendingScript(
                    self.source,
                    text,
                    without_home(node["original_file_path"]),
                    dialect=self.dialect,
                    gaps=gaps,
                    lines=lines,
                )
            )

    def _add_exposure(self, key: str, upstreams: list[str]) -> None:
        """Record that a dbt exposure, such as a dashboard, uses all columns of its upstream tables.

        The manifest gives an exposure's file, but neither its line nor the columns that it reads.
        """
        number = len(self.facts.statements)
        location = without_home(self.nodes[key].get("original_file_path") or key)
        self.facts.statements.append(StatementRow(number, self.source, location, routine=self.names[key]))
        self.facts.uses += [UseRow(number, upstream, "*", "exposure") for upstream in upstreams]
        self.facts.gaps += [GapRow(number, *gap) for gap in self.nodes[key].get("gaps", ())]


def _listed_name(key: str, node: Node) -> str:
    if node["resource_type"] == "exposure":
        return key
    # Some adapters fill in a database that their SQL never names.
    has_database = node["resource_type"] == "source" or (node.get("relation_name") or "..").count(".") > 1
    table = node.get("identifier") or node.get("alias") or node["name"]
    parts = (node.get("database") if has_database else None, node["schema"], table)
    return ".".join(part.strip('"`') for part in parts if part).lower()


def _model_name(node: Node, table: str) -> str | None:
    """Return the name that `ref` knows a table by, if that is not the table's own."""
    name: str = node.get("name") or table.rpartition(".")[2]
    is_other = node["resource_type"] in _BUILT and name.lower() != table.rpartition(".")[2]
    return name if is_other else None


def _folder(node: Node, project: str) -> str | None:
    """Return the folder of a model, seed or snapshot. One from an installed package starts with its name."""
    kind, package = node["resource_type"], node.get("package_name")
    if kind not in _BUILT:
        return None
    # `path` starts below the project's model or seed folder, and has backslashes if dbt ran on Windows.
    subfolders = (node.get("path") or "").replace("\\", "/").split("/")[:-1]
    top = package if package and package != project else f"{kind}s"
    return "/".join([top, *(subfolders if kind != "snapshot" else ())])


def _kind(node: Node, cataloged: Node) -> str | None:
    if node["resource_type"] == "exposure":
        return "dashboard"
    is_view = "view" in (materialization(node) or cataloged.get("metadata", {}).get("type") or "").lower()
    return "view" if is_view else None


def _web_link(url: str | None) -> str | None:
    """Return `url` if it is an http(s) address, or else None. Other kinds of link are not safe to click."""
    try:
        return url if urlsplit(url or "").scheme in ("http", "https") else None
    except ValueError:
        return None
