{#- Each distinct pair of object lists. A job that lists any output is a production job. -#}
{%- from "macros.sql" import compaction, failed -%}
select
  list_key, inputs, outputs,
  outputs rlike '[^,\\s]' as production,
  max(case when {{ failed() }} or {{ compaction() }} then 0 else 1 end) as moves_data
from job_groups
group by list_key, inputs, outputs
