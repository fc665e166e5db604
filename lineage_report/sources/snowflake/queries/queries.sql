{#- Each query once. The view sometimes repeats one, and exports may overlap. -#}
select * from query_rows
qualify row_number() over (partition by job_id order by length(query_text) desc nulls last, seconds desc nulls last, started) = 1
