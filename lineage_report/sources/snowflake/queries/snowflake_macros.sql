{#- A view of ACCOUNT_USAGE. `views` has the columns of each one that can be read, or null for "all". -#}
{%- macro usage(view) -%}
snowflake.account_usage.{{ view }}
{%- endmacro -%}

{#- A column that only some accounts have, or else `other`. -#}
{%- macro optional(view, column, other="null") -%}
{{ column if views[view] is none or column in views[view] else other }}
{%- endmacro -%}
