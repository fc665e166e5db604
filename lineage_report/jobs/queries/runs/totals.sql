{#- The result: each distinct text and each distinct list of objects is in only one row.
    Times are milliseconds from `epoch`, which keeps them short enough for a spreadsheet to leave whole. -#}
{%- macro once(value, keys) -%}
case when row_number() over (partition by {{ keys }} order by failed, last_start desc) = 1 then {{ value }} end
{%- endmacro -%}
select
  fingerprint, objects_key, database_name, schema_name, pattern, step, failed, is_cut, runs, unpriced, spent,
  cast(floor((first_start - {{ epoch | micros }}) / 1000) as bigint) as first_ms,
  cast(floor((last_start - {{ epoch | micros }}) / 1000) as bigint) as last_ms,
  last_id, last_user,
  {{ once("last_text", "fingerprint") }} as sql_text,
  {{ once("last_objects", "fingerprint, objects_key") }} as objects
from grouped_runs
