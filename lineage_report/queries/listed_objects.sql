{#- One row for each name in each list. -#}
{%- from "macros.sql" import trimmed -%}
select inputs, outputs, production, moves_data, is_output, lower({{ trimmed("item") }}) as listed
from (
  {%- for side in ("inputs", "outputs") %}
  select
    inputs, outputs, production, moves_data,
    {{ (side == "outputs") | lower }} as is_output,
    explode(split({{ side }}, ',')) as item
  from object_lists
  {%- if not loop.last %}
  union all
  {%- endif %}
  {%- endfor %}
) as items
