"""T-SQL lineage in the JSON form of SQLQueryLineage."""
