select job_id, sum(credits) as credits, coalesce(sum(acceleration), 0) as acceleration
from (
  select job_id, part, max(credits) as credits, max(acceleration) as acceleration from credit_rows group by job_id, part
) as unrepeated
group by job_id
