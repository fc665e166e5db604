{%- from "macros.sql" import within -%}
{%- from "snowflake_macros.sql" import usage -%}
select
  query_id as job_id, to_json(direct_objects_accessed) as direct_objects,
  to_json(base_objects_accessed) as base_objects, to_json(objects_modified) as modified_objects
from {{ usage("access_history") }}
where {{ within("query_start_time", with_sessions(span)) }}
