{#- Each job with the keys that it is grouped by. dbt reuses a connection for many models, so each model's
    statements get a session of their own. Otherwise no two of its sessions would be alike. -#}
{%- from "macros.sql" import extracted, fingerprint -%}
select
  *,
  coalesce(concat({{ fingerprint("sql_text", fingerprint_patterns(dialect)) }}, cast(is_cut as string)), '') as fingerprint,
  concat(session_key, '/', coalesce({{ extracted("lower(sql_text)", "(\\w+)" ~ dbt_suffix) }}, '')) as session_part,
  {{ extracted("lower(sql_text)", temporary_name) }} as temporary_name
from jobs
