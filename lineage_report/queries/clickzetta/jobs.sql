{#- The zone of the pt_date partitions is not documented, so only start_time bounds the scan. -#}
select
  start_time, status, job_type, cast(cru as double) as cru, input_objects, output_objects
  {%- if with_text %},
  job_text, concat('job ', job_id{% if with_users %}, ' by ', coalesce(job_creator, '?'){% endif %}) as job_label
  {%- endif %}
from {{ history }}
where start_time > {{ span.start | timestamp }} and start_time <= {{ span.end | timestamp }}
