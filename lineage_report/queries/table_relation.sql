{#- Each input of a job that moved data feeds each of its outputs. -#}
select distinct {% if by_day %}written.list_key, {% endif %}written.table_name, consumed.table_name as upstream
from job_tables as written
join job_tables as consumed on consumed.list_key = written.list_key
where written.side = 'output' and consumed.side = 'input'
  and written.moves_data = 1
  and written.table_name <> consumed.table_name
