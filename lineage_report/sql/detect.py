"""Detects the dialect of SQL, by parsing a sample of it in each likely dialect."""

import re
from collections.abc import Iterable, Iterator, Sequence

from lineage_report.reuse import reused
from lineage_report.sql.coverage import skipped_statements
from lineage_report.sql.dialect_markers import likely_dialects
from lineage_report.sql.dialects import GENERIC
from lineage_report.sql.script import notebooks, read_script
from lineage_report.sql.script.mentions import Mentions
from lineage_report.sql.steps import Sql, Step, Unreadable

_MOVES_DATA = re.compile(r"\bselect\s.{1,2000}?\bfrom\b", re.I | re.S)
_MAX_TEXTS = 40
_MARKER_CHARACTERS = 80_000
_TRIAL_CHARACTERS = 24_000
_MAX_CANDIDATES = 4
_FALLBACKS = (GENERIC, "postgres", "spark", "tsql", "snowflake", "mysql", "bigquery", "oracle", "duckdb")


def detect_dialect(texts: Iterable[str]) -> str:
    """Returns the dialect that leaves the fewest statements of a sample unread.

    In a tie, the dialect with more of its typical words in the sample wins. SQL with no such words is
    `generic`. The order of the texts does not matter.
    """
    ordered = sorted((text for text in texts if text and not text.isspace()), key=lambda t: (len(t), t))
    if not ordered:
        return GENERIC
    if all(map(notebooks.is_notebook, ordered)):
        return notebooks.DIALECT
    count = min(len(ordered), _MAX_TEXTS)
    sample = [ordered[index * len(ordered) // count] for index in range(count)]
    candidates = likely_dialects([*excerpts(sample, _MARKER_CHARACTERS // count)])[:_MAX_CANDIDATES]
    trials = sample[:: 1 + count // 12]
    limit = _TRIAL_CHARACTERS // len(trials)

    best, fewest, tried = GENERIC, _TRIAL_CHARACTERS, 0
    for dialect in dict.fromkeys((*candidates, *_FALLBACKS)):
        # Skip the fallback dialects if a likely one parses at least half of the sample. A fallback would
        # parse more only by chance.
        if dialect not in candidates and candidates and fewest <= tried // 2:
            break
        outcomes = [outcome for text in trials for outcome in _outcomes(text, limit, dialect)]
        unread = outcomes.count(False)
        if unread < fewest:
            best, fewest, tried = dialect, unread, len(outcomes)
        if not unread:
            break
    return best


def likeliest_dialect(text: str) -> str | None:
    """Returns the dialect that `detect_dialect` gives a text if that dialect can parse all of it.

    Returns None for a notebook, and for a long text, of which detection parses only a part.
    """
    if len(text) > _TRIAL_CHARACTERS or notebooks.is_notebook(text):
        return None
    return next(iter(likely_dialects([text])), GENERIC)


def best_dialect(text: str, dialects: Sequence[str]) -> str:
    """Returns the first of the dialects that leaves the fewest statements of the text unread."""
    return min(dialects, key=lambda dialect: unread_count([text], _TRIAL_CHARACTERS, dialect))


def unread_count(texts: Iterable[str], limit: int, dialect: str) -> int:
    return sum(_outcomes(text, limit, dialect).count(False) for text in texts)


def excerpts(texts: list[str], size: int) -> Iterator[str]:
    """Yields the start of each text, and also the middle of a long one, whose start may be all comments."""
    for text in texts:
        if len(text) <= size:
            yield text
        else:
            yield text[: size // 2]
            middle = text.find(";\n", len(text) // 2)
            yield text[middle : middle + size // 2] if middle > 0 else ""


@reused
def _outcomes(text: str, limit: int, dialect: str) -> list[bool]:
    """Returns, for each statement in the first `limit` characters, whether the dialect could read it.

    A statement that the parser skipped without an error counts as unread.
    """
    mentions = Mentions()
    steps = read_script(text[:limit], dialect, mentions)
    skipped = skipped_statements(text, steps, mentions)
    if len(text) > limit:
        steps = steps[:-1]
        skipped = [step for step in skipped if steps and step.start < steps[-1].end]
    return [not _is_unread(step, text) for step in steps] + [False] * len(skipped)


def _is_unread(step: Step, text: str) -> bool:
    if isinstance(step, Sql) and step.tree.key == "command" and step.tree.name.upper() != "EXPLAIN":
        return bool(_MOVES_DATA.search(text, step.start, step.end))
    return isinstance(step, Unreadable)
