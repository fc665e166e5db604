{#- Each query once. The view sometimes repeats one, and exports may overlap. -#}
{%- from "macros.sql" import unfinished -%}
select * from query_rows
qualify row_number() over (partition by job_id order by length(query_text) desc nulls last,
  case when {{ unfinished() }} then 1 else 0 end, seconds desc nulls last, started) = 1
