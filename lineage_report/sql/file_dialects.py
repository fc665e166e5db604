"""Gives each file its own dialect, when the files of one analysis are written in several.

Files are sorted by their markers, which takes no parsing. Only a few files that point away from the main
dialect are parsed on trial. A file that then fails in its dialect gets a second chance in `Runner`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lineage_report.reuse import reused
from lineage_report.sql.detect import excerpts, unread_count
from lineage_report.sql.dialect_markers import dialect_scores, leading_dialects
from lineage_report.sql.result import Script

_MARKER_CHARACTERS = 3_000
# A score below this comes from markers that many dialects share.
_CLEAR_SCORE = 4
# One marker may be just a column's name, such as `rownum`. This score takes two, or one that is unmistakable.
_CERTAIN_SCORE = 8
_TRIAL_FILES = 5
_TRIAL_CHARACTERS = 8_000
_MAX_OTHER_DIALECTS = 3

Scores = dict[str, Counter[str]]


def with_file_dialects(scripts: Sequence[Script], main: str) -> list[Script]:
    """Set the dialect of each script that comes from a file and names none. `main` fits them best overall."""
    parts: dict[str, list[str]] = defaultdict(list)
    for script in scripts:
        if script.is_file and not script.dialect:
            parts[script.source].append(script.text)
    if sum(map(len, parts.values())) < 2:
        return list(scripts)
    texts = {path: "\n;\n".join(parts[path]) for path in sorted(parts)}
    scores = {path: _marker_scores(text) for path, text in texts.items()}
    used = _dialects_in_use(texts, scores, main)
    chosen = _choose(scores, used) if len(used) > 1 else dict.fromkeys(texts, main)
    result = []
    for script in scripts:
        if script.is_file and not script.dialect:
            dialect = chosen[script.source]
            others = _other_dialects(scores[script.source], dialect, used)
            if others or dialect != main:
                script = replace(script, dialect=dialect, other_dialects=others)
        result.append(script)
    return result


@reused
def _marker_scores(text: str) -> Counter[str]:
    # Any dialect's files may hold ${name}, which is otherwise a marker of Hive and Spark.
    return dialect_scores([part.replace("${", "{") for part in excerpts([text], _MARKER_CHARACTERS)])


def _marked_dialects(scores: Counter[str]) -> list[str]:
    return leading_dialects(scores) if max(scores.values(), default=0) >= _CLEAR_SCORE else []


def _dialects_in_use(texts: dict[str, str], scores: Scores, main: str) -> list[str]:
    """Return the main dialect, and each other one that is needed for files that fit none before it."""
    used = [main]
    left = {
        path: marked for path in texts if (marked := _marked_dialects(scores[path])) and main not in marked
    }
    while left:
        candidate = Counter(marked[0] for marked in left.values()).most_common(1)[0][0]
        group = [path for path, marked in left.items() if candidate in marked]
        group.sort(key=lambda path: -scores[path][candidate])
        sample = [texts[path] for path in group[:_TRIAL_FILES]]
        own, other = (unread_count(sample, _TRIAL_CHARACTERS, each) for each in (candidate, main))
        # The parser accepts much that a dialect does not have, so the markers must settle a tie.
        is_evident = scores[group[0]][candidate] >= _CERTAIN_SCORE or 10 * len(group) >= len(texts)
        if own < other or (own == other and is_evident):
            used.append(candidate)
        else:
            group = [path for path in group if left[path][0] == candidate]
        for path in group:
            del left[path]
    return used


def _choose(scores: Scores, used: list[str]) -> dict[str, str]:
    """Give each file the dialect that it fits or, if it fits several, the commonest in the nearest folder."""
    fitting = {
        path: [each for each in used if each in marked] or used
        for path, marked in zip(scores, map(_marked_dialects, scores.values()), strict=True)
    }
    votes: Scores = defaultdict(Counter)
    for path, dialects in fitting.items():
        if len(dialects) == 1:
            for folder in _folders(path):
                votes[folder][dialects[0]] += 1
    chosen = {}
    for path, dialects in fitting.items():
        for counts in (*map(votes.__getitem__, _folders(path)), scores[path]):
            most = max(counts[each] for each in dialects)
            dialects = [each for each in dialects if counts[each] == most]
        chosen[path] = dialects[0]
    return chosen


def _folders(path: str) -> Iterator[str]:
    """Yield the folders that hold a file, nearest first."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def _other_dialects(scores: Counter[str], chosen: str, used: list[str]) -> tuple[str, ...]:
    """Return the dialects to try if the chosen one fails: those that the file has some reason to be in."""
    in_use = [each for each in used if each != chosen and scores[each] >= scores[chosen]]
    marked = [each for each in leading_dialects(scores) if scores[each] > scores[chosen]]
    in_use.sort(key=lambda each: -scores[each])
    return tuple(dict.fromkeys([*in_use[: _MAX_OTHER_DIALECTS - 1], *marked]))[:_MAX_OTHER_DIALECTS]
