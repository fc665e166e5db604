{#- A row for each query, and one for each hour's idle credits, which is no job.
    `objects` is a JSON object of three lists: the objects that the query names, those it scans, and those it writes.
    It is no array, because the reader of JSON files would take that for a list of names.
    A dynamic table's refresh has the table's name only in a comment, and its text says nothing else. -#}
{%- from "macros.sql" import digest, extracted, failed, rounded_down -%}
{%- macro listed(column) -%}
{{ "coalesce(%s, '[]')" % column if "query_objects" in steps else "'[]'" }}
{%- endmacro -%}
{%- macro found(text, fields) -%}
{%- set pattern = '"(?:%s)": *"[^,}]*"|TRUNCATED' % fields -%}
{%- if dialect == "snowflake" -%}
regexp_substr_all({{ text }}, {{ pattern | posix | text }})
{%- else -%}
regexp_extract_all({{ text }}, {{ pattern | text }}, 0)
{%- endif -%}
{%- endmacro -%}
{%- macro sorted_names(text) -%}
array_to_string(array_sort(array_distinct({{ found(text, "objectName|location") }})), '')
{%- endmacro -%}
{#- Ids, and the order of columns, differ from run to run, so the key is made of all names and the written ones.
    Without a text to tell jobs apart, it also has the written columns and their sources. -#}
{%- set names -%}
concat(
    {{ sorted_names("objects") }}, '>',
    case
      when sql_text is null then array_to_string({{ found(listed("modified_objects"), "objectName|location|columnName") }}, '')
      else {{ sorted_names(listed("modified_objects")) }}
    end
  )
{%- endset -%}
select
  {{ "file, line, export_id, status, " if dialect == "duckdb" }}job_id, started, 1 as is_job, failed, cost, sql_text,
  case when length(sql_text) >= 100000 then 1 else 0 end as is_cut,
  coalesce(database_name, '') as database_name, coalesce(schema_name, '') as schema_name, user_name, session_key,
  objects, case when objects is null then '' else {{ digest(names) }} end as objects_key
from (
  select
    *,
    case when {{ failed() }} then 1 else 0 end as failed,
    case when own_seconds is null and refreshed is null then query_text end as sql_text,
    case when own_seconds is null then nullif(concat(
      '{"direct":', {{ listed("direct_objects") }}, ',"base":', {{ listed("base_objects") }}, ',"modified":',
      case
        when refreshed is null then {{ listed("modified_objects") }}
        else concat('[{"objectDomain":"Table","objectName":"', replace(concat(
          case when refreshed like '%.%.%' then '' else coalesce(database_name || '.', '') end,
          case when refreshed like '%.%' then '' else coalesce(schema_name || '.', '') end,
          refreshed
        ), '"', ''), '"}]')
      end, '}'
    ), '{"direct":[],"base":[],"modified":[]}') end as objects,
    {%- if "query_credits" in steps %}
    {#- A query of under about 100 ms has no row of credits. In an export, the newest may not have theirs yet. #}
    case
      when credits is not null then credits + acceleration
      {%- if dialect == "duckdb" %}
      when seconds > 1 and started > (
        select max(started) from queries join query_credits using (job_id) where credits is not null
      ) then null
      {%- endif %}
      else 0
    end as cost
    {%- else %}
    {#- Elapsed time, or a column that the config names. A call's elapsed time includes its statements'. #}
    {{ "case when includes_children then coalesce(own_seconds, given_cost) else given_cost end"
       if dialect == "duckdb" else "coalesce(own_seconds, working_seconds)" }} as cost
    {%- endif %}
  from (
    select
      *,
      case when upper(query_type) like 'REFRESH_DYNAMIC_TABLE%' or lower(left(query_text, 19)) = 'alter dynamic table'
        then coalesce(
          {{ extracted("query_text", "(?is)/[*] *([^*=]*[^*= ]) *= *[*]/") }},
          {{ extracted("query_text", '(?is)^alter dynamic table +([^ (;]+) +refresh') }}
        )
      end as refreshed
    from queries
    left join parents using (job_id)
    {%- for step in ("query_objects", "query_credits") if step in steps %}
    left join {{ step }} using (job_id)
    {%- endfor %}
  ) as joined
) as described
{%- if "metering_rows" in steps %}
union all
select {{ "0, 0, 'idle', '', " if dialect == "duckdb" }}'', started, 0, 0, sum(credits), null, 0, '', '', '', null, null, ''
from (
  select {{ rounded_down("started", day / 24) }} as started, credits
  from {{ "(select distinct started, warehouse, credits from metering_rows) as once" if dialect == "duckdb" else "metering_rows" }}
  union all
  {#- A slice of the window may start within an hour, and a row before its start would not count. #}
  select greatest({{ rounded_down("started", day / 24) }}, {{ span.start | micros }}), -credits from queries join query_credits using (job_id)
  where started >= {{ span.start | micros }} and started < {{ span.end | micros }}
  {%- if dialect == "duckdb" %}
    and started between (select min(started) from metering_rows) and (select max(started) from metering_rows) + 3599999999
  {%- endif %}
) as hours
group by started
{%- endif %}
