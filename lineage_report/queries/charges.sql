{#- Whom each job is charged to: a production job to its outputs, a query to its inputs, else to no table.
    Two more kinds of row carry no cost: reads by a job whose outputs are all scratch, and each job's tally. -#}
select
  inputs, outputs, table_name,
  case when lists.production then 1 else 0 end as is_dml,
  case when lists.production then 0 else 1 end as is_query,
  case when lists.production then 0 else 1 end as is_read,
  0 as is_tally,
  count(*) over (partition by inputs, outputs) as ways
from object_lists as lists
left join (select inputs, outputs, table_name from job_tables where is_output = production) as charged
  using (inputs, outputs)
union all
select inputs, outputs, table_name, 0, 0, 1, 0, 1
from job_tables
left join (select distinct inputs, outputs, 1 as wrote from job_tables where is_output) as writers
  using (inputs, outputs)
where production and wrote is null
union all
select inputs, outputs, cast(null as string), 0, 0, 0, 1, 1
from object_lists
