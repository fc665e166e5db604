{#- What the jobs of the span were billed, in each of the two units. -#}
select
  coalesce(sum(tib_billed), 0) as on_demand_tib,
  coalesce(sum(case when is_reserved = 1 then slot_hours end), 0) as reserved_slot_hours
from billed_jobs
where coalesce(started >= {{ span.start | micros }} and started < {{ span.end | micros }}, true)
