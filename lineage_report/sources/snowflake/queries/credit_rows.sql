{#- Standard warehouses have a row for each query, and adaptive ones a row for each query and hour. -#}
{%- from "macros.sql" import within -%}
{%- from "snowflake_macros.sql" import optional, usage with context -%}
select
  query_id as job_id, '' as part, credits_attributed_compute as credits,
  {{ optional("query_attribution_history", "credits_used_query_acceleration", "0") }} as acceleration
from {{ usage("query_attribution_history") }}
{%- if optional("query_attribution_history", "start_time") != "null" %}
where {{ within("start_time", with_sessions(span)) }}
{%- endif %}
{%- if "query_metering_history" in views %}
union all
select
  query_id, cast({{ optional("query_metering_history", "query_metering_hour", "uuid_string()") }} as string),
  {{ optional("query_metering_history", "credits_used_compute", "credits_used") }}, 0
from {{ usage("query_metering_history") }}
{%- if optional("query_metering_history", "query_start_time") != "null" %}
where {{ within("query_start_time", with_sessions(span)) }}
{%- endif %}
{%- endif %}
