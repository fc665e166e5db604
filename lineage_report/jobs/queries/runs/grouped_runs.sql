{#- The runs of one statement in one slot of time, as one row. Jobs just outside the span count as nothing, and
    are there only to complete a session. -#}
{%- from "macros.sql" import slot -%}
select
  fingerprint, objects_key, database_name, schema_name, pattern, step, failed, is_cut,
  sum(is_job * inside) as runs,
  sum(case when cost is null then is_job * inside else 0 end) as unpriced,
  sum(case when inside = 1 then cost end) as spent,
  min(started) as first_start,
  max(started) as last_start,
  max_by(job_id, started) as last_id,
  max_by(user_name, started) as last_user,
  max_by(sql_text, started) as last_text,
  max_by(objects, started) as last_objects
from (
  select
    *,
    {{ slot("started", period_offset) }} as slot,
    case when started >= {{ span.start | micros }} and started < {{ span.end | micros }} then 1 else 0 end as inside
  from keyed_runs left join session_steps using (job_id)
) as timed
where inside = 1 or step is not null
group by fingerprint, objects_key, database_name, schema_name, pattern, step, failed, is_cut, is_job, slot, inside
