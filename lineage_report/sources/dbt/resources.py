"""Lists a package's models, seeds, snapshots, sources and exposures, from its files and properties YAML."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lineage_report.sources.dbt.blocks import blocks
from lineage_report.sources.dbt.configs import merged, own_config
from lineage_report.sources.dbt.files import Yaml, as_list, mapping, named_entries
from lineage_report.sources.dbt.packages import Package

_WITH_PROPERTIES = ("model", "seed", "snapshot", "analysis", "macro")

# The entries of each section of the YAML files, such as `models`, each with its file.
Properties = dict[str, list[tuple[Path, Yaml]]]


@dataclass(eq=False)
class Resource:
    kind: str
    package: Package
    name: str
    path: Path
    # Its subfolders or, for a source's table, the name of the source.
    parents: tuple[str, ...] = ()
    properties: Yaml = field(default_factory=dict)
    code: str = ""
    first_line: int = 1
    version: str | None = None
    is_latest: bool = True

    @property
    def key(self) -> str:
        """Its `unique_id` in a manifest."""
        source = self.parents if self.kind == "source" else ()
        version = [f"v{self.version}"] if self.version else []
        return ".".join((self.kind, self.package.name, *source, self.name, *version))

    @property
    def is_python(self) -> bool:
        return self.path.suffix == ".py"


def read_properties(package: Package) -> Properties:
    properties: Properties = {}
    for path, _ in package.files(_WITH_PROPERTIES, ".yml", ".yaml"):
        for section, entries in package.reader.yaml(path).items():
            properties.setdefault(section, []).extend((path, entry) for entry in named_entries(entries))
    return properties


def read_docs(package: Package) -> dict[str, str]:
    return {
        block.name: block.body.strip()
        for path, _ in package.files((*_WITH_PROPERTIES, "docs"), ".md")
        for block in blocks(package.reader.text(path) or "", "docs")
    }


def list_resources(package: Package, properties: Properties, overrides: list[Yaml]) -> Iterator[Resource]:
    """Yield a package's resources. `overrides` are the root project's sources that replace the package's."""

    def by_name(section: str) -> dict[str, Yaml]:
        return {str(entry["name"]): entry for _, entry in properties.get(section, ())}

    yield from _models(package, by_name("models"))
    seeds, snapshots = by_name("seeds"), by_name("snapshots")
    for path, folders in package.files(("seed",), ".csv"):
        yield Resource("seed", package, path.stem, path, folders, seeds.get(path.stem, {}))
    for path, folders in package.files(("snapshot",), ".sql"):
        for name, line, body, _ in blocks(package.reader.text(path) or "", "snapshot"):
            yield Resource(
                "snapshot", package, name, path, (*folders, path.stem), snapshots.get(name, {}), body, line
            )
    for path, entry in properties.get("snapshots", ()):
        if relation := entry.get("relation"):
            above = (
                path.parent.relative_to(each).parts
                for each in package.folders("snapshot")
                if path.is_relative_to(each)
            )
            code = f"select * from {{{{ {relation} }}}}"
            yield Resource("snapshot", package, str(entry["name"]), path, next(above, ()), entry, code)
    for path, source in properties.get("sources", ()):
        if not source.get("overrides"):
            override = next((each for each in overrides if each["name"] == source["name"]), {})
            yield from _source_tables(package, path, source, override)
    for path, entry in properties.get("exposures", ()):
        code = _printed(as_list(entry.get("depends_on")) + _metric_models(properties, entry))
        yield Resource("exposure", package, str(entry["name"]), path, (), entry, code)


def _models(package: Package, properties: dict[str, Yaml]) -> Iterator[Resource]:
    files = list(package.files(("model",), ".sql", ".py"))
    stems = {path.stem for path, _ in files}
    # The name, properties, version and newness of the model in each file that has a version.
    versioned: dict[str, tuple[str, Yaml, str, bool]] = {}
    for name, entry in properties.items():
        versions = {
            str(each["v"]): each for each in map(mapping, as_list(entry.get("versions"))) if "v" in each
        }
        latest = str(entry.get("latest_version", max(versions, key=_version_order, default="")))
        for version, own in versions.items():
            stem = str(own.get("defined_in") or f"{name}_v{version}")
            stem = name if stem not in stems and version == latest else stem
            versioned[stem] = name, _of_version(entry, own), version, version == latest
    for path, folders in files:
        name, entry, number, is_latest = versioned.get(path.stem) or (
            path.stem,
            properties.get(path.stem, {}),
            None,
            True,
        )
        code = package.reader.text(path) or ""
        if path.suffix != ".py" or "def model" in code:
            yield Resource("model", package, name, path, folders, entry, code, 1, number, is_latest)


def _version_order(version: str) -> tuple[float, str]:
    return float(version) if version.replace(".", "", 1).isdecimal() else 0, version


def _of_version(model: Yaml, version: Yaml) -> Yaml:
    rule = next((each for each in map(mapping, as_list(version.get("columns"))) if "include" in each), {})
    included, excluded = rule.get("include", "all"), as_list(rule.get("exclude"))
    inherited = [
        column
        for column in named_entries(model.get("columns"))
        if (included in ("all", "*") or column["name"] in as_list(included))
        and column["name"] not in excluded
    ]
    return (model | version) | {
        "config": merged((own_config(model), own_config(version))),
        "columns": inherited + named_entries(version.get("columns")),
    }


def _source_tables(package: Package, path: Path, source: Yaml, override: Yaml) -> Iterator[Resource]:
    tables: dict[str, Yaml] = {}
    for table in (*named_entries(source.get("tables")), *named_entries(override.get("tables"))):
        tables.setdefault(str(table["name"]), {}).update(table)
    source = source | override
    shared = {
        "database": source.get("database") or source.get("project") or source.get("catalog"),
        "schema": source.get("schema") or source.get("dataset") or source["name"],
    }
    for name, table in tables.items():
        config = merged((own_config(source), own_config(table)))
        yield Resource(
            "source", package, name, path, (str(source["name"]),), table | shared | {"config": config}
        )


def _metric_models(properties: Properties, exposure: Yaml) -> list[object]:
    """Return the `ref` of each semantic model behind the metrics that an exposure depends on."""
    calls = [str(each) for each in as_list(exposure.get("depends_on")) if str(each).startswith("metric")]
    names = [call.partition("(")[2].strip("'\") ") for call in calls]
    metrics = {str(entry["name"]): entry for _, entry in properties.get("metrics", ())} if names else {}
    measures = set(names)

    def inputs(parameters: Yaml, *keys: str) -> list[str]:
        return [str(mapping(each).get("name", each)) for key in keys for each in as_list(parameters.get(key))]

    for name in names:
        parameters = mapping(metrics.pop(name, {}).get("type_params"))
        measures.update(inputs(parameters, "measure"))
        names += inputs(parameters, "metrics", "numerator", "denominator")
    return [
        model.get("model")
        for _, model in properties.get("semantic_models", ())
        if any(str(measure["name"]) in measures for measure in named_entries(model.get("measures")))
    ]


def _printed(calls: list[object]) -> str:
    return " ".join(f"{{{{ {call} }}}}" for call in calls if call and not str(call).startswith("metric"))
