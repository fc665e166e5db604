"""Groups of the figures that sources measure for each table. store/schema.sql says what each means."""

COST_FIGURES = ("dml_cost", "dml_job_cnt", "query_cost", "query_job_cnt", "dml_share", "query_share")
# Reports, exports and DataFrames name the two costs after ClickZetta's unit, whatever their unit is.
EXPORTED_NAMES = {"dml_cost": "dml_cru", "query_cost": "query_cru"}
ACTIVITY_FIGURES = ("write_cnt", "read_cnt", "failed_cnt")
MEASURES = (*COST_FIGURES, *ACTIVITY_FIGURES)
LAST_TIMES = ("last_write", "last_read")
# How many of the production jobs, and of the queries, have an empty cost.
UNPRICED_COUNTS = ("dml_unpriced_cnt", "query_unpriced_cnt")
# A sum of costs is unknown when more than one in this many of its jobs has no cost.
JOBS_PER_UNPRICED = 20


def exported_name(measure: str) -> str:
    return EXPORTED_NAMES.get(measure, measure)


def own_cost(dml_share: float | None, query_share: float | None, counts_queries: bool) -> float | None:
    """Return a table's own cost, or None if it is unknown.

    This is its share of the cost of the jobs that write it and, if `counts_queries`, of the queries that read
    it.
    """
    query = query_share if counts_queries else 0
    return None if dml_share is None or query is None else dml_share + query
