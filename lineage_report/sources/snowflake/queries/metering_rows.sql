{#- Cloud services are left out: Snowflake bills only the part of them that is over a tenth of a day's compute. -#}
{%- from "macros.sql" import micros, within -%}
{%- from "snowflake_macros.sql" import optional, usage with context -%}
select
  {{ micros("start_time") }} as started,
  coalesce({{ optional("warehouse_metering_history", "credits_used_compute") }}, {{ optional("warehouse_metering_history", "credits_used") }}) as credits
from {{ usage("warehouse_metering_history") }}
where {{ within("start_time", span) }}
