{# Stand-ins for the common macros of fivetran_utils. Each reads the same columns as the real one. #}

{% macro enabled_vars(vars) %}
    {% for name in vars if var(name, true) == false %}{{ return(false) }}{% endfor %}{{ return(true) }}
{% endmacro %}
{% macro enabled_vars_one_true(vars) %}
    {% for name in vars if var(name, false) == true %}{{ return(true) }}{% endfor %}{{ return(false) }}
{% endmacro %}

{# If the table's columns are not known, it is read for all that the package expects. The gap stays. #}
{% macro fill_staging_columns(source_columns, staging_columns) -%}
    {% set present = (source_columns if is_known(source_columns) else staging_columns) | map(attribute='name') | map('lower') | list -%}
    {% for column in staging_columns -%}
        {{ adapter.quote(column.name) if column.name | lower in present else 'null' }} as {{ adapter.quote(column.get('alias') or column.name) }}{{ ', ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
{% macro remove_prefix_from_columns(columns, prefix='', exclude=[]) -%}
    {% for column in columns if column.name not in exclude -%}
        {{ column.name }}{% if column.name.lower().startswith(prefix) %} as {{ column.name[prefix | length:] }}{% endif %}{{ ', ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}

{% macro add_pass_through_columns(base_columns, pass_through_var) %}
    {% for field in pass_through_var or [] %}{% do base_columns.append(field if field is mapping else {'name': field}) %}{% endfor %}
{% endmacro %}
{% macro passed_name(field) %}{{ return((field.get('alias') or field.name) if field is mapping else field) }}{% endmacro %}
{% macro fill_pass_through_columns(pass_through_variable) -%}
    {% for field in var(pass_through_variable, none) or [] -%}
        , {% if field is mapping and field.get('transform_sql') %}{{ field.transform_sql }} as {% endif %}{{ fivetran_utils.passed_name(field) }}
    {%- endfor %}
{%- endmacro %}
{% macro persist_pass_through_columns(pass_through_variable, identifier=none, transform='') -%}
    {% for field in var(pass_through_variable, none) or [] -%}
        {% set name = fivetran_utils.passed_name(field) %}, {{ transform }}({{ identifier ~ '.' if identifier }}{{ name }}) as {{ name }}
    {%- endfor %}
{%- endmacro %}
{% macro calculated_fields(variable) -%}
    {% for field in var(variable, none) or [] %}, {{ field.transform_sql }} as {{ field.name }}{% endfor %}
{%- endmacro %}

{% macro union_connections(connection_dictionary, single_source_name, single_table_name, default_identifier=none) -%}
    {% set relations = [] -%}
    {% for connection in var(connection_dictionary, []) -%}
        {% do relations.append(source(connection.name, single_table_name) if var('has_defined_sources', false) else api.Relation.create(
            connection.get('database') or target.database,
            connection.get('schema') or single_source_name,
            var(single_source_name ~ '_' ~ single_table_name ~ '_identifier', default_identifier or single_table_name))) -%}
    {% endfor -%}
    {% if relations %}{{ dbt_utils.union_relations(relations) }}{% else %}select * from {{ source(single_source_name, single_table_name) }}{% endif %}
{%- endmacro %}
{% macro union_data(table_identifier, database_variable, schema_variable, default_database, default_schema, default_variable, union_schema_variable='union_schemas', union_database_variable='union_databases') -%}
    {% set relations = [] -%}
    {% for schema in var(union_schema_variable, none) or [] -%}
        {% do relations.append(api.Relation.create(var(database_variable, default_database), schema, table_identifier)) -%}
    {% else -%}
        {% for database in var(union_database_variable, none) or [] -%}
            {% do relations.append(api.Relation.create(database, var(schema_variable, default_schema), table_identifier)) -%}
        {% endfor -%}
    {% endfor -%}
    {% if relations %}{{ dbt_utils.union_relations(relations) }}
    {%- else %}select * from {{ var(default_variable, none) or source(default_schema, table_identifier) }}{% endif %}
{%- endmacro %}

{% macro source_relation(union_schema_variable='union_schemas', union_database_variable='union_databases') -%}
    , {{ '_dbt_source_relation' if var(union_schema_variable, none) or var(union_database_variable, none) else "''" }} as source_relation
{%- endmacro %}
{% macro connection_count(package_name, has_prefix) %}
    {% set prefix = package_name ~ '_' if has_prefix else '' %}
    {{ return((var(package_name ~ '_sources', []) or var(prefix ~ 'union_schemas', []) or var(prefix ~ 'union_databases', [])) | length) }}
{% endmacro %}
{% macro apply_source_relation(package_name, use_package_prefix=true) -%}
    , {{ '_dbt_source_relation' if fivetran_utils.connection_count(package_name, use_package_prefix) else "''" }} as source_relation
{%- endmacro %}
{% macro partition_by_source_relation(package_name, has_other_partitions='yes', alias=none, package_prefix_union_variable=true) -%}
    {% if fivetran_utils.connection_count(package_name, package_prefix_union_variable) > 1 -%}
        {{ ',' if has_other_partitions == 'yes' else 'partition by' }} {{ alias ~ '.' if alias }}source_relation
    {%- endif %}
{%- endmacro %}

{% macro array_agg(field_to_agg) %}array_agg({{ field_to_agg }}){% endmacro %}
{% macro string_agg(field_to_agg, delimiter) %}string_agg({{ field_to_agg }}, {{ delimiter }}){% endmacro %}
{% macro max_bool(boolean_field) %}max({{ boolean_field }}){% endmacro %}
{% macro ceiling(num) %}ceiling({{ num }}){% endmacro %}
{% macro timestamp_add(datepart, interval, from_timestamp) %}{{ dbt.dateadd(datepart, interval, from_timestamp) }}{% endmacro %}
{% macro timestamp_diff(first_date, second_date, datepart) %}{{ dbt.datediff(first_date, second_date, datepart) }}{% endmacro %}
