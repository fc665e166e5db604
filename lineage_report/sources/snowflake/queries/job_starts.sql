{%- from "macros.sql" import within -%}
{%- from "snowflake_macros.sql" import usage -%}
select min(start_time) as start_time, cast(null as double) as cost
from {{ usage("query_history") }}
where {{ within("start_time", span) }}
group by query_id
