"""Adds the owners that tags state, and takes people's names out of owners and tags."""

from collections.abc import Iterable, Sequence

from lineage_report.options import Options
from lineage_report.people import WITHHELD_OWNER, is_account, looks_like_person, reads_as_team
from lineage_report.scrub import HIDDEN
from lineage_report.store import Store

# Selects the tags whose values may be people, such as `owner`, `data_steward` and `createdBy`.
_MAY_NAME_A_PERSON = (
    "regexp_matches(lower(name), '^team$|"
    "(owner|steward|maintainer|contact|author|creator|(created|owned|modified|updated)[-_ ]?by)s?"
    "([-_ ]?(name|id|email))?$')"
)


def withhold_people(store: Store, options: Options) -> None:
    """Change `scrubbed.owners` and `scrubbed.tags`, which must be tables. No `is_person` is left null."""
    store.db.execute(f"""
        insert into scrubbed.owners by name
        select source, table_name, trim(value) as owner, lower(name) || ' tag' as origin, system
        from scrubbed.tags
        where lower(name) in ('owner', 'team') and coalesce(column_name, '') = '' and trim(value) <> '';

        create temp table owner_names as
        select distinct owner, is_person, origin in ('dbt team', 'team tag') as is_team_value
        from scrubbed.owners
        union
        select trim(value), null, lower(name) = 'team'
        from scrubbed.tags where trim(value) <> '' and {_MAY_NAME_A_PERSON}
    """)
    names = store.db.execute("from owner_names").fetchall()
    people = _people_among(names, options.teams)
    store.stage("named_people", ["person varchar"], [(name,) for name in people])
    store.db.execute(f"""
        update scrubbed.owners set is_person = owner in (from named_people);
        update scrubbed.owners set owner = '{WITHHELD_OWNER}'
        where is_person and ({not options.with_users} or owner = '{HIDDEN}');
        update scrubbed.tags set value = '{HIDDEN}'
        where {not options.with_users} and trim(value) in (from named_people) and {_MAY_NAME_A_PERSON};
    """)
    if not options.with_users and any(known is None and name in people for name, known, _ in names):
        store.note_once(
            "Owners whose names may be people's are withheld. Add --with-users to show them, or list a "
            "team's name under [owners] in the config."
        )


def _people_among(names: Sequence[tuple[str, bool | None, bool]], configured: Iterable[str]) -> set[str]:
    """Return the names that are, or may be, people's.

    Each comes with whether its source says that it is a person, and whether it is the value of `team`.
    A word such as `apollo` or `annlee` could be either, so it is a team only if some source says so.
    """
    teams = {name.lower() for name in configured}
    teams |= {
        name.lower()
        for name, known, is_team_value in names
        if known is False or reads_as_team(name) or (is_team_value and not looks_like_person(name))
    }
    # `@org/apollo` shows that `apollo` is a team.
    teams |= {name.rpartition("/")[2] for name in teams if name.startswith("@")}

    def may_be_person(name: str) -> bool:
        return name == HIDDEN or is_account(name) or name.lower() not in teams

    return {name for name, known, _ in names if known or may_be_person(name)}
