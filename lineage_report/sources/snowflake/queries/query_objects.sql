{#- A SWAP has two rows for one query. -#}
select * from access_rows
qualify row_number() over (partition by job_id order by length(modified_objects) desc nulls last) = 1
