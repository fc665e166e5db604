"""Adds the owners that tags state, and takes people's names out of owners and tags."""

from lineage_report.options import Options
from lineage_report.people import WITHHELD_OWNER, is_person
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
        select distinct owner, origin in ('dbt group', 'dbt team', 'team tag') as given_as_team, is_person
        from scrubbed.owners
        union select trim(value), lower(name) = 'team', null from scrubbed.tags
        where trim(value) <> '' and {_MAY_NAME_A_PERSON}
    """)
    names = store.db.execute("from owner_names").fetchall()
    stated = [*options.teams, *(name for name, as_team, _ in names if as_team)]
    teams = {name.lower() for name in stated if not is_person(name, given_as_team=True)}
    teams |= {name.lower() for name, _, known in names if known is False}
    people = {
        name
        for name, as_team, known in names
        if known or name == HIDDEN or is_person(name, given_as_team=as_team, teams=teams)
    }
    store.stage("named_people", ["person varchar"], [(name,) for name in people])
    store.db.execute(f"""
        update scrubbed.owners set is_person = owner in (from named_people);
        update scrubbed.owners set owner = '{WITHHELD_OWNER}'
        where is_person and ({not options.with_users} or owner = '{HIDDEN}');
        update scrubbed.tags set value = '{HIDDEN}'
        where {not options.with_users} and trim(value) in (from named_people) and {_MAY_NAME_A_PERSON};
    """)
    if not options.with_users and any(known is None and name in people for name, _, known in names):
        store.note_once(
            "Owners whose names may be people's are withheld. Add --with-users to show them, or list a "
            "team's name under [owners] in the config."
        )
