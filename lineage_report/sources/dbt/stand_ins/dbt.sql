{# Stand-ins for dbt's own macros. Each reads the same columns as the real one, in SQL that any dialect parses. #}

{% macro generate_database_name(custom_database_name=none, node=none) %}{{ custom_database_name or target.database }}{% endmacro %}
{% macro generate_schema_name(custom_schema_name=none, node=none) -%}
    {{ target.schema }}{% if custom_schema_name is not none %}_{{ custom_schema_name | trim }}{% endif %}
{%- endmacro %}
{% macro generate_schema_name_for_env(custom_schema_name, node) -%}
    {{ custom_schema_name | trim if target.name == 'prod' and custom_schema_name is not none else target.schema }}
{%- endmacro %}
{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
    {% if custom_alias_name %}{{ custom_alias_name | trim }}
    {%- elif node.version %}{{ node.name }}_v{{ node.version | replace('.', '_') }}
    {%- else %}{{ node.name }}{% endif %}
{%- endmacro %}
{% macro default__generate_database_name(custom_database_name=none, node=none) %}{{ dbt.generate_database_name(custom_database_name, node) }}{% endmacro %}
{% macro default__generate_schema_name(custom_schema_name=none, node=none) %}{{ dbt.generate_schema_name(custom_schema_name, node) }}{% endmacro %}
{% macro default__generate_alias_name(custom_alias_name=none, node=none) %}{{ dbt.generate_alias_name(custom_alias_name, node) }}{% endmacro %}

{% macro should_full_refresh() %}{{ return(not is_incremental()) }}{% endmacro %}
{% macro load_relation(relation) %}{{ return(relation) }}{% endmacro %}
{% macro load_cached_relation(relation) %}{{ return(relation) }}{% endmacro %}
{% macro get_columns_in_relation(relation) %}{{ return(adapter.get_columns_in_relation(relation)) }}{% endmacro %}
{% macro set_sql_header(config) %}{% do caller() %}{% endmacro %}

{% macro type_string() %}{{ 'string' if sql_dialect in ('bigquery', 'spark', 'databricks') else 'text' }}{% endmacro %}
{% macro type_timestamp() %}timestamp{% endmacro %}
{% macro type_float() %}float{% endmacro %}
{% macro type_numeric() %}numeric(28, 6){% endmacro %}
{% macro type_bigint() %}bigint{% endmacro %}
{% macro type_int() %}integer{% endmacro %}
{% macro type_boolean() %}boolean{% endmacro %}
{% macro cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}
{% macro safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}
{% macro cast_bool_to_text(field) %}cast({{ field }} as {{ dbt.type_string() }}){% endmacro %}

{% macro concat(fields) %}concat({{ fields | join(', ') }}){% endmacro %}
{% macro hash(field) %}md5(cast({{ field }} as {{ dbt.type_string() }})){% endmacro %}
{% macro length(expression) %}length({{ expression }}){% endmacro %}
{% macro position(substring_text, string_text) %}position({{ substring_text }} in {{ string_text }}){% endmacro %}
{% macro replace(field, old_chars, new_chars) %}replace({{ field }}, {{ old_chars }}, {{ new_chars }}){% endmacro %}
{% macro right(string_text, length_expression) %}right({{ string_text }}, {{ length_expression }}){% endmacro %}
{% macro split_part(string_text, delimiter_text, part_number) %}split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }}){% endmacro %}
{% macro string_literal(value) %}'{{ value }}'{% endmacro %}
{% macro escape_single_quotes(expression) %}{{ expression | replace("'", "\\'" if sql_dialect == 'bigquery' else "''") }}{% endmacro %}
{% macro equals(expr1, expr2) %}({{ expr1 }} is not distinct from {{ expr2 }}){% endmacro %}

{% macro any_value(expression) %}any_value({{ expression }}){% endmacro %}
{% macro bool_or(expression) %}bool_or({{ expression }}){% endmacro %}
{% macro listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
    listagg({{ measure }}, {{ delimiter_text }}){% if order_by_clause %} within group ({{ order_by_clause }}){% endif %}
{%- endmacro %}
{% macro array_construct(inputs=[], data_type=none) %}array_construct({{ inputs | join(', ') }}){% endmacro %}
{% macro array_append(array, new_element) %}array_append({{ array }}, {{ new_element }}){% endmacro %}
{% macro array_concat(array_1, array_2) %}array_concat({{ array_1 }}, {{ array_2 }}){% endmacro %}
{% macro except() %}except{{ ' distinct' if sql_dialect == 'bigquery' }}{% endmacro %}
{% macro intersect() %}intersect{{ ' distinct' if sql_dialect == 'bigquery' }}{% endmacro %}

{% macro current_timestamp() %}current_timestamp{% endmacro %}
{% macro current_timestamp_backcompat() %}current_timestamp{% endmacro %}
{% macro current_timestamp_in_utc_backcompat() %}current_timestamp{% endmacro %}
{% macro snapshot_get_time() %}current_timestamp{% endmacro %}
{% macro date(year, month, day) %}cast('{{ year }}-{{ month }}-{{ day }}' as date){% endmacro %}
{% macro date_trunc(datepart, date) -%}
    {% if sql_dialect == 'bigquery' %}timestamp_trunc({{ date }}, {{ datepart }})
    {%- else %}date_trunc('{{ datepart }}', {{ date }}){% endif %}
{%- endmacro %}
{% macro dateadd(datepart, interval, from_date_or_timestamp) -%}
    {% if sql_dialect in ('snowflake', 'redshift', 'tsql', 'fabric') %}dateadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }})
    {%- else %}({{ from_date_or_timestamp }} + ({{ interval }}) * interval '1 {{ datepart }}'){% endif %}
{%- endmacro %}
{% macro datediff(first_date, second_date, datepart) -%}
    {% if sql_dialect in ('snowflake', 'redshift', 'tsql', 'fabric') %}datediff({{ datepart }}, {{ first_date }}, {{ second_date }})
    {%- elif sql_dialect == 'bigquery' %}datetime_diff({{ second_date }}, {{ first_date }}, {{ datepart }})
    {%- elif sql_dialect in ('duckdb', 'trino', 'presto', 'athena') %}date_diff('{{ datepart }}', {{ first_date }}, {{ second_date }})
    {%- else %}extract({{ datepart }} from ({{ second_date }}) - ({{ first_date }})){% endif %}
{%- endmacro %}
{% macro last_day(date, datepart) -%}
    cast({{ dbt.dateadd('day', -1, dbt.dateadd(datepart, 1, dbt.date_trunc(datepart, date))) }} as date)
{%- endmacro %}
{% macro generate_series(upper_bound) %}select 1 as generated_number{% endmacro %}
{% macro date_spine(datepart, start_date, end_date) -%}
    select * from (select {{ dbt.dateadd(datepart, 'row_number() over (order by 1) - 1', start_date) }} as date_{{ datepart }}) as all_periods
    where date_{{ datepart }} <= {{ end_date }}
{%- endmacro %}
