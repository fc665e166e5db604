{#- Identical jobs of one day, as one row. Everything after this works on far fewer rows.
    Per-run hashes would keep runs apart, so they become a constant that means the same to table_names.
    The tests before each replacement only save time: a list that they miss forms a group of its own.
    A day includes the midnight that ends it, as the window does. -#}
{%- macro without_hashes(objects) -%}
case
      when {{ objects }} is null then ''
      when length({{ objects }}) < 36 then {{ objects }}
      when contains({{ objects }}, '$kafka$')
        then replace(regexp_replace({{ objects }}, '_[$]kafka[$]_[0-9a-f]{32}', '_<kafka>_'), '_<kafka>_', '_$kafka$_0')
      when contains({{ objects }}, '__') then case
        when contains({{ objects }}, '__dql__') and coalesce(output_objects, '') = ''
          then regexp_replace({{ objects }}, '__dql__[0-9a-f]+', '__dql__')
        else regexp_replace({{ objects }}, '__(delta|incr)__[0-9a-f]+', '__delta__')
      end
      when contains({{ objects }}, '_t_')
        then regexp_replace(concat({{ objects }}, ','), '_t_[0-9a-f]{32},', '_t_{{ "0" * 32 }},')
      else {{ objects }}
    end
{%- endmacro -%}
select
  {#- Later steps carry this short key instead of the lists. DuckDB can hold it as a number. #}
  {{ "md5_number" if dialect == "duckdb" else "md5" }}(concat(cast(length(inputs) as string), ':', inputs, outputs)) as list_key,
  job_day, inputs, outputs, status, job_type,
  count(*) as jobs,
  sum(cru) as cru,
  min(start_time) as first_start,
  max(start_time) as last_start
from (
  select
    cast(start_time - interval 1 microsecond as date) as job_day,
    {{ without_hashes("input_objects") }} as inputs,
    {{ without_hashes("output_objects") }} as outputs,
    status, job_type, cru, start_time
  from jobs
) as runs
group by job_day, inputs, outputs, status, job_type
