{#- The tables on each side of each job, once each: also when it lists both b.c and a.b.c. -#}
select inputs, outputs, production, moves_data, is_output, table_name
from (
  select
    *,
    count(*) over (partition by inputs, outputs, is_output, prefix, last_two_parts) as spellings
  from (
    select distinct
      inputs, outputs, production, moves_data, is_output, prefix, table_name,
      regexp_extract(substring(table_name, length(prefix) + 1), '[^.]*[.]?[^.]*$', 0) as last_two_parts
    from listed_objects
    join table_names using (listed)
    where production or not (listed rlike '__dql__|^system_meta_warehouse[.]information_schema[.]')
  ) as named
) as counted
where not (spellings = 2 and table_name = concat(prefix, last_two_parts))
