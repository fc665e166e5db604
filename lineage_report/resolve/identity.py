"""Decides which names refer to the same table, such as `Sales.Orders` and `prod.sales.orders`."""

from collections import Counter

from lineage_report.options import Naming
from lineage_report.store import FACT_TABLES, Store

# Each column that names a table, and the column that gives that table's system.
_SYSTEM_COLUMNS = {"table_name": "system", "upstream": "upstream_system"}
# For each fact table that names tables, the columns that do.
_NAME_COLUMNS = {
    table: [column for column in _SYSTEM_COLUMNS if f"{column} varchar" in columns]
    for table, columns in FACT_TABLES.items()
    if "table_name varchar" in columns
}
# The (fact table, column) pairs from which the table names to compare are collected.
_LISTS = [
    (table, column)
    for table in ("edges", "costs", "objects", "table_columns", "table_health", "tags")
    for column in _NAME_COLUMNS[table]
]


def identify_tables(store: Store, naming: Naming) -> None:
    """Make the `resolved` version of the facts, in which each table has one name.

    - Letter case and Unicode normalization are ignored.
    - `sales.orders` becomes `prod.sales.orders`, if no other database has a `sales.orders`.
    - Tables of different systems stay apart unless an alias joins them. If their names are the same,
      each is shown as `system:name`.
    - `${table}~a_sql`, an unset variable with its file, is `${table}` if no other file has that variable.
    - A topic or a volume never joins a table: `KAFKA.a.b` is not `a.b` in a database called kafka.
    """
    stated = store.db.execute(
        " union ".join(f"select {_SYSTEM_COLUMNS[column]} from scrubbed.{table}" for table, column in _LISTS)
    ).fetchall()
    systems = _distinct_systems({row[0] for row in stated} | {source.system for source in store.sources})
    uses_systems = len(set(systems.values())) > 1 or bool(naming.aliases)
    defaults = [(number, source.system) for number, source in enumerate(store.sources)]
    store.stage("source_systems", ["source integer", "default_system varchar"], defaults)
    listed = " union ".join(
        f"select {column}, {_SYSTEM_COLUMNS[column]} from ({_with_systems(table, uses_systems)})"
        for table, column in _LISTS
    )
    store.stage("systems", ["system varchar", "distinct_system varchar"], list(systems.items()))
    store.stage("complete_names", ["name varchar"], [(name.lower(),) for name in store.complete_names])
    store.stage("aliases", ["alias varchar", "target varchar"], naming.aliases)
    store.db.execute(f"""
        create temp table respelled as
        with listed(spelling, stated_system) as materialized ({listed}), in_one_file as (
            select min(spelling) as spelling, regexp_replace(spelling, '}}~.*', '}}') as variable
            from listed where contains(spelling, '}}~') group by 2 having count(distinct spelling) = 1
        ), all_spellings as materialized (
            select spelling, stated_system, nfc_normalize(coalesce(variable, spelling)) as name,
                   hash(lower(split_part(name, '.', -1))) as ending
            from listed left join in_one_file using (spelling) where spelling is not null
        ), spellings as (
            -- Without an alias, only names with the same last part can join, and most have no such match.
            from all_spellings where {bool(naming.aliases)} or name <> spelling
                or ending in (select ending from all_spellings group by all having count(*) > 1)
        ), alias_targets as (
            select spelling, stated_system, max(target) as target
            from (
                select *, lower(unnest([name, stated_system || ':' || name, engine || ':' || name])) as key
                from (select *, split_part(stated_system, '@', 1) as engine from spellings)
                where exists (from aliases)
            ) join aliases on key = lower(alias) group by all
        ), aliased as (
            select spelling, stated_system, coalesce(target, name) as name,
                   if(target is null, distinct_system, null) as system
            from spellings
            left join systems on systems.system = stated_system
            left join alias_targets using (spelling, stated_system)
        ), parts as (
            select *, regexp_extract(name, '^(KAFKA|VOLUME)[.]') as prefix,
                   lower(substring(name, length(prefix) + 1)) as path
            from aliased
        ), long_names as (
            select prefix, path as long_path, substring(path, strpos(path, '.') + 1) as path, system
            from parts where len(split(path, '.')) = 3 and not contains(path, '/') group by all
        ), only_fit as (
            select spelling, stated_system, max(long_path) as long_path
            from parts join long_names using (prefix, path)
            where coalesce(parts.system = long_names.system, true) and path not in (from complete_names)
            group by all having count(distinct long_path) = 1
        ), completed as (
            select spelling, stated_system, prefix, system, coalesce(long_path, path) as path,
                   if(long_path is null, name, null) as name
            from parts left join only_fit using (spelling, stated_system)
        ), shared as (
            select prefix, path, max(name) as name, count(distinct system) > 1 as clashes
            from completed group by all
        )
        select spelling, stated_system,
               if(clashes and system is not null, prefix || system || ':' || path, shared.name) as shown
        from completed join shared using (prefix, path)
        where spelling <> shown
    """)
    if not store.row("select count(*) from respelled")[0]:
        return
    for table, columns in _NAME_COLUMNS.items():
        is_respelled = " or ".join(f"{column} in (select spelling from respelled)" for column in columns)
        if store.row(f"select exists (from scrubbed.{table} where {is_respelled})")[0]:
            store.derive(f"resolved.{table}", _respelled(_with_systems(table, uses_systems), columns))


def _with_systems(table: str, uses_systems: bool) -> str:
    """Return a query for a fact table's rows, in which a missing system is taken from the row's source.

    The system is '' if it is still unknown, and in every row if `uses_systems` is false.
    """
    systems = [_SYSTEM_COLUMNS[column] for column in _NAME_COLUMNS[table]]
    if not uses_systems:
        blank = ", ".join(f"'' as {system}" for system in systems)
        return f"select * replace ({blank}) from scrubbed.{table}"
    filled = ", ".join(f"coalesce({system}, default_system, '') as {system}" for system in systems)
    has_source = "source integer" in FACT_TABLES[table]
    sources = "" if has_source else "left join (select statement, source from statements) using (statement)"
    return f"""
        select facts.* replace ({filled})
        from scrubbed.{table} as facts {sources} left join source_systems using (source)
    """


def _respelled(query: str, columns: list[str]) -> str:
    for column in columns:
        query = f"""
            select facts.* replace (coalesce(shown, {column}) as {column}) from ({query}) as facts
            left join respelled on spelling = {column} and stated_system = {_SYSTEM_COLUMNS[column]}
        """
    return query


def _distinct_systems(stated: set[str | None]) -> dict[str, str]:
    """Map each system to the name by which it is compared, such as `postgres@db1:5432` to `postgres`.

    The server is kept only if the engine has several. Some sources name no server, and must still match.
    """
    engines = {system: system.partition("@")[0] for system in stated if system}
    servers = Counter(engine for system, engine in engines.items() if system.partition("@")[2])
    return {system: engine if servers[engine] < 2 else system for system, engine in engines.items()}
