{%- macro failed() -%}
coalesce(upper(trim(status)), '') in ('FAILED', 'CANCELLED', 'CANCELED')
{%- endmacro -%}

{%- macro compaction() -%}
coalesce(upper(trim(job_type)), '') = 'COMPACTION_JOB'
{%- endmacro -%}

{%- macro trimmed(text) -%}
regexp_replace({{ text }}, '^\\s+|\\s+$', '')
{%- endmacro -%}

{#- A time as UTC text, in any session zone. The zone's offset is taken at `near`. -#}
{%- macro utc_text(time, near) -%}
concat(cast(timestampadd(second, timestampdiff(second, {{ near | timestamp }}, timestamp '{{ near }}'), {{ time }}) as string), 'Z')
{%- endmacro -%}

{#- ClickZetta documents only the lateral form, which DuckDB runs eight times slower than the plain one. -#}
{%- macro exploded(rows, list, name) -%}
{%- if dialect == "duckdb" -%}
(select *, explode({{ list }}) as {{ name }} from {{ rows }}) as {{ name }}s
{%- else -%}
{{ rows }}
lateral view explode({{ list }}) {{ name }}s as {{ name }}
{%- endif -%}
{%- endmacro -%}
