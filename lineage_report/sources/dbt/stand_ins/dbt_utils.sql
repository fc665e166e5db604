{# Stand-ins for the common macros of dbt_utils. Each reads the same columns as the real one.
   `known_columns` gives all of a table's columns, or none if they are not known. #}

{% macro get_filtered_columns_in_relation(from, except=[]) %}
    {% if not execute %}{{ return([]) }}{% endif %}
    {% set columns = known_columns(from) %}
    {% if not columns %}{{ return(adapter.get_columns_in_relation(from)) }}{% endif %}
    {% set left_out, kept = except | map('lower') | list, [] %}
    {% for name in columns if name | lower not in left_out %}{% do kept.append(name) %}{% endfor %}
    {{ return(kept) }}
{% endmacro %}

{% macro all_columns_but(names) -%}
    *{% if names %} except ({% for name in names %}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor %}){% endif %}
{%- endmacro %}

{% macro star(from, relation_alias=false, except=[], prefix='', suffix='', quote_identifiers=true) -%}
    {% if known_columns(from) -%}
        {% for name in dbt_utils.get_filtered_columns_in_relation(from, except) -%}
            {{ relation_alias ~ '.' if relation_alias }}{{ adapter.quote(name) }}
            {%- if prefix or suffix %} as {{ adapter.quote(prefix ~ name ~ suffix) }}{% endif %}{{ ', ' if not loop.last }}
        {%- endfor %}
    {%- elif prefix or suffix -%}
        {{ add_gap('dbt_utils.star renames columns that are not known') }}${dbt_utils.star}
    {%- elif relation_alias -%}
        {{ relation_alias }}.{{ dbt_utils.all_columns_but(except) }}
    {%- else -%}
        /*star*/{{ dbt_utils.all_columns_but(except) }}/*end star*/
    {%- endif %}
{%- endmacro %}

{% macro union_relations(relations, column_override=none, include=[], exclude=[], source_column_name='_dbt_source_relation', where=none) -%}
    {% set wanted, left_out = include | map('lower') | list, exclude | map('lower') | list -%}
    {% set columns, unknown = {}, [] -%}
    {% for relation in relations -%}
        {% if not known_columns(relation) %}{% do unknown.append(relation) %}{% endif -%}
        {% for name in known_columns(relation) or include if name | lower not in left_out and (not wanted or name | lower in wanted) -%}
            {% do columns.setdefault(name | lower, name) -%}
        {% endfor -%}
    {% endfor -%}
    {% set by_name = unknown and not wanted -%}
    {% for relation in relations -%}
        {% set own = (known_columns(relation) or include) | map('lower') | list -%}
        select {% if source_column_name %}'{{ loop.index }}' as {{ source_column_name }}, {% endif -%}
        {% if by_name %}{{ dbt_utils.all_columns_but(exclude) }}
        {%- else %}{% for key, name in columns.items() -%}
            {{ 'null as ' if key not in own }}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}
        {%- endfor %}{% endif %}
        from {{ relation }}{% if where %} where {{ where }}{% endif %}
        {% if not loop.last %}union all {{ 'by name ' if by_name }}{% endif -%}
    {% else -%}
        ${dbt_utils.union_relations}
    {%- endfor %}
{%- endmacro %}

{% macro unpivot(relation=none, cast_to='varchar', exclude=none, remove=none, field_name='field_name', value_name='value', quote_identifiers=false) -%}
    {% for name in dbt_utils.get_filtered_columns_in_relation(relation, (exclude or []) + (remove or [])) -%}
        select {% for kept in exclude or [] %}{{ kept }}, {% endfor -%}
        '{{ name }}' as {{ field_name }}, cast({{ adapter.quote(name) }} as {{ cast_to }}) as {{ value_name }}
        from {{ relation }}
        {{ 'union all ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}

{% macro pivot(column, values, alias=true, agg='sum', cmp='=', prefix='', suffix='', then_value=1, else_value=0, quote_identifiers=true, distinct=false) -%}
    {% for value in values -%}
        {{ agg }}({{ 'distinct ' if distinct }}case when {{ column }} {{ cmp }} '{{ dbt.escape_single_quotes(value) }}' then {{ then_value }} else {{ else_value }} end)
        {%- set name = prefix ~ value ~ suffix %}
        {%- if alias %} as {{ adapter.quote(name if quote_identifiers or '${' in name else dbt_utils.slugify(name)) }}{% endif %}{{ ', ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}

{% macro slugify(string) %}
    {% if '${' in string ~ '' %}{{ return(string) }}{% endif %}
    {% set kept = [] %}
    {% for letter in string | lower | replace(' ', '_') | replace('-', '_') if letter in 'abcdefghijklmnopqrstuvwxyz0123456789_' %}
        {% do kept.append(letter) %}
    {% endfor %}
    {{ return(('_' if kept and kept[0].isdigit() else '') ~ kept | join) }}
{% endmacro %}

{% macro deduplicate(relation, partition_by, order_by) -%}
    select * from {{ relation }} qualify row_number() over (partition by {{ partition_by }} order by {{ order_by }}) = 1
{%- endmacro %}

{% macro generate_surrogate_key(field_list) -%}
    md5({% for field in field_list %}coalesce(cast({{ field }} as {{ dbt.type_string() }}), ''){{ " || '-' || " if not loop.last }}{% endfor %})
{%- endmacro %}
{% macro surrogate_key(field_list) -%}
    {{ dbt_utils.generate_surrogate_key([field_list] + varargs | list if field_list is string else field_list) }}
{%- endmacro %}

{% macro group_by(n) %}group by {{ range(1, n + 1) | join(', ') }}{% endmacro %}
{% macro safe_add(field_list) -%}
    {% for field in ([field_list] + varargs | list if field_list is string else field_list) %}coalesce({{ field }}, 0){{ ' + ' if not loop.last }}{% endfor %}
{%- endmacro %}
{% macro safe_subtract(field_list) %}{% for field in field_list %}coalesce({{ field }}, 0){{ ' - ' if not loop.last }}{% endfor %}{% endmacro %}
{% macro safe_divide(numerator, denominator) %}({{ numerator }}) / nullif(({{ denominator }}), 0){% endmacro %}
{% macro width_bucket(expr, min_value, max_value, num_buckets) %}width_bucket({{ expr }}, {{ min_value }}, {{ max_value }}, {{ num_buckets }}){% endmacro %}
{% macro haversine_distance(lat1, lon1, lat2, lon2, unit='mi') -%}
    2 * 3961 * asin(sqrt(power(sin(radians(({{ lat2 }} - {{ lat1 }}) / 2)), 2)
    + cos(radians({{ lat1 }})) * cos(radians({{ lat2 }})) * power(sin(radians(({{ lon2 }} - {{ lon1 }}) / 2)), 2))){{ ' * 1.60934' if unit == 'km' }}
{%- endmacro %}
{% macro get_url_host(field) %}split_part(split_part({{ field }}, '//', 2), '/', 1){% endmacro %}
{% macro get_url_path(field) %}split_part(regexp_replace({{ field }}, '^.*?//[^/]*/', ''), '?', 1){% endmacro %}
{% macro get_url_parameter(field, url_parameter) %}split_part(split_part({{ field }}, '{{ url_parameter }}=', 2), '&', 1){% endmacro %}
{% macro current_timestamp_in_utc() %}current_timestamp{% endmacro %}
{% macro date_spine(datepart, start_date, end_date) %}{{ dbt.date_spine(datepart, start_date, end_date) }}{% endmacro %}

{% macro get_column_values(table, column) %}{{ return(run_query('') if execute else kwargs.get('default') or []) }}{% endmacro %}
{% macro get_single_value(query, default=none) %}{{ return(run_query(query)) }}{% endmacro %}
{% macro get_query_results_as_dict(query) %}{{ return(run_query(query)) }}{% endmacro %}
{% macro get_relations_by_pattern() %}{{ return(run_query('')) }}{% endmacro %}
{% macro get_relations_by_prefix() %}{{ return(run_query('')) }}{% endmacro %}
{% macro log_info(message) %}{% endmacro %}
{% macro _is_relation(obj, macro) %}{% endmacro %}
{% macro _is_ephemeral(obj, macro) %}{% endmacro %}
