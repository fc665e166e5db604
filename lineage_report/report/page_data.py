"""The page's data, in the form that docs/page-data.md describes."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from lineage_report.measures import COST_FIGURES
from lineage_report.store import Store

FORMAT = 1
KINDS = ("table", "kafka", "volume")
# A part with more characters than this is compressed. Smaller ones stay readable in the file.
HEAVY = 100_000


def page_data(store: Store, about: Mapping[str, Any]) -> dict[str, object]:
    parts = {"graph": _graph(store), "figures": _figures(store)}
    return {"format": FORMAT, "about": about, "parts": {name: _packed(text) for name, text in parts.items()}}


def _graph(store: Store) -> str:
    (text,) = store.row(f"""
        select json_object(
            'names', coalesce(list(table_name order by id), []),
            'kind_names', {list(KINDS)},
            'kinds', coalesce(list(list_position({list(KINDS)}, kind) - 1 order by id), []),
            'upstream_counts', coalesce(list(coalesce(upstream_count, 0) order by id), []),
            'upstreams',
            (select coalesce(list(upstream_id order by table_id, upstream_id), []) from relations)
        )
        from tables
        left join (select table_id as id, count(*) as upstream_count from relations group by all) using (id)
    """)
    return str(text)


def _figures(store: Store) -> str:
    arrays = ", ".join(
        f"'{name}', if(count({name}) > 0, list(round({name}, 6) order by id), null)"
        for name in (*COST_FIGURES, "cumulative_cost")
    )
    return str(store.row(f"select json_object({arrays}) from tables")[0])


def _packed(text: str) -> object:
    if len(text) <= HEAVY:
        return json.loads(text)
    return b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()
