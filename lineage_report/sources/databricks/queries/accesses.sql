{#- The window's lineage rows. Those of one statement, or else of one event, share a run_key. -#}
{%- from "macros.sql" import within -%}
{%- from "databricks_macros.sql" import plain_path, run_key -%}
{%- macro rows(table, source_column, target_column) -%}
select
  {{ run_key() }} as run_key,
  workspace_id, upper(entity_type) as entity_type, entity_id, entity_run_id, statement_id, event_time,
  {%- for side in ("source", "target") %}
  nullif(lower({{ side }}_table_full_name), '') as {{ side }}_name, {{ plain_path(side ~ "_path") }} as {{ side }}_path,
  upper({{ side }}_type) as {{ side }}_type,
  {%- endfor %}
  coalesce(lower(cast(direct_access as string)) in ('false', 'f', '0'), false) as is_indirect,
  {{ source_column }} as source_column, {{ target_column }} as target_column
from {{ table }}
where (event_time is null or ({{ within("event_time", span) }}))
{%- endmacro -%}
{{ rows("lineage_rows", "cast(null as string)", "cast(null as string)") }}
{%- if query == "links" and "column_rows" in tables %}
union all
{{ rows("column_rows", "source_column_name", "target_column_name") }}
  and source_column_name is not null and target_column_name is not null
{%- endif %}
