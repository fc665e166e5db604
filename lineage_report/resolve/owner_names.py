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
        select distinct owner, is_person,
               case when origin in ('dbt team', 'team tag') then 'team'
                    when origin = 'dbt exposure' then 'user' else 'owner' end as given_as
        from scrubbed.owners
        union
        select trim(value), null, if(lower(name) in ('owner', 'team'), lower(name), 'user')
        from scrubbed.tags where trim(value) <> '' and {_MAY_NAME_A_PERSON}
    """)
    names = store.db.execute("from owner_names").fetchall()
    people = _people_among(names, options.teams, _user_names(store))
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


def _user_names(store: Store) -> list[str]:
    query = "select distinct user_name from main.statements where user_name is not null"
    return [name for (name,) in store.db.execute(query).fetchall()]


def _people_among(
    names: Sequence[tuple[str, bool | None, str]], configured: Iterable[str], user_names: Iterable[str]
) -> set[str]:
    """Return the names that are people's.

    Each comes with whether its source says that it is a person, and whether it is given as a 'team', an
    'owner' or a 'user'. A plain word such as `apollo` is a team, unless some source has a user of that name.
    """
    teams = {name.lower() for name in configured}
    teams |= {
        name.lower()
        for name, known, given_as in names
        if known is False or (given_as == "team" and not looks_like_person(name))
    }
    users = {name.lower() for name in user_names}
    users |= {name.lower() for name, known, given_as in names if known or given_as == "user"}
    users |= {name.lower() for name, _, _ in names if is_account(name)}
    users |= {name.lstrip("@").partition("@")[0] for name in users}

    def is_person(name: str) -> bool:
        if name == HIDDEN or is_account(name):
            return True
        is_user = name.lower() in users and not reads_as_team(name)
        return name.lower() not in teams and (is_user or looks_like_person(name))

    return {name for name, known, _ in names if known or is_person(name)}
