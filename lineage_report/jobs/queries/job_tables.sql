{#- The tables on each side of each job, once each: also when it lists both b.c and a.b.c. -#}
select list_key, production, side, table_name
from (
  select
    *,
    count(*) over (partition by list_key, side, prefix, last_two_parts) as spellings
  from (
    select distinct
      list_key, production, side,
      {%- for column in ("table_name", "prefix", "last_two_parts") %}
      case when table_name is not null and (production or not is_internal) then {{ column }} end as {{ column }}{{ "," if not loop.last }}
      {%- endfor %}
    from {{ "listed_objects join table_names using (listed)" if dialect == "duckdb" else "table_names" }}
  ) as unrepeated
) as counted
where table_name is null or spellings <> 2 or table_name <> concat(prefix, last_two_parts)
