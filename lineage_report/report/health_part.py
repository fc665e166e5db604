"""The page's `health` part, which docs/page-data.md describes."""

from lineage_report.analysis.health import STATUSES
from lineage_report.store import Store


def health_part(store: Store) -> str:
    if not store.row("select count(status) from tables")[0]:
        return "null"
    (text,) = store.row(f"""
        with shown as (
            select own.id, own.status, evidence, since, is_root, holds_up, cause.id as cause
            from tables as own join all_health using (node)
            left join tables as cause on cause.node = cause_node where own.status <> 'ok'
        )
        select json_object(
            'statuses',
            (select list(coalesce(list_position({list(STATUSES)}, status), 0) order by id) from tables),
            'problems', coalesce(list({{
                'table': id, status: status, evidence: evidence, is_root: is_root, holds_up: holds_up,
                since: strftime(since, '%Y-%m-%dT%H:%M:%S.%fZ')
            }} order by is_root desc, holds_up desc, id) filter (status <> 'stale'), []),
            'causes', coalesce(list([id, cause, holds_up] order by id) filter (is_root is not true), [])
        ) from shown
    """)
    return str(text)
