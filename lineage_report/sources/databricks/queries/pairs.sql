{#- Each lineage row with the name of its two ends, and its statement's status. -#}
{%- from "databricks_macros.sql" import without_user -%}
{%- macro named(side) -%}
coalesce({{ side }}_name, {{ side }}s.table_name, {{ side ~ "_path" if show_users else without_user(side ~ "_path") }})
{%- endmacro -%}
select
  run_key, workspace_id, entity_type, entity_id, entity_run_id, event_time, feeds_view,
  {#- A base table's row names a column of the statement's target, which says nothing about the view's columns. #}
  case when not feeds_view then source_column end as source_column,
  case when not feeds_view then target_column end as target_column,
  {{ named("source") }} as source, source_type,
  case when feeds_view then direct_view else {{ named("target") }} end as target,
  case when feeds_view then 'VIEW' else target_type end as target_type,
  {{ "case when not feeds_view then status end" if "query_rows" in tables else "cast(null as string)" }} as status
from through_views
left join path_tables as sources on sources.path = source_path
left join path_tables as targets on targets.path = target_path
{%- if "query_rows" in tables %}
left join (select statement_id, max(execution_status) as status from query_rows group by statement_id) as outcomes
  on outcomes.statement_id = through_views.statement_id
{%- endif %}
