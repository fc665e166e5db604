{#- What each view is built on, as a JSON object of the catalog's own columns. -#}
{%- from "snowflake_macros.sql" import usage -%}
{%- for view, names in catalog_columns.items() if view in views %}
{%- set fields = [] %}
{%- for name in names %}{% set _ = fields.append("'%s', %s" % (name, name)) %}{% endfor %}
{{ other_rows(view, {"objects": "to_json(object_construct(%s))" % fields | join(", ")}) }}
from {{ usage(view) }}{{ " where deleted is null" if view == "views" }}
{%- endfor %}
