{{ other_rows("on demand", {"spent": "on_demand_tib"}) }} from bill
{{ other_rows("reserved", {"spent": "reserved_slot_hours"}) }} from bill
{{ other_rows("unfinished", {"runs": "count(*)"}) }}
from job_rows
where state <> 'DONE' and coalesce(statement_type, '') <> 'SCRIPT'
  and started >= {{ span.start | micros }} and started < {{ span.end | micros }}
{%- if tables_view %}
{{ other_rows("view", {
  "database_name": "table_catalog", "last_id": "concat(table_catalog, '.', table_schema, '.', table_name)", "sql_text": "ddl"
}) }}
from {{ tables_view }} where table_type like '%VIEW'
{%- endif %}
