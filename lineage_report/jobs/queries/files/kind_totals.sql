{#- The totals for each kind of job and slot of time. Grouping by the hash keeps long texts out of these many rows. -#}
{%- from "macros.sql" import job_totals -%}
select kind, slot, {{ job_totals(false) }}
from grouped_runs
group by kind, slot
