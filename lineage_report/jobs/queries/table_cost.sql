{#- Totals for each table and slot of time, so that the results for slices of a window simply add up.
    The rows with no table hold the unattributed cost, and the tallies of all jobs. -#}
select
  table_name,
  slot,
  sum(cost * is_dml) as dml_cost,
  sum(jobs * is_dml) as dml_job_cnt,
  sum(cost * is_query) as query_cost,
  sum(jobs * is_query) as query_job_cnt,
  sum(cost * is_dml / ways) as dml_share,
  sum(cost * is_query / ways) as query_share,
  sum(jobs * is_dml * (1 - is_compaction)) as write_cnt,
  sum(jobs * is_read) as read_cnt,
  sum(jobs * is_dml * is_failed) as failed_cnt,
  max(case when is_dml = 1 and is_compaction + is_failed + is_unfinished = 0 then last_start end) as last_write,
  max(case when is_read = 1 then last_start end) as last_read,
  sum(unpriced * is_dml) as dml_unpriced_cnt,
  sum(unpriced * is_query) as query_unpriced_cnt,
  sum(jobs * is_tally) as all_jobs,
  sum(jobs * is_tally * is_failed) as failed_jobs,
  sum(jobs * is_tally * is_compaction * (1 - is_failed)) as compaction_jobs,
  sum(unpriced * is_tally) as unpriced_jobs,
  min(case when is_dml = 1 then first_start end) as first_dml,
  min(case when is_query = 1 then first_start end) as first_query,
  min(case when is_tally = 1 then first_start end) as first_job,
  max(case when is_tally = 1 then last_start end) as last_job,
  min(case when is_dml = 1 and is_compaction + is_failed + is_unfinished = 0 then first_start end) as first_write,
  max(case when is_dml = 1 and is_compaction = 0 and is_failed = 1 then last_start end) as last_failure
from job_groups
join charges using (list_key)
group by table_name, slot
