{#- Identical jobs of one slot of time, as one row. Everything after this works on far fewer rows.
    For local files, the steps in files/ give the same rows more quickly. -#}
{%- from "macros.sql" import job_flags, job_totals, list_key -%}
select
  {{ list_key() }} as list_key,
  slot, inputs, outputs,
  {{ job_flags() }},
  {{ job_totals(has_overhead) }}
from job_runs
group by slot, inputs, outputs, status, job_type
