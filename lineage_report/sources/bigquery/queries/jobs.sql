{#- A row for each job. `objects` is its type, the table that it writes and those that it scans, parted by `|`.
    A SELECT that saves its result is read as CREATE TABLE, unless that is BigQuery's cache: a dataset that starts
    with an underscore, where the dataset or the table has a generated name. A refresh has its view's name only in a string.
    With no unit given, the jobs are in slot hours if any ran under a reservation, as `choose_unit` decides. -#}
{%- from "macros.sql" import digest, extracted, matches -%}
{%- set costs = {"TiB billed": "tib_billed", "slot hours": "slot_hours"} -%}
select
  {{ "file, line, export_id, state as status, " if dialect == "duckdb" }}job_id, started, 1 as is_job,
  case when error_reason is null then 0 else 1 end as failed,
  {% if not unit -%}
  case when (select reserved_slot_hours from bill) > 0 then slot_hours else tib_billed end
  {%- else %}{{ "given_cost" if cost_is_given else costs[unit] }}{% endif %} as cost,
  case
    when refreshed is not null then null
    when statement_type = 'SELECT' and written is not null
      then concat('CREATE TABLE `', written, '` AS ', query_text)
    else query_text
  end as sql_text,
  0 as is_cut, coalesce(database_name, '') as database_name, '' as schema_name, user_name, session_key,
  objects, {{ digest("objects") }} as objects_key
from (
  select *, concat(coalesce(job_type, ''), '|', coalesce(written, ''), '|', coalesce(referenced, '')) as objects
  from (
    select
      *,
      coalesce(case
        when refreshed like '%.%.%' or database_name is null then refreshed else database_name || '.' || refreshed
      end, case when statement_type = 'SELECT' and {{ matches("destination", "[.]_((script)?[0-9a-f]+[.]|[^.]*[.]anon)[^.]*$") }} then null
      when coalesce(statement_type, '') in (
        '', 'SELECT', 'INSERT', 'UPDATE', 'DELETE', 'MERGE', 'CREATE_TABLE_AS_SELECT', 'LOAD_DATA'
      ) then regexp_replace(destination, '[$].*', '') end) as written
    from (
      select *, {{ extracted("query_text", "(?i)^\\s*call\\s+bq[.]refresh_materialized_view\\s*[(]\\s*['\"]`?([^'\"`]+)") }} as refreshed
      from billed_jobs
    ) as calls
  ) as writes
) as listed
