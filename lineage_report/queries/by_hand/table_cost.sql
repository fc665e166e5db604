{%- macro per_day(total) -%}
cast({{ total }} / window_days as decimal(24, 6))
{%- endmacro -%}
select
  table_name,
  {%- for measure in measures %}
  {{ per_day("sum(%s)" % measure) }} as {{ measure }},
  {%- endfor %}
  max(last_write) as last_write,
  max(last_read) as last_read,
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
