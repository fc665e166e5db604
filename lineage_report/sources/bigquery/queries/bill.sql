{#- What the jobs of the span were billed, in each of the two units. Exports may overlap, so a job may repeat. -#}
select
  coalesce(sum(tib_billed), 0) as on_demand_tib,
  coalesce(sum(case when is_reserved = 1 then slot_hours end), 0) as reserved_slot_hours
from {% if dialect == "duckdb" -%}
(
  select * from (
    select *, row_number() over (partition by job_id, started order by file) as copy_number from billed_jobs
  ) as copies where copy_number = 1 or job_id is null
) as distinct_jobs
{%- else %}billed_jobs{% endif %}
where coalesce(started >= {{ span.start | micros }} and started < {{ span.end | micros }}, true)
