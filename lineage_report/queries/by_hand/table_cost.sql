{%- from "macros.sql" import utc_text -%}
{%- macro per_day(total) -%}
round({{ total }} / window_days, 6)
{%- endmacro -%}
select
  table_name,
  {%- for measure in measures %}
  {{ per_day("sum(%s)" % measure) }} as {{ measure }},
  {%- endfor %}
  {{ utc_text("max(last_write)", span.end) }} as last_write,
  {{ utc_text("max(last_read)", span.end) }} as last_read,
  window_start, window_end, window_days,
  {{ unit | text }} as unit,
  {{ per_day("max(unattributed)") }} as unattributed_cru
from table_cost
cross join report_window
cross join (
  select sum(dml_share + query_share) as unattributed from table_cost where table_name is null
) as leftover
where table_name is not null
group by table_name, window_start, window_end, window_days
order by table_name
