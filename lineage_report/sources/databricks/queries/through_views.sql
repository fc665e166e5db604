{#- A statement that reads a view also gets an indirect row from each of the view's base tables to its own target.
    If it reads just one view, the base tables are that view's. Otherwise the rows do not say whose they are,
    so they stay as recorded: the data does flow that way, and the base tables count as read. -#}
{%- set view = "case when source_type in ('VIEW', 'METRIC_VIEW') then source_name end" -%}
select
  *, coalesce(is_indirect and first_view = last_view and first_view = direct_view and {{ view }} is null, false) as feeds_view
from (
  select
    *, min({{ view }}) over (partition by run_key) as first_view, max({{ view }}) over (partition by run_key) as last_view,
    max(case when not is_indirect then {{ view }} end) over (partition by run_key) as direct_view
  from accesses
) as with_views
