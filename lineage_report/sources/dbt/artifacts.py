"""Recognizes dbt's artifacts, such as manifest.json, and loads them."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lineage_report.errors import LineageError
from lineage_report.formats.text import start_of

Node = dict[str, Any]

PROJECT_FILE = "dbt_project.yml"
MAX_ARTIFACT_BYTES = 1_000_000_000
REMEDY = "Run `dbt docs generate` to write it again."

_START_CHARACTERS = 4096
_SCHEMA = re.compile(r'"dbt_schema_version"\s*:\s*"[^"]*?/dbt\\?/([\w-]+)')
_BESIDE_MANIFEST = {
    "catalog.json",
    "run_results.json",
    "sources.json",
    "graph_summary.json",
    "semantic_manifest.json",
    "osi_document.json",
    "perf_info.json",
}
_SECTIONS = ("nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries")


@dataclass
class Artifacts:
    """A project, as dbt's artifacts describe it. `nodes`, `catalog` and `macros` are keyed by `unique_id`.

    A node that was read from the project's own files has `queries` in place of `compiled_code`. It also has
    its `gaps`, the SQL of its `hooks`, and its `hook_gaps`.
    """

    name: str
    adapter: str = ""
    nodes: dict[str, Node] = field(default_factory=dict)
    catalog: dict[str, Node] = field(default_factory=dict)
    run_results: Node = field(default_factory=dict)
    macros: dict[str, Node] = field(default_factory=dict)
    # The dialect of the SQL, if the adapter does not give it.
    dialect: str | None = None
    # The file that defines each node, where it is at hand.
    files: dict[str, Path] = field(default_factory=dict)
    # Those of the target's `type`, `database` and `schema` that are known.
    target: dict[str, str] = field(default_factory=dict)


def load_artifacts(path: Path, files_read: list[Path]) -> Artifacts:
    """Load a manifest, and the catalog and run results beside it."""
    beside = [path.with_name("catalog.json"), path.with_name("run_results.json")]
    files_read += [path, *filter(Path.exists, beside)]
    manifest, catalog = load_artifact(path, "nodes"), load_artifact(beside[0], "nodes")
    nodes = {key: node for section in _SECTIONS for key, node in (manifest.get(section) or {}).items()}
    project = path.absolute().parent.parent
    files = {key: project / (node.get("original_file_path") or "") for key, node in nodes.items()}
    return Artifacts(
        manifest["metadata"].get("project_name") or path.name,
        manifest["metadata"].get("adapter_type") or "",
        nodes,
        {**catalog.get("nodes", {}), **catalog.get("sources", {})},
        load_artifact(beside[1], "results"),
        manifest.get("macros") or {},
        files=files if (project / PROJECT_FILE).is_file() else {},
    )


@contextmanager
def reporting_damage(manifest: Path | None) -> Iterator[None]:
    """Turn an error that comes from using a damaged manifest into a message."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        if manifest is None:
            raise
        cause = (
            f"the field {error} is missing" if isinstance(error, KeyError) else "a field has the wrong type"
        )
        raise LineageError(f"{manifest} or an artifact beside it is damaged: {cause}. {REMEDY}") from error


def materialization(node: Node) -> str | None:
    materialized = (node.get("config") or {}).get("materialized")
    return str(materialized) if materialized else None


def catalog_columns(cataloged: Node) -> list[Node]:
    """Return the columns of a table in catalog.json, in their order."""
    return sorted(cataloged.get("columns", {}).values(), key=lambda column: column["index"])


def is_ephemeral(node: Node) -> bool:
    return materialization(node) == "ephemeral"


def claims(path: Path) -> bool:
    if path.name in _BESIDE_MANIFEST and _is_manifest(path.with_name("manifest.json")):
        return True
    return _is_manifest(path) or _artifact_kind(path) is not None


def covers(claimed: Path, path: Path) -> bool:
    """Return whether `path` is another artifact, or compiled SQL, beside the manifest `claimed`."""
    if claimed.name in _BESIDE_MANIFEST:
        return False
    target, path = claimed.absolute().parent, path.absolute()
    return path.is_relative_to(target) and path.relative_to(target).parts[0] in (
        *_BESIDE_MANIFEST,
        "compiled",
        "run",
    )


def has_manifest(path: Path) -> bool:
    return _is_manifest(path) or path.with_name("manifest.json").is_file()


def manifest_of(path: Path) -> Path:
    if not has_manifest(path):
        raise LineageError(
            f"{path} is a dbt artifact, but manifest.json is not beside it. Give all of target/."
        )
    return path if _is_manifest(path) else path.with_name("manifest.json")


def load_artifact(path: Path, key: str) -> dict[str, Any]:
    """Load one of dbt's JSON files, which must have the top-level `key`. Return {} if it does not exist."""
    if not path.exists():
        return {}
    try:
        if path.stat().st_size > MAX_ARTIFACT_BYTES:
            raise LineageError(f"{path} is over {MAX_ARTIFACT_BYTES // 10**9} GB, too large for an artifact.")
        artifact = json.loads(path.read_bytes())
    except OSError as error:
        raise LineageError(f"{path}: cannot be read ({error.strerror or error}).") from None
    except (ValueError, RecursionError) as error:
        raise LineageError(f"{path} is not valid JSON ({error}). {REMEDY}") from None
    if not isinstance(artifact, dict) or key not in artifact:
        raise LineageError(f"{path} has no `{key}`, so it is not what dbt writes. {REMEDY}")
    return artifact


def _is_manifest(path: Path) -> bool:
    if _artifact_kind(path) == "manifest":
        return True
    # A manifest that is damaged, or whose keys were sorted, does not start with `dbt_schema_version`.
    return (
        path.name == "manifest.json"
        and path.is_file()
        and (
            (path.absolute().parent.parent / PROJECT_FILE).exists()
            or '"child_map"' in start_of(path, _START_CHARACTERS)
        )
    )


def _artifact_kind(path: Path) -> str | None:
    match = _SCHEMA.search(start_of(path, _START_CHARACTERS))
    return match and match[1]
