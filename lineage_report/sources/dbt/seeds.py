"""Reads the names of a seed's columns."""

import csv
from itertools import islice

from lineage_report.errors import LineageError
from lineage_report.formats.scan import is_blank
from lineage_report.formats.text import stream_text
from lineage_report.sources.dbt.resources import Resource

_SAMPLE_LINES = 20


def seed_header(seed: Resource, delimiter: object) -> list[str]:
    """Return a seed's columns. With no `delimiter` configured, the one that gives the most columns wins."""
    try:
        with stream_text(seed.path, seed.package.reader.encoding) as file:
            file.reconfigure(newline=None)
            lines = [line.removeprefix("\ufeff") for line in islice(file, _SAMPLE_LINES)]
        headers = (_header(lines, each) for each in ([str(delimiter)] if delimiter else ",;\t|"))
        return [name.strip() for name in max(headers, key=len)]
    except (LineageError, OSError, csv.Error, TypeError, ValueError):
        seed.package.reader.gaps.append((seed.path, 1, "The seed's header cannot be read"))
        return []


def _header(lines: list[str], delimiter: str) -> list[str]:
    rows = [row for row in csv.reader(lines, delimiter=delimiter) if not is_blank(row)]
    if not rows:
        return []
    # A title fills one cell. A plain name there may head a single column whose values hold the delimiter.
    header = next((row for row in rows if not is_blank(row[1:])), rows[0])
    may_have_title = delimiter == "," or not rows[0][0].strip().isidentifier()
    has_names = all(name.strip()[:1].isalpha() or name.startswith("_") for name in header)
    return header if may_have_title and has_names else rows[0]
