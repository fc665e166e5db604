{#- Each job with what it is grouped by: its slot of time, and its lists of objects without per-run hashes. -#}
{%- from "macros.sql" import micros, slot, without_hashes -%}
select
  *,
  {{ slot("started", period_offset) }} as slot,
  {{ without_hashes("input_objects") }} as inputs,
  {{ without_hashes("output_objects") }} as outputs
from (select *, {{ micros("start_time") }} as started from jobs) as timed
