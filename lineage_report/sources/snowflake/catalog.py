"""Adds an account's catalog to the store: its tables, columns and tags, and what its views are built on."""

import math
import re
from collections.abc import Sequence

from lineage_report.options import Options
from lineage_report.resolve.naming import name_tables
from lineage_report.sources.database.ddl import quoted
from lineage_report.sources.snowflake.connection import Account
from lineage_report.store import Facts, ListedJob, PendingScript, Store
from lineage_report.store.rows import GapRow, StatementRow, StatementTableRow

_LOSSES = {
    "tables": "tables have no descriptions, and those that no job used are missing",
    "columns": "columns have no types or descriptions",
    "views": "views have no column lineage",
    "object_dependencies": "the tables under a view are known only from its SQL",
    "tag_references": "there are no tags",
}
# While an answer is read, each column takes about 500 bytes of memory.
_COLUMNS_AT_ONCE = 250_000
_TABLES_AT_ONCE = 2_000
_TABLE_NAME = ("table_catalog", "table_schema", "table_name")
_TAGGED_NAME = ("object_database", "object_schema", "object_name")
_DEPENDENCY = [
    f"{side}_{part}"
    for side in ("referencing", "referenced")
    for part in ("database", "schema", "object_name", "object_domain")
]
_COLUMNS = {
    "tables": [*_TABLE_NAME, "table_id", "table_type", "comment"],
    "views": [*_TABLE_NAME, "table_id", "view_definition", "comment"],
    "object_dependencies": _DEPENDENCY,
    "tag_references": [*_TAGGED_NAME, "object_id", "domain", "column_name", "tag_name", "tag_value"],
}
# What the printed query takes from the catalog: only that which gives edges.
VIEW_COLUMNS = {"views": [*_TABLE_NAME, "view_definition"], "object_dependencies": _DEPENDENCY}
_NAME_PART = r'(?:"(?:[^"]|"")*"|[\w$]+)'
_SPACE = r"(?:\s|/\*.*?\*/|(?:--|//)[^\n]*)++"
_CREATE_VIEW = re.compile(
    rf"(?:{_SPACE})?create{_SPACE}(?:\w+{_SPACE}){{0,6}}?view{_SPACE}(?:if\s+not\s+exists\s+)?"
    rf"(?P<name>identifier\s*\([^)]*\)|{_NAME_PART}(?:\s*\.+\s*{_NAME_PART})*)",
    re.I | re.S,
)

_MACROS = """
    create or replace temp macro snowflake_name(db, schema, name) as lower(concat_ws('.', db, schema, name));
    create or replace temp macro is_account_data(db, schema) as
        upper(db) <> 'SNOWFLAKE' and upper(schema) <> 'INFORMATION_SCHEMA';
    create or replace temp macro holds_data(domain) as
        regexp_matches(upper(domain), '(TABLE|VIEW|STREAM|STAGE)$');
    -- The SQL analysis writes a stage as @name.
    create or replace temp macro stage_prefix(domain) as if(upper(domain) like '%STAGE', '@', '');
"""
_LISTS = """
    create or replace temp table listed_tables as
    select snowflake_name(table_catalog, table_schema, table_name) as listed, table_id, comment,
           table_type like '%VIEW' as is_view, coalesce(table_type like '%TEMPORARY%', false) as is_temporary
    from account_tables where is_account_data(table_catalog, table_schema);

    -- A temporary table may have the name of a permanent one, so the id tells them apart.
    create or replace temp view listed_columns as
    select snowflake_name(table_catalog, table_schema, table_name) as listed, table_id, rowid as position
    from account_columns where is_account_data(table_catalog, table_schema);

    create or replace temp table listed_views as
    select snowflake_name(table_catalog, table_schema, table_name) as listed, *
    from account_views where is_account_data(table_catalog, table_schema);

    create or replace temp table listed_dependencies as
    select snowflake_name(referencing_database, referencing_schema, referencing_object_name) as listed,
           upper(referencing_object_domain) as domain,
           if(is_account_data(referenced_database, referenced_schema),
              stage_prefix(referenced_object_domain)
              || snowflake_name(referenced_database, referenced_schema, referenced_object_name),
              null) as upstream
    from account_object_dependencies
    where is_account_data(referencing_database, referencing_schema) and holds_data(referenced_object_domain)
      and holds_data(referencing_object_domain) and stage_prefix(referencing_object_domain) = '';

    create or replace temp table listed_tags as
    select snowflake_name(object_database, object_schema, object_name) as listed, object_id as table_id,
           column_name, tag_name, tag_value
    from account_tag_references
    where is_account_data(object_database, object_schema)
      and (upper(domain) = 'COLUMN' or regexp_matches(upper(domain), '(TABLE|VIEW)$'));

    create or replace temp view temporary_objects as from listed_tables where is_temporary;
    delete from listed_dependencies
    where listed in (select listed from listed_tables group by listed having bool_and(is_temporary));
"""
_NAMES = """
    select listed from listed_tables union select listed from listed_columns
    union select listed from listed_views union select listed from listed_tags
    union select listed from listed_dependencies
    union select upstream from listed_dependencies where upstream is not null
"""


def _named(rows: str) -> str:
    """Return a FROM clause for the rows that are not temporary, with the table names that the rules give."""
    return f"""
        (select * exclude (listed) from (
            select columns(lambda name: name <> 'table_name') from {rows}
            anti join temporary_objects using (listed, table_id)
        ) join table_names using (listed) where table_name is not null)
    """


def add_catalog(store: Store, source: int, account: Account, options: Options) -> None:
    """Add the objects that exist now to a source. A view that cannot be read gives a note."""
    for view, columns in _COLUMNS.items():
        _download(store, account, view, columns)
    # One row for each table, because millions of rows would take gigabytes as Python objects.
    column = ["column_name", "ordinal_position", "data_type", "comment"]
    _download(store, account, "columns", [*_TABLE_NAME, "table_id"], nested=column)
    _add_downloaded(store, source, options)


def add_saved_views(store: Store, source: int, rows: str, options: Options) -> None:
    """Add the views in the saved result of the printed query, which has VIEW_COLUMNS as JSON in `objects`."""
    for view, columns in (_COLUMNS | {"columns": [*_TABLE_NAME, "table_id", "column_list"]}).items():
        store.db.execute(f"""
            create or replace temp table account_{view} as
            select {", ".join(f"objects ->> '{name}' as {name}" for name in columns)}
            from (select try_cast(objects as json) as objects from {rows} where row_kind = '{view}')
        """)
    _add_downloaded(store, source, options)


def _add_downloaded(store: Store, source: int, options: Options) -> None:
    store.db.execute(_MACROS + _LISTS)
    name_tables(store, _NAMES, options.naming)
    _add_facts(store, source)
    _add_columns(store, source)
    _add_view_definitions(store, source)
    for table in (*(f"account_{view}" for view in _LOSSES), "listed_views"):
        store.db.execute(f"drop table {table}")


def _download(
    store: Store, account: Account, view: str, columns: Sequence[str], nested: Sequence[str] = ()
) -> None:
    """Copy a view's live rows into the table `account_VIEW`. A column that the view lacks is null.

    With `nested`, the rows are grouped by `columns`, and one more column has the rest as a JSON array.
    """
    types = [f"{name} varchar" for name in ([*columns, "column_list"] if nested else columns)]
    store.stage(f"account_{view}", types, [])
    available = account.columns_of(view)
    if available is None:
        store.note_once(
            f"Cannot read SNOWFLAKE.ACCOUNT_USAGE.{view.upper()}, so {_LOSSES[view]}. "
            f"To read it, run: {account.grant_for(view)}"
        )
        return
    selects = [f"{name if name in available else 'null'}::varchar as {name}" for name in columns]
    live = [f"{name} is null" for name in ("deleted", "object_deleted") if name in available]
    live_rows = f"from snowflake.account_usage.{view} where {' and '.join(live) or 'true'}"
    grouping, parts = "", [""]
    if nested:
        fields = ", ".join(f"'{name}', {name}" for name in nested if name in available)
        selects.append(f"to_json(array_agg(object_construct({fields}))) as nested")
        grouping = f" group by {', '.join(name for name in columns if name in available)}"
        if "table_id" in available:
            _, ((count,),) = account.run(f"select count(*) {live_rows}")
            number = math.ceil(int(str(count)) / _COLUMNS_AT_ONCE)
            parts = [f" and mod(coalesce(table_id, 0), {number}) = {part}" for part in range(number)]
    for part in parts:
        _, rows = account.run(f"select {', '.join(selects)} {live_rows}{part}{grouping}")
        store.stage("downloaded", types, list(map(tuple, rows)))
        store.db.execute(f"insert into account_{view} from downloaded; drop table downloaded")


def _add_facts(store: Store, source: int) -> None:
    store.db.execute(f"""
        create or replace temp table named_dependencies as
        select distinct own.table_name, domain, other.table_name as upstream
        from listed_dependencies as dependency
        join table_names as own using (listed)
        left join table_names as other on other.listed = dependency.upstream
        where own.table_name is not null;

        create or replace temp table named_objects as
        select table_name, bool_or(is_view) as is_view, min(nullif(comment, '')) as comment
        from (
            select table_name, is_view, comment from listed_tables join table_names using (listed)
            where not is_temporary and table_name is not null
            union all select table_name, true, comment from {_named("listed_views")}
            -- A stream stores no rows: like a view, it reads those of its table.
            union all
            select table_name, regexp_matches(domain, '(VIEW|STREAM)$'), null from named_dependencies
        )
        group by table_name;

        insert into objects (source, table_name, kind, description)
        select {source}, table_name, if(is_view, 'view', null), comment from named_objects;

        insert into edges (source, table_name) select {source}, table_name from named_objects;
        insert into edges (source, table_name, upstream, evidence)
        select distinct {source}, table_name, upstream, 'view' from named_dependencies
        where upstream <> table_name;

        insert into tags (source, table_name, column_name, name, value)
        select distinct {source}, table_name, lower(column_name), lower(tag_name),
               nullif(tag_value, '')
        from {_named("listed_tags")};
    """)


def _add_columns(store: Store, source: int) -> None:
    # Where the naming rules merge tables, the newest gives the columns.
    store.db.execute(f"""
        create or replace temp table column_owners as
        select position, table_name, row_number() over (order by position) // {_TABLES_AT_ONCE} as batch
        from (
            select table_name, arg_max(position, coalesce(table_id::hugeint, 0)) as position
            from {_named("listed_columns")}
            group by table_name
        )
    """)
    for (batch,) in store.db.execute("select distinct batch from column_owners order by batch").fetchall():
        # The SQL analysis matches these names in any case, and writes them in lower case.
        store.db.execute(f"""
            insert into table_columns (source, table_name, column_name, ordinal, data_type, description)
            select {source}, table_name, lower(listed.column_name), ordinal, listed.data_type,
                   nullif(listed.comment, '')
            from (
                select table_name, unnest(in_order) as listed, unnest(range(len(in_order))) as ordinal
                from (
                    select column_owners.table_name, list_sort(from_json(column_list, '[{{
                        "ordinal_position": "integer", "column_name": "varchar",
                        "data_type": "varchar", "comment": "varchar"
                    }}]')) as in_order
                    from column_owners join account_columns on account_columns.rowid = position
                    where batch = {batch}
                )
            )
        """)


def _add_view_definitions(store: Store, source: int) -> None:
    views = store.db.execute(f"""
        select table_name, table_catalog, table_schema, own_name, view_definition, inputs
        from {_named("(select *, table_name as own_name from listed_views)")}
        left join (
            select table_name, list(upstream order by upstream) as inputs from named_dependencies group by all
        ) using (table_name)
        order by all
    """).fetchall()
    facts = Facts()
    for table, database, schema, name, definition, inputs in views:
        location = f"{database}.{schema}.{name}".lower()
        if not definition:
            number = len(facts.statements)
            facts.statements.append(StatementRow(number, source, location, 1))
            facts.statement_tables.append(StatementTableRow(number, table, True))
            facts.gaps.append(GapRow(number, 1, "The catalog does not give the SQL of this view"))
            continue
        # Snowflake records dependencies later than views. Until it does, the SQL gives the table edges too.
        listed = ListedJob(tuple(filter(None, inputs)), (table,), ran=False) if inputs else None
        sql = _creating(quoted("snowflake", database, schema, name), definition)
        store.scripts.append(
            PendingScript(source, sql, location, 1, "snowflake", database, schema, job=listed)
        )
    store.add_facts(facts)


def _creating(name: str, definition: str) -> str:
    """Return a view's CREATE statement with its present name. A renamed or cloned view may have another."""
    if found := _CREATE_VIEW.match(definition):
        return definition[: found.start("name")] + name + definition[found.end("name") :]
    return f"CREATE VIEW {name} AS {definition}"
