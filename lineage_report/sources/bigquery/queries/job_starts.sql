{%- from "macros.sql" import within -%}
select creation_time as start_time, cast(null as float64) as cost
from {{ history }}
where {{ within("creation_time", span) }} and state = 'DONE' and coalesce(statement_type, '') <> 'SCRIPT'
