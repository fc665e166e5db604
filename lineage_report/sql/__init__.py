"""Text in, table and column lineage out."""
