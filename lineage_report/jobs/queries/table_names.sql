{#- Adds the table that each listed name stands for, which is null for scratch.
    The tables in which dbt builds a model, such as orders__dbt_tmp, stand for that model.
    DuckDB names each distinct name once. In a warehouse, joining them back would scan the history again. -#}
{%- set name = namespace(sql="concat(prefix, qualified)") -%}
{%- for rule in naming.rewrite -%}
  {%- set name.sql = "regexp_replace(%s, %s, %s)" % (name.sql, ("(?i)" ~ rule.pattern) | text, rule.replacement | replacement) -%}
{%- endfor -%}
select
  *,
  regexp_extract(substring(table_name, length(prefix) + 1), '[^.]*[.]?[^.]*$', 0) as last_two_parts,
  listed rlike '__dql__|^system_meta_warehouse[.]information_schema[.]' as is_internal
from (
  select
    *,
    case
      when listed = '' or listed rlike '(?i)__delta__|__incr__|__directory__external__' then null
      {%- for pattern in naming.drop %}
      when concat(prefix, qualified) rlike {{ ("(?i)" ~ pattern) | text }} then null
      {%- endfor %}
      else nullif({{ name.sql }}, '')
    end as table_name
  from (
    select
      *,
      {%- if naming.database or naming.schema %}
      case
        when base rlike '^[a-z0-9]+:/|^/' then base
        {%- if naming.schema %}
        when not contains(base, '.')
          then concat({{ ([naming.database, naming.schema] | select | join(".") ~ ".") | lower | text }}, base)
        {%- endif %}
        {%- if naming.database %}
        when base rlike '^[^.]+[.][^.]+$' then concat({{ (naming.database ~ ".") | lower | text }}, base)
        {%- endif %}
        else base
      end
      {%- else %} base{% endif %} as qualified
    from (
      select
        *,
        case
          when prefix = '' then regexp_replace(listed, '(.){{ dbt_suffix }}$', {{ "\\1" | replacement }})
          else regexp_replace(listed, '^(KAFKA|VOLUME)[.]|(?i)_[$]kafka[$]_.*$|_t_[a-z0-9]{32}$', '')
        end as base
      from (
        select
          *,
          case
            when listed rlike '^KAFKA[.]|(?i)._[$]kafka[$]_' then 'KAFKA.'
            when listed rlike '^VOLUME[.]|._[tT]_[a-zA-Z0-9]{32}$' then 'VOLUME.'
            else ''
          end as prefix
        from {{ "(select distinct listed from listed_objects) as names" if dialect == "duckdb" else "listed_objects" }}
      ) as recognized
    ) as stripped
  ) as completed
) as named
