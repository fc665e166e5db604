"""The graph as OpenLineage events: one for each table, with its inputs and column lineage."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from lineage_report import __version__
from lineage_report.sources.openlineage.names import OWN_NAMESPACE
from lineage_report.store import Store
from lineage_report.window import Window, iso, now

Json = dict[str, Any]

_PRODUCER = f"urn:lineage-report:{__version__}"
_SPEC = "https://openlineage.io/spec"
_SUBTYPES = {
    "copied": "IDENTITY",
    "renamed": "IDENTITY",
    "computed": "TRANSFORMATION",
    "aggregated": "AGGREGATION",
}
_FACETS = {
    "columnLineage": ("1-2-0", "ColumnLineageDatasetFacet"),
    "datasetType": ("1-0-1", "DatasetTypeDatasetFacet"),
    "schema": ("1-2-0", "SchemaDatasetFacet"),
}


def write_events(store: Store, window: Window, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for event in _events(store, iso(window.end or now())):
            file.write(json.dumps(event, ensure_ascii=False) + "\n")


def _events(store: Store, time: str | None) -> Iterator[Json]:
    # Edges that were never seen running go in a job event, which has no run.
    inputs: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for table, upstream, state in store.db.execute(
        "select table_name, upstream, "
        "case when declared then '' when failing then 'FAIL' else 'COMPLETE' end "
        "from relations order by all"
    ).fetchall():
        inputs[table][state].append(upstream)
    column_edges = _by_table(
        store,
        """
        select fed.table_name, fed.column_name, feeding.table_name, feeding.column_name, kind,
               list_sort(list(distinct [coalesce(expression, ''), coalesce(transform, '')]))
        from shown_hops join shown_columns as fed using (column_id)
        join shown_columns as feeding on feeding.column_id = upstream_id
        group by all order by all
        """,
    )
    columns = _by_table(
        store,
        "select table_name, column_name, data_type, description from shown_columns "
        "where column_name not in ('', '*') order by column_id",
    )
    for table, kind in store.db.execute("select table_name, kind from tables order by id").fetchall():
        facets = {"datasetType": _facet("datasetType", datasetType=kind.upper())}
        if table in columns:
            fields = [
                {key: value for key, value in zip(("name", "type", "description"), row, strict=True) if value}
                for row in columns[table]
            ]
            facets["schema"] = _facet("schema", fields=fields)
        groups = inputs.get(table) or ({"COMPLETE": []} if table in column_edges else {})
        if not groups:
            yield _event("DatasetEvent", time, dataset={**_named(table), "facets": facets})
        for state, upstreams in groups.items():
            ends = {table, *upstreams}
            edges = [edge for edge in column_edges.get(table, ()) if edge[1] in ends]
            lineage = {"columnLineage": _column_lineage(edges)} if edges else {}
            body = {
                "job": _named(table),
                "inputs": [_named(upstream) for upstream in upstreams],
                "outputs": [{**_named(table), "facets": facets | lineage}],
            }
            if not state:
                yield _event("JobEvent", time, **body)
            else:
                name = f"{OWN_NAMESPACE}/{time}/{table}" + ("/failed" if state == "FAIL" else "")
                run = {"runId": str(uuid5(NAMESPACE_URL, name))}
                yield _event("RunEvent", time, eventType=state, run=run, **body)


def _by_table(store: Store, query: str) -> dict[str, list[list[Any]]]:
    rows = defaultdict(list)
    for table, *rest in store.db.execute(query).fetchall():
        rows[table].append(rest)
    return rows


def _column_lineage(edges: list[list[Any]]) -> Json:
    inputs = defaultdict(list)
    for column, upstream, upstream_column, kind, hops in edges:
        ways = [_transformation(kind, *hop) for hop in hops]
        inputs[column].append({**_named(upstream), "field": upstream_column, "transformations": ways})
    on_rows = inputs.pop("", [])
    fields = {column: {"inputFields": each} for column, each in inputs.items()}
    return _facet("columnLineage", fields=fields, dataset=on_rows)


def _transformation(kind: str, expression: str, transform: str) -> Json:
    fields = {"type": kind.upper(), "subtype": _SUBTYPES.get(transform), "description": expression}
    return {key: value for key, value in fields.items() if value}


def _named(name: str) -> Json:
    return {"namespace": OWN_NAMESPACE, "name": name}


def _event(kind: str, time: str | None, **body: object) -> Json:
    schema = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/{kind}"
    return {"eventTime": time, "producer": _PRODUCER, "schemaURL": schema, **body}


def _facet(key: str, **body: object) -> Json:
    version, name = _FACETS[key]
    schema = f"{_SPEC}/facets/{version}/{name}.json#/$defs/{name}"
    return {"_producer": _PRODUCER, "_schemaURL": schema, **body}
