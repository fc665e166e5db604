select min(start_time) as oldest, max(start_time) as newest
from {{ history }}
