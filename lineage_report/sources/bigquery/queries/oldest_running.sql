{%- from "macros.sql" import micros, within -%}
select min({{ micros("creation_time") }}) as started
from {{ history }}
where {{ within("creation_time", span) }} and state <> 'DONE'
{%- if "continuous" in job_columns %} and continuous is not true{% endif %}
