{#- The window, begun at the oldest job when the history starts over a day late. -#}
{%- from "macros.sql" import utc_text -%}
{%- set late = "oldest > %s and oldest <= %s" % ((span.start + day) | timestamp, span.end | timestamp) -%}
select
  case when {{ late }} then {{ utc_text("oldest", span.end) }} else '{{ span.start }}Z' end as window_start,
  '{{ span.end }}Z' as window_end,
  case
    when {{ late }} then greatest(1, timestampdiff(second, oldest, {{ span.end | timestamp }}) / 86400)
    else {{ span.days | int }}
  end as window_days
from history_extent
