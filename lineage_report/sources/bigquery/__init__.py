"""`bigquery://`: the jobs and the catalog of one BigQuery project in one region."""
