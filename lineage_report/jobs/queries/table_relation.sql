{#- Each input of a job feeds each of its outputs, also if the job failed. Compactions feed nothing.
    Each edge has the start of its last run, and of the last one that succeeded. Jobs with no time count as late.
    An unfinished run is taken to end like the one before it, so that it neither hides a failure nor looks like one. -#}
{%- from "macros.sql" import rounded_down -%}
{%- set started = "coalesce(last_start, %d)" % (far_future | micros) -%}
{%- set succeeded = "max(case when is_failed + is_unfinished = 0 then %s end)" % started -%}
select
  {{ "job_day" if by_day else "cast(null as bigint) as job_day" }},
  written.table_name, consumed.table_name as upstream, max(last_run) as last_run, max(last_success) as last_success
from job_tables as written
join job_tables as consumed on consumed.list_key = written.list_key
join (
  select
    list_key{{ ", %s as job_day" % rounded_down("slot", day) if by_day }},
    max({{ started }}) as last_run,
    case when max(case when is_failed = 1 then {{ started }} end) > coalesce({{ succeeded }}, 0)
      then {{ succeeded }} else max({{ started }}) end as last_success
  from job_groups
  where is_compaction = 0 and outputs <> ''
  group by list_key{{ ", %s" % rounded_down("slot", day) if by_day }}
) as ran on ran.list_key = written.list_key
where written.side = 'output' and consumed.side = 'input' and written.table_name <> consumed.table_name
group by {{ "job_day, " if by_day }}written.table_name, consumed.table_name
