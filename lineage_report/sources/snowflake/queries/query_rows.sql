{%- from "macros.sql" import micros, within -%}
{%- from "snowflake_macros.sql" import optional, usage with context -%}
select
  query_id as job_id, {{ micros("start_time") }} as started, total_elapsed_time / 1000 as seconds,
  greatest(total_elapsed_time{% for wait in waits %}
    - coalesce({{ optional("query_history", wait, "0") }}, 0){% endfor %}, 0) / 1000 as working_seconds,
  query_text, query_type, execution_status as status, database_name, schema_name,
  cast(session_id as string) as session_key, {{ "user_name" if with_users else "'' as user_name" }}
from {{ usage("query_history") }}
where {{ within("start_time", with_sessions(span)) }}
