"""Applies what a reader knows about a rendered script: its lines in the file, and its gaps."""

from collections.abc import Sequence

from lineage_report.sql.result import Gap, Statement
from lineage_report.store import PendingScript
from lineage_report.templating.result import line_at


def in_file_terms(statements: list[Statement], scripts: Sequence[PendingScript]) -> list[Statement]:
    """Give each statement its line in the file, and add the gaps that the readers found."""
    if not any(script.lines or script.gaps for script in scripts):
        return statements
    kept: list[Statement] = []
    seen: set[tuple[object, ...]] = set()
    for one in statements:
        script = scripts[one.script]
        if script.lines:
            one.line = file_line(script, one.line)
            one.gaps = [gap._replace(line=file_line(script, gap.line)) for gap in one.gaps]
            # The renderings of one template repeat the statements that are outside its conditions.
            key = script.location, one.line, one.text, frozenset(one.table_edges), len(one.column_edges)
            if key in seen and not script.job:
                continue
            seen.add(key)
            one.gaps = [gap for gap in one.gaps if (script.location, gap.line, gap.reason) not in seen]
            seen.update((script.location, gap.line, gap.reason) for gap in one.gaps)
            if not (one.reads or one.writes or one.gaps):
                continue
        kept.append(one)
    by_script: dict[int, list[Statement]] = {}
    for one in kept:
        by_script.setdefault(one.script, []).append(one)
    for index, script in enumerate(scripts):
        for line, reason in script.gaps:
            own = by_script.setdefault(index, [])
            if not own:
                own.append(Statement(index, line, script.text, script.dialect or "generic"))
                kept += own
            holder = max((one for one in own if one.line <= line), key=lambda one: one.line, default=own[0])
            holder.gaps.append(Gap(script.location, line, reason, holder.text))
    return kept


def file_line(script: PendingScript, line: int) -> int:
    return line_at(script.lines, line - script.first_line + 1)
