"""A small warehouse with tags, read through the real pipeline."""

from pathlib import Path
from unittest.mock import patch

from lineage_report import load
from lineage_report.collect import collect
from lineage_report.store import Facts
from lineage_report.store.rows import TagRow

SQL = """CREATE TABLE raw.people (id INT, email TEXT COMMENT 'Where receipts go', city TEXT);
INSERT INTO core.people SELECT id, email FROM raw.people;
"""


def load_tagged(tags, **options):
    """Adds (table, column, name, value) tags to the facts, as a catalog's reader does."""

    def collect_with_tags(store, options):
        collect(store, options)
        store.add_facts(Facts(tags=[TagRow(0, *tag) for tag in tags]))

    Path("people.sql").write_text(SQL)
    with patch("lineage_report.lineage.collect", collect_with_tags):
        return load("people.sql", dialect="snowflake", **options)
