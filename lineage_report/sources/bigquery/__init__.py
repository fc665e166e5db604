"""BigQuery: the jobs and the catalog in a region's INFORMATION_SCHEMA, live or from files."""
