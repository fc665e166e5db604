{#- The table that each listed name stands for. Scratch names have no row. -#}
{%- set name = namespace(sql="concat(prefix, qualified)") -%}
{%- for rule in naming.rewrite -%}
  {%- set name.sql = "regexp_replace(%s, %s, %s)" % (name.sql, ("(?i)" ~ rule.pattern) | text, rule.replacement | replacement) -%}
{%- endfor -%}
select listed, prefix, {{ name.sql }} as table_name
from (
  select
    listed, prefix,
    {%- if naming.database or naming.schema %}
    case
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
      listed,
      case
        when listed rlike '^KAFKA[.]|(?i)._[$]kafka[$]_' then 'KAFKA.'
        when listed rlike '^VOLUME[.]|._[tT]_[a-zA-Z0-9]{32}$' then 'VOLUME.'
        else ''
      end as prefix,
      regexp_replace(listed, '^(KAFKA|VOLUME)[.]|(?i)_[$]kafka[$]_.*$|_t_[a-z0-9]{32}$', '') as base
    from (select distinct listed from listed_objects) as distinct_names
    where listed <> '' and not (listed rlike '(?i)__delta__|__incr__|__directory__external__')
  ) as recognized
) as completed
where {{ name.sql }} <> ''
{%- for pattern in naming.drop %}
  and not (concat(prefix, qualified) rlike {{ ("(?i)" ~ pattern) | text }})
{%- endfor %}
