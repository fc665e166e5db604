{#- Each kind of job: a combination of object lists, status and type. `kind` is a hash of the four. -#}
{%- from "macros.sql" import job_flags -%}
select kind, min(kind) over (partition by inputs, outputs) as list_key, inputs, outputs, {{ job_flags() }}
from distinct_kinds
