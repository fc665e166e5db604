{#- The finished jobs, with what each is billed. A script's row only repeats the totals of its statements.
    Loads, copies and extracts use a free pool of slots, which is no reservation. On demand, a failed query is free
    unless it was cancelled, and training one of BigQuery's own models costs 50 times as much for each byte. -#}
{%- from "macros.sql" import matches -%}
select
  *,
  total_slot_ms / 3600000 as slot_hours,
  case
    when is_reserved = 1 then null
    when job_type in ('LOAD', 'COPY', 'EXTRACT') or cache_hit or error_reason <> 'stopped' then 0
    when statement_type = 'CREATE_MODEL' and {{ matches(
      "query_text", "(?i)model_type\\s*=\\s*.(linear_reg|logistic_reg|kmeans|pca|arima|contribution_analysis)"
    ) }} then total_bytes_billed / {{ 2 ** 40 }} * 50
    else total_bytes_billed / {{ 2 ** 40 }}
  end as tib_billed
from (
  select *, case when reservation not in ('', 'default-pipeline', 'unreserved') then 1 else 0 end as is_reserved
  from job_rows
  where coalesce(state, 'DONE') = 'DONE' and coalesce(statement_type, '') <> 'SCRIPT'
) as finished
