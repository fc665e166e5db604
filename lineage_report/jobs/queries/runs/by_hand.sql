{#- The totals with all else that a live run asks for, as one result that can be saved and read as a source.
    The first column names the warehouse, and says what each row is. -#}
{%- from "macros.sql" import rounded_down -%}
{%- macro other_rows(kind, values) -%}
union all
  select '{{ kind }}'{% for column in columns %}, {{ values.get(column, "null") }}{% endfor %}
{%- endmacro -%}
{%- macro since_epoch(time) -%}
cast(floor(({{ time }} - {{ epoch | micros }}) / 1000) as bigint)
{%- endmacro -%}
select *, '{{ epoch.isoformat() }}Z' as window_end, {{ days }} as window_days, count(*) over () as result_rows
from (
  select 'runs' as {{ dialect }}_row, {{ columns | join(", ") }} from totals
  {{ other_rows("hour", {
    "runs": "count(*)", "first_ms": since_epoch("min(started)"), "last_ms": since_epoch("max(started)")
  }) }}
  from jobs
  where is_job = 1 and started >= {{ span.start | micros }} and started < {{ span.end | micros }}
  group by {{ rounded_down("started", day / 24) }}
  {% filter indent(2) %}{% include "by_hand_rows.sql" %}{% endfilter %}
) as result
