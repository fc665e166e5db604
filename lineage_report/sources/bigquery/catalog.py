"""Adds a BigQuery project's catalog to the store: tables, columns, labels, and the SQL of views."""

from lineage_report.errors import LineageError
from lineage_report.options import Options
from lineage_report.resolve.naming import name_tables
from lineage_report.sources.bigquery.connection import Project
from lineage_report.sources.bigquery.history import TEMPORARY_DATASET
from lineage_report.store import PendingScript, Store

# One row for each table, where the newest of a table's date shards stands for them all. The shards are those
# of `shard_family`, found inside BigQuery so that years of them are not downloaded. The datasets that are
# left out hold cached query results and the temporary tables of scripts.
_NEWEST = r"""
with newest as (
  select table_schema, listed, max(table_name) as table_name
  from (
    select table_schema, table_name, lower(concat(table_catalog, '.', table_schema, '.', regexp_replace(
      table_name, r'([^0-9])(?:19|20)[0-9][0-9](?:0[1-9]|1[0-2])(?:[0-2][0-9]|3[01])$', r'\1*'
    ))) as listed
    from {tables}
    where not regexp_contains(table_schema, r'{temporary_dataset}')
  )
  group by table_schema, listed
)
"""
_TABLES = """
select
  newest.listed, t.table_type like '%VIEW' as is_view, if(t.table_type like '%VIEW', t.ddl, null) as ddl,
  o.description, o.labels
from newest
join {tables} as t using (table_schema, table_name)
left join (
  select
    table_schema, table_name,
    max(if(option_name = 'description', option_value, null)) as description,
    max(if(option_name = 'labels', option_value, null)) as labels
  from {table_options}
  group by table_schema, table_name
) as o using (table_schema, table_name)
"""
_COLUMNS = """
select newest.listed, c.column_name, c.ordinal_position, c.data_type, p.description, p.policy_tags
from newest
join {columns} as c using (table_schema, table_name)
left join (
  select table_schema, table_name, column_name, description, {policy_tags} as policy_tags
  from {column_field_paths}
  where field_path = column_name
) as p using (table_schema, table_name, column_name)
where c.is_hidden = 'NO'
"""
# TABLE_OPTIONS gives values as SQL: a description is "text", and labels are [STRUCT("key", "value"), ...].
# But for \', the escapes in such a text are those of JSON.
_ADD_TABLES = r"""
insert into edges by name select distinct {source} as source, table_name from {named};
insert into objects by name
select {source} as source, table_name, if(is_view, 'view', null) as kind, nullif(coalesce(
  try(json_extract_string(regexp_replace(description, '(\\\\)|\\('')', '\1\2', 'g'), '$')),
  trim(description, '"')
), '') as description
from {named};
insert into tags by name
select distinct {source} as source, table_name, label.name as name, nullif(label.value, '') as value
from (
  select table_name,
    unnest(regexp_extract_all(labels, 'STRUCT\("([^"]*)", *"([^"]*)"\)', ['name', 'value'])) as label
  from {named}
);
"""
_ADD_COLUMNS = """
insert into table_columns by name
select {source} as source, table_name, lower(column_name) as column_name, ordinal_position - 1 as ordinal,
  data_type, nullif(description, '') as description
from {named};
insert into tags by name
select {source} as source, table_name, lower(column_name) as column_name, 'policy_tag' as name,
  unnest(string_split(policy_tags, ' ')) as value
from {named} where policy_tags <> '';
"""
_NAMED = "(from bigquery_catalog join table_names using (listed) where table_name is not null)"


def add_catalog(store: Store, source: int, project: Project, options: Options) -> None:
    """Add the catalog to a source. A part that cannot be read is left out, with a note that says why."""
    views = {
        name.lower(): project.view(name)
        for name in ("TABLES", "TABLE_OPTIONS", "COLUMNS", "COLUMN_FIELD_PATHS")
    }

    def fetch(query: str, *columns: str) -> None:
        _, rows = project.run(_NEWEST.format(**views, temporary_dataset=TEMPORARY_DATASET) + query)
        store.stage("bigquery_catalog", ["listed varchar", *columns], [tuple(row) for row in rows])
        name_tables(store, "select distinct listed from bigquery_catalog", options.naming)

    missing = "view definitions, columns, descriptions and labels"
    try:
        fetch(_TABLES.format(**views), "is_view bool", "ddl varchar", "description varchar", "labels varchar")
        store.db.execute(_ADD_TABLES.format(source=source, named=_NAMED))
        _add_view_definitions(store, source, project)

        missing = "column types, descriptions and policy tags"
        has_policy_tags = "policy_tags" in project.columns_of("COLUMN_FIELD_PATHS")
        policy_tags = "array_to_string(policy_tags, ' ')" if has_policy_tags else "''"
        fetch(
            _COLUMNS.format(**views, policy_tags=policy_tags),
            *("column_name varchar", "ordinal_position integer", "data_type varchar"),
            *("description varchar", "policy_tags varchar"),
        )
        store.db.execute(_ADD_COLUMNS.format(source=source, named=_NAMED))
    except LineageError as error:
        store.notes.append(f"{store.sources[source].label}: the catalog's {missing} were not read. {error}")
    store.db.execute("drop table if exists bigquery_catalog")


def _add_view_definitions(store: Store, source: int, project: Project) -> None:
    views = store.db.execute(f"select listed, ddl from {_NAMED} where is_view order by listed").fetchall()
    store.scripts += [
        PendingScript(source, ddl, name, dialect="bigquery", database=project.project)
        for name, ddl in views
        if ddl
    ]
    if without_sql := [name for name, ddl in views if not ddl]:
        store.notes.append(
            f"{store.sources[source].label}: the catalog gives no SQL for {len(without_sql):,} of the views, "
            f"such as {without_sql[0]}."
        )
