"""The page's data, in the form that docs/page-data.md describes."""

import gzip
import json
from base64 import b64decode, b64encode
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import Any

from lineage_report.analysis.changes import Changes
from lineage_report.analysis.figures import Analysis
from lineage_report.analysis.rankings import rankings
from lineage_report.measures import ACTIVITY_FIGURES, COST_FIGURES, LAST_TIMES, exported_name
from lineage_report.page_format import FORMAT
from lineage_report.report.allocation_part import allocation_part
from lineage_report.report.daily_part import daily_part
from lineage_report.report.findings import find_findings
from lineage_report.report.folders_part import FOLDERS
from lineage_report.report.health_part import health_part
from lineage_report.report.inherited import inherited_parts
from lineage_report.report.owners_part import owners_part
from lineage_report.report.scripts_part import scripts_part
from lineage_report.report.sql_parts import columns_part, gaps_part, ordered_arrays, sql_part, uses_part
from lineage_report.report.step_parts import digests_part, steps_part
from lineage_report.report.tag_parts import tag_flow_part
from lineage_report.store import Store

KINDS = ("table", "kafka", "volume", "view", "path", "dashboard")
# A part with more characters than this is compressed. Smaller ones stay readable in the file.
HEAVY = 100_000
_THREADS = 3
# These are always compressed, so that the browser need not parse them to show the first view.
_NOT_IN_FIRST_VIEW = ("steps", "digests")
# These take the most memory, so they are built one after another.
_COLUMN_PARTS = ("steps", "columns", "digests")


def page_data(
    store: Store, analysis: Analysis, about: Mapping[str, Any], changes: Changes | None = None
) -> dict[str, Any]:
    queried: dict[str, Callable[[Store], str]] = {
        "graph": _graph,
        "figures": _figures,
        "owners": owners_part,
        "health": health_part,
        "activity": _activity,
        "daily": partial(daily_part, days=analysis.coverage.whole_days),
        "allocation": partial(allocation_part, splits=analysis.splits, about=about),
        "columns": columns_part,
        "sql": sql_part,
        "gaps": gaps_part,
        "uses": uses_part,
        "scripts": scripts_part,
        "details": _details,
        "tags": _tags,
        "tag_flow": tag_flow_part,
        "steps": steps_part,
        "digests": digests_part,
    }

    def query(names: Iterable[str]) -> dict[str, object]:
        with store.for_thread() as own:
            return {name: _packed(queried[name](own), always=name in _NOT_IN_FIRST_VIEW) for name in names}

    groups = [_COLUMN_PARTS, *([name] for name in queried if name not in _COLUMN_PARTS)]
    # DuckDB and zlib release the GIL, so threads can build the parts in parallel.
    with ThreadPoolExecutor(_THREADS) as pool:
        packed = pool.map(query, groups)
        ranked = rankings(store, analysis)
        texts = {
            "changes": json.dumps(changes and changes.part, ensure_ascii=False, separators=(",", ":")),
            "rankings": json.dumps(ranked, separators=(",", ":")),
            **inherited_parts(store, analysis, ranked),
        }
        others = {name: _packed(text) for name, text in texts.items()}
        found = ChainMap(*packed)
        parts = {name: found[name] for name in queried} | others
    # Taken from the finished parts, so that a finding agrees with the view that it links to.
    findings = find_findings(
        store, about, _unpacked(parts["rankings"]) or {}, _unpacked(parts.get("health")), changes
    )
    return {"format": FORMAT, "about": {**about, "findings": list(map(asdict, findings))}, "parts": parts}


def _graph(store: Store) -> str:
    (text,) = store.row(f"""
        select json_object(
            'names', coalesce(list(table_name order by id), []),
            {_arrays({"display_names": "display_name"})},
            'model_names', (
                select list(json_array(id, model_name) order by id, model_name) from tables
                join (select distinct table_name, model_name from resolved.objects) using (table_name)
                where model_name is not null
            ),
            'folders', ({FOLDERS}),
            'kind_names', {list(KINDS)},
            'kinds', coalesce(list(list_position({list(KINDS)}, kind) - 1 order by id), []),
            'upstream_counts', coalesce(list(coalesce(upstream_count, 0) order by id), []),
            'upstreams',
            (select coalesce(list(upstream_id order by table_id, upstream_id), []) from relations),
            'declared', ({_edge_indexes("declared")}),
            'failing', ({_edge_indexes("failing")})
        )
        from tables left join table_details using (id)
        left join (select table_id as id, count(*) as upstream_count from relations group by all) using (id)
    """)
    return str(text)


def _edge_indexes(flag: str) -> str:
    return f"""
        select coalesce(list(ordinal order by ordinal), []) from (
            select {flag}, row_number() over (order by table_id, upstream_id) - 1 as ordinal from relations
            where exists (from relations where {flag})
        ) where {flag}
    """


def _details(store: Store) -> str:
    if (
        not store.row("select count(description) + count(link) from table_details")[0]
        and len(store.sources) < 2
    ):
        return "null"
    (text,) = store.row(f"""
        with origins as (
            select table_id, upstream_id, list_sort(list(distinct source)) as sources
            from relations join resolved.edges using (table_name, upstream) group by all
        )
        select json_object(
            {_arrays({"descriptions": "description", "links": "link"})},
            'edge_sources', (select list(sources order by table_id, upstream_id) from origins)
        )
        from tables left join table_details using (id)
    """)
    return str(text)


def _tags(store: Store) -> str:
    if not store.row("select count(*) from shown_tags")[0]:
        return "null"
    arrays = ordered_arrays(
        {"tables": "table_id", "columns": "column_id", "names": "name", "values": "value"},
        "table_id, column_id nulls first, name, value nulls first",
    )
    return str(store.row(f"select json_object({arrays}) from shown_tags")[0])


def _figures(store: Store) -> str:
    arrays = {
        exported_name(name): f"round({name}, 6)"
        for name in (*COST_FIGURES, "cumulative_cost", "saving", "allocated_cost")
    }
    return str(
        store.row(f"select json_object({_arrays(arrays | {'unread': 'unread::integer'})}) from tables")[0]
    )


def _activity(store: Store) -> str:
    counts = _arrays({name: f"round({name}, 6)" for name in ACTIVITY_FIGURES})
    ages = _arrays({name: f"date_diff('second', {name}, until)" for name in LAST_TIMES})
    (text,) = store.row(f"""
        select json_object({counts}, {ages}, 'until', strftime(max(until), '%Y-%m-%dT%H:%M:%SZ'))
        from tables, (select max(greatest({", ".join(LAST_TIMES)})) as until from tables)
    """)
    return str(text)


def _arrays(values: Mapping[str, str]) -> str:
    return ", ".join(
        f"'{name}', if(count({value}) > 0, list({value} order by id), null)" for name, value in values.items()
    )


def _packed(text: str, *, always: bool = False) -> object:
    if text == "null" or (len(text) <= HEAVY and not always):
        return json.loads(text)
    return b64encode(gzip.compress(text.encode(), compresslevel=6 if always else 4, mtime=0)).decode()


def _unpacked(part: object) -> Any:
    return json.loads(gzip.decompress(b64decode(part))) if isinstance(part, str) else part
