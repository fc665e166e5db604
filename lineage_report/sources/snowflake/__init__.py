"""Snowflake: the job history and the catalog in SNOWFLAKE.ACCOUNT_USAGE, live or from files."""
