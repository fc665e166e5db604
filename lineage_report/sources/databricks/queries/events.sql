{#- One row for each statement or event. A view is written only by an event that does nothing else:
    beside other rows, its own only tell what it is made of. -#}
{%- set to_view = "coalesce(target_type, '') in ('VIEW', 'METRIC_VIEW')" -%}
{%- macro listed(name) -%}
coalesce(array_join(sort_array(collect_set({{ name }})), ','), '')
{%- endmacro -%}
select
  run_key, min(event_time) as start_time, max(status) as status,
  max(case when entity_type in ('JOB', 'PIPELINE') then concat(entity_type, ':', entity_run_id) end) as pool,
  {{ listed("source") }} as input_objects,
  case
    when bool_and({{ to_view }}) then {{ listed("case when not feeds_view then target end") }}
    else {{ listed("case when not (%s) then target end" % to_view) }}
  end as output_objects
from pairs
group by run_key
