{#- The calls and scripts whose statements have rows of their own, each with the time that those do not account for.
    A statement is part of a call if it starts in the same session while the call runs. -#}
with timed as (
  select
    job_id, session_key, started, seconds,
    case when upper(query_type) in ('CALL', 'MULTI_STATEMENT', 'EXECUTE_IMMEDIATE')
      or lower(ltrim(left(query_text, 40))) like 'execute immediate%' then 1 else 0 end as is_call
  from queries
  where session_key is not null
),
ordered as (
  select
    *,
    row_number() over (partition by session_key order by started, is_call desc, seconds desc, job_id) as place
  from timed
  where session_key in (select session_key from timed where is_call = 1)
),
nested as (
  select
    *,
    case when lead(started) over (partition by session_key order by place) < started + seconds * 1000000
      then is_call else 0 end as is_parent,
    case when started < max(started + seconds * 1000000 * is_call) over (
      partition by session_key order by place rows between unbounded preceding and 1 preceding
    ) then 1 else 0 end as is_inner
  from ordered
),
families as (
  select *, sum(1 - is_inner) over (partition by session_key order by place) as family from nested
)
select job_id, case when is_inner = 1 then 0 else greatest(seconds - inner_seconds, 0) end as own_seconds
from (
  select *, coalesce(sum(seconds * (1 - is_parent)) over (partition by session_key, family), 0) as inner_seconds
  from families
) as totalled
where is_parent = 1
