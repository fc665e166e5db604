{#- Results and temporary tables have another name in each run, so they are left out. -#}
{%- from "macros.sql" import matches, micros, within -%}
{%- macro dotted(table) -%}
concat({{ table }}.project_id, '.', {{ table }}.dataset_id, '.', {{ table }}.table_id)
{%- endmacro -%}
{%- macro optional(column, other="cast(null as string)") -%}
{{ column if job_columns is none or column.split(".")[0] in job_columns else other }}
{%- endmacro -%}
select
  job_id, {{ micros("creation_time") }} as started, state, job_type, statement_type, query as query_text,
  project_id as database_name, {{ "user_email" if with_users else "''" }} as user_name,
  coalesce({{ optional("session_info.session_id") }}, parent_job_id, job_id) as session_key,
  error_result.reason as error_reason, cache_hit, {{ optional("reservation_id") }} as reservation,
  total_slot_ms, total_bytes_billed,
  case when not {{ matches("destination_table.dataset_id", temporary_dataset) }} then {{ dotted("destination_table") }} end as destination,
  array_to_string(array(
    select {{ dotted("listed") }} as name from unnest(referenced_tables) as listed
    where not {{ matches("listed.dataset_id", temporary_dataset) }} order by name
  ), ',') as referenced
from {{ history }}
where {{ within("creation_time", with_sessions(span)) }}
