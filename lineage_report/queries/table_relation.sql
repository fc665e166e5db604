{#- Each input of a job that moved data feeds each of its outputs. -#}
select distinct written.table_name, consumed.table_name as upstream
from job_tables as written
join job_tables as consumed on consumed.inputs = written.inputs and consumed.outputs = written.outputs
where written.side = 'output' and consumed.side = 'input'
  and written.moves_data = 1
  and written.table_name <> consumed.table_name
