{#- The edges, each with the days on which a job ran along it. -#}
{%- from "macros.sql" import compaction, failed -%}
{%- set by_day = true -%}
select distinct job_day, table_name, upstream
from (
  {% include "table_relation.sql" %}
) as pairs
join (
  select distinct list_key, job_day from job_groups where not ({{ failed() }}) and not ({{ compaction() }})
) as ran using (list_key)
