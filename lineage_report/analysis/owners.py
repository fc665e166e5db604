"""Chooses each table's owner, and lists the teams to tell about a change."""

from collections.abc import Iterable
from typing import Any

from lineage_report.analysis.patterns import match_patterns
from lineage_report.errors import LineageError
from lineage_report.options import Options
from lineage_report.people import UNKNOWN_OWNER, WITHHELD_OWNER, is_account, plain_team_names
from lineage_report.store import Store

# Each `origin` of an owner. The first that a table has wins.
ORIGINS = (
    "config",
    "dbt group",
    "dbt team",
    "dbt owner",
    "dbt exposure",
    "CODEOWNERS of its definition",
    "CODEOWNERS of a writer",
    "CODEOWNERS of a dbt source",
    "report",
    "team tag",
    "owner tag",
)


def configured_owner(label: str, options: Options) -> tuple[str, bool]:
    """Return what outputs call the owner of an [owners] entry, and whether that is a person."""
    person = is_account(label)
    return WITHHELD_OWNER if person and not options.with_users else label, person


def add_owners(store: Store, options: Options) -> None:
    """Fill `all_tables.owner` and `people`."""
    if not options.owners and not store.row("select count(*) from resolved.owners")[0]:
        return
    match_patterns(store, options.owners, "owners", options)
    rows = [(index, *configured_owner(each.label, options)) for index, each in enumerate(options.owners)]
    store.stage("configured_owners", ["pattern integer", "owner varchar", "is_person boolean"], rows)
    stated = store.db.execute("select distinct owner from resolved.owners where not is_person").fetchall()
    plain = plain_team_names([*options.teams, *(name for (name,) in stated)])
    store.stage("team_handles", ["owner varchar", "plain_name varchar"], list(plain.items()))
    store.db.execute(f"""
        create temp table chosen_owners as
        with candidates as (
            select node, owner, is_person, 0 as rank
            from (select node, max(pattern) as pattern from pattern_matches group by node)
            join configured_owners using (pattern)
            union all
            select node, owner, is_person,
                   if(owner = '{UNKNOWN_OWNER}', {len(ORIGINS) + 1}, list_position({list(ORIGINS)}, origin))
            from resolved.owners join (select node, table_name from all_tables) using (table_name)
        ), chosen as (
            select node, unnest(min({{rank: rank, is_person: is_person, owner: coalesce(plain_name, owner)}}))
            from candidates left join team_handles using (owner) group by node
        )
        -- Snowflake's FINANCE and dbt's finance are one team.
        select node, is_person, arg_min(owner, (rank, owner)) over (partition by lower(owner)) as owner
        from chosen;

        update all_tables set owner = chosen_owners.owner
        from chosen_owners where chosen_owners.node = all_tables.node;
        insert into people select distinct owner from chosen_owners where is_person;
    """)
    _mark_unknown_owners(store)


def _mark_unknown_owners(store: Store) -> None:
    """Mark the owner as unknown, not absent, for the tables of a built report that has no owners."""
    if store.only_report or not store.sources_without_owners:
        return
    (marked,) = store.row(f"""
        update all_tables set owner = '{UNKNOWN_OWNER}'
        where owner is null and exists (from chosen_owners) and table_name in (
            select unnest([table_name, upstream]) from resolved.edges
            where list_contains({store.sources_without_owners}, source)
        )
    """)
    if marked:
        store.note_once("A built report has no owners, so its tables are not counted as unowned.")


def require_owners(store: Store) -> None:
    """Refuse to call tables unowned when the only source is a report that knows of no owners."""
    if store.only_report and not store.row("select count(owner) from all_tables")[0]:
        raise LineageError("This report has no owners. Build it again, or add [owners] to the config.")


def teams_to_tell(owned: Iterable[tuple[str, str | None]]) -> list[dict[str, Any]]:
    """Group (table, owner) pairs by owner, with the most tables first and those with no owner last.

    The list is empty if no table has an owner, as the sources may then know of none.
    """
    tables: dict[str | None, dict[str, None]] = {}
    for table, owner in owned:
        tables.setdefault(owner, {})[table] = None
    order = sorted(tables, key=lambda owner: (owner is None, -len(tables[owner]), owner))
    return [{"owner": owner, "tables": list(tables[owner])} for owner in order] if any(order) else []
