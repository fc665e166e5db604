{%- macro failed() -%}
coalesce(upper(trim(status)), '') in ('FAILED', 'CANCELLED', 'CANCELED')
{%- endmacro -%}

{%- macro compaction() -%}
coalesce(upper(trim(job_type)), '') = 'COMPACTION_JOB'
{%- endmacro -%}

{%- macro trimmed(text) -%}
regexp_replace({{ text }}, '^\\s+|\\s+$', '')
{%- endmacro -%}
