{#- Each distinct pair of object lists. A job that lists any output is a production job.
    Some export tools spell an empty list as null, \N or [], and some save a list as an array. -#}
{%- macro without_null(objects) -%}
{%- set quoted = "(\\\\x22[^\\\\x22]*\\\\x22|\\\\x27[^\\\\x27]*\\\\x27)" -%}
{#- An array loses its brackets and quotes. Brackets inside, as in [dbo].[t], show a name and not an array. -#}
case
    when lower(trim({{ objects }})) in ('null', '\\n') then ''
    when {{ objects }} rlike '^\\s*([{].*[}]|\\[({{ quoted }}|[^\\[\\]])*\\])\\s*$'
      then replace(regexp_replace(
        regexp_replace({{ objects }}, '^\\s*[\\[{]\\s*[\\x22\\x27]?|[\\x22\\x27]?\\s*[\\]}]\\s*$', ''),
        '[\\x22\\x27]?\\s*,\\s*[\\x22\\x27]?', ','), '\\"', '"')
    else {{ objects }}
  end
{%- endmacro -%}
select
  list_key,
  {{ without_null("min(inputs)") }} as inputs,
  {{ without_null("min(outputs)") }} as outputs,
  {{ without_null("min(outputs)") }} rlike '[^,\\s]' as production
from {{ lists | default("job_groups") }}
group by list_key
