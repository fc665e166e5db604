"""Chooses the dialect that reads some SQL best."""

from collections.abc import Iterable


def detect_dialect(texts: Iterable[str]) -> str:
    from lineage_report.sql.clues import likely_dialects

    return likely_dialects("\n".join(text[:8000] for text in texts)[:60000])[0]
