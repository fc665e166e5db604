{#- Lets the warehouse skip partitions. The margin covers any zone. -#}
{%- macro near(date, span) -%}
{{ date }} between date '{{ (span.start - day * 2).date() }}' and date '{{ (span.end + day * 2).date() }}'
{%- endmacro -%}

{#- The lineage rows of one statement, or else of one event, share this. -#}
{%- macro run_key() -%}
coalesce(
    statement_id, event_id,
    concat_ws('|', entity_id, entity_run_id, cast(event_time as string), target_table_full_name, target_path)
  )
{%- endmacro -%}

{%- macro lineage_columns() -%}
cast(workspace_id as string) as workspace_id, entity_type, entity_id, entity_run_id, event_id, statement_id, event_time,
  source_table_full_name, source_path, source_type, target_table_full_name, target_path, target_type, direct_access
{%- endmacro -%}

{%- macro millis(time) -%}
{{ "epoch_ms" if dialect == "duckdb" else "unix_millis" }}({{ time }})
{%- endmacro -%}

{#- Without credentials, a signature or a last slash. A comma would split it in a list of objects. -#}
{%- macro plain_path(path) -%}
nullif(replace(regexp_replace(regexp_replace({{ path }}, '://[^/@]*:[^@]*@', '://'), '/*([?].*)?$', ''), ',', '%2C'), '')
{%- endmacro -%}

{#- A home folder names a user. A digest hides the name, and still keeps two users' files apart. -#}
{%- macro without_user(path) -%}
{%- set home = "'(?i)/(?:users?|home)/[^/]*@[^/]*|^(?:file:|dbfs:)?/+(?:workspace/)?(?:users|home)/[^/]+'" -%}
{%- set user = "regexp_extract(regexp_extract(%s, %s, 0), '/[^/]*$', 0)" % (path, home) -%}
case when {{ path }} rlike {{ home }} then replace({{ path }}, {{ user }}, concat('/~', substring(md5({{ user }}), 1, 6))) else {{ path }} end
{%- endmacro -%}
