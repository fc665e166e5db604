"""Follows each file, and turns what it runs into scripts for the SQL engine."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from pathlib import Path

from lineage_report.options import Options
from lineage_report.path_labels import public_path
from lineage_report.sources.file_settings import settings_of
from lineage_report.sources.python.context import SqlFileUse
from lineage_report.sources.python.notebooks import read_code
from lineage_report.sources.python.program import Program
from lineage_report.sources.python.repository import Repository
from lineage_report.sql.embedded.text import Text
from lineage_report.sql.garbage_collection import with_infrequent_gc
from lineage_report.store import PendingScript


@with_infrequent_gc()
def follow_files(
    texts: dict[Path, str], files: list[Path], options: Options
) -> tuple[dict[Path, Program], dict[Path, list[Mapping[str, object]]]]:
    """Return the files that have lineage or gaps, and the `params` that tasks give to each SQL file."""
    repository = Repository(files, options.encoding)
    programs: dict[Path, Program] = {}
    called_elsewhere: set[Hashable] = set()
    for path, text in texts.items():
        repository.forget_trees()
        program = Program(path, read_code(path, text), repository, settings_of(path, options))
        program.run()
        called_elsewhere |= program.called
        if program.findings or program.code.gaps:
            programs[path] = program
    # A helper that another file calls was followed there, where its arguments are known.
    params: dict[Path, list[Mapping[str, object]]] = defaultdict(list)
    for program in programs.values():
        findings, program.findings = program.findings, []
        for each in findings:
            if each.entry in called_elsewhere and not (each.sql and each.is_definition):
                continue
            if isinstance(each, SqlFileUse):
                params[each.path].append(each.params)
            else:
                program.findings.append(each)
    return {path: each for path, each in programs.items() if each.findings or each.code.gaps}, params


def scripts_of(source: int, path: Path, program: Program) -> list[PendingScript]:
    numbers, settings = program.code.lines, program.settings

    def in_file(line: int) -> int:
        return numbers[min(max(line, 1), len(numbers)) - 1]

    gaps = [*program.code.gaps, *((in_file(one.line), one.reason) for one in program.findings if not one.sql)]
    sessions: dict[tuple[str | None, Hashable], list[Text]] = defaultdict(list)
    for finding in [*program.imported, *program.findings]:
        if finding.sql:
            statements = sessions[finding.dialect or settings.dialect, finding.session]
            # Both sides of a branch often run the same statement.
            if finding.sql not in statements[-1:]:
                statements.append(finding.sql)
    scripts = [
        PendingScript(
            source,
            # The semicolon has its own line, as a statement may end in a comment.
            "".join(f"{sql.value}\n;\n" for sql in statements),
            public_path(path),
            dialect=dialect,
            database=settings.database,
            schema=settings.schema,
            lines=tuple(in_file(line) for sql in statements for line in (*sql.lines, sql.lines[-1])),
        )
        for (dialect, _), statements in sessions.items()
    ]
    if gaps:
        dialect = scripts[0].dialect if scripts else "generic"
        scripts.append(
            PendingScript(source, "", public_path(path), dialect=dialect, gaps=tuple(dict.fromkeys(gaps)))
        )
    return scripts
