{#- The jobs that may use a temporary table of their session, numbered in order. Sessions that ran the same such
    statements in the same order share a pattern, so that their jobs can be grouped and still be followed. -#}
{%- from "macros.sql" import digest -%}
{%- set statement = "concat(fingerprint, objects_key, database_name, '.', schema_name, cast(failed as string))" -%}
with near as (
  select job_id, session_part, started, {{ digest(statement) }} as statement
  from keyed_runs
  join (select distinct session_part, temporary_name as made from keyed_runs where temporary_name is not null) as names
    using (session_part)
  where {{ "strpos(lower(sql_text), made) > 0" if dialect == "bigquery" else "contains(lower(sql_text), made)" }}
  group by 1, 2, 3, 4
)
select job_id, pattern, row_number() over (partition by session_part order by started, job_id) as step
from near
join (
  select session_part, {{ digest(
    "string_agg(statement, '' order by started, job_id)" if dialect == "bigquery"
    else "listagg(statement, '') within group (order by started, job_id)"
  ) }} as pattern
  from near group by session_part
) as patterns using (session_part)
