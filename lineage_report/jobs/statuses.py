"""Which values of a job's `status` mean that it failed or has not finished. Any other means success."""

# A job failed if its status contains one of these, as FAILED_WITH_ERROR and "Timed out" do. A status that
# begins with SUCC, such as SUCCESS_WITH_FAILURES, is an exception. See `failed` in queries/macros.sql.
FAILURE_WORDS = "FAIL|ERROR|INCIDENT|CANCEL|KILL|ABORT|TIMED?[ _-]?OUT"
WAITING = (
    *("QUEUED", "QUEUEING", "PENDING", "WAITING", "SUBMITTED", "SETUP"),
    *("RESUMING_CLUSTER", "RESUMING_WAREHOUSE"),
)
UNFINISHED = (
    *WAITING,
    *("PLANNING", "RUNNING", "STARTED", "EXECUTING", "IN_PROGRESS", "BLOCKED", "RETURNING", "CANCELLING"),
)
