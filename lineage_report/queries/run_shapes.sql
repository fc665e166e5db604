{#- Logged runs, each with what all runs of its statement share. Where a string may be SQL or a path, it counts. -#}
{%- from "macros.sql" import statement_shape -%}
select
  *,
  case
    when sql_text rlike '(?i)^\\s*(do|execute immediate|prepare|copy)\\s' then md5(sql_text)
    else {{ statement_shape("sql_text") }}
  end as shape
from runs
