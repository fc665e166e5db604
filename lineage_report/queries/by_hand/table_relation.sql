select table_name, upstream, window_start, window_end, window_days
from table_relation
cross join report_window
order by table_name, upstream
