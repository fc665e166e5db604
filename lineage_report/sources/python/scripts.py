"""Follows each file, and turns what it runs into scripts for the SQL engine."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lineage_report.options import Options
from lineage_report.path_labels import public_path
from lineage_report.sources.file_settings import FileSettings, settings_of
from lineage_report.sources.python.context import SqlFileUse
from lineage_report.sources.python.notebooks import read_code
from lineage_report.sources.python.program import Program
from lineage_report.sources.python.repository import Repository
from lineage_report.sql.embedded.branches import Finding
from lineage_report.sql.embedded.text import Text
from lineage_report.sql.garbage_collection import free_young_trees, with_infrequent_gc
from lineage_report.store import PendingScript
from lineage_report.templating.result import line_at


@dataclass
class FollowedFile:
    """What was found in a file. It holds none of the file's syntax trees, which take far more memory."""

    path: Path
    settings: FileSettings
    # The `lines` and `gaps` of its `Code`.
    lines: list[int]
    gaps: list[tuple[int, str]]
    findings: list[Finding]
    # The definitions in the modules that it imports.
    imported: list[Finding]


@with_infrequent_gc()
def follow_files(
    texts: dict[Path, str], files: list[Path], options: Options
) -> tuple[list[FollowedFile], dict[Path, list[Mapping[str, object]]]]:
    """Return the files that have lineage or gaps, and the `params` that tasks give to each SQL file."""
    repository = Repository(files, options.encoding)
    followed = []
    called_elsewhere: set[Hashable] = set()

    def follow(path: Path, text: str) -> FollowedFile:
        code, settings = read_code(path, text), settings_of(path, options)
        program = Program(path, code, repository, settings)
        program.run()
        called_elsewhere.update(program.called)
        return FollowedFile(path, settings, code.lines, code.gaps, program.findings, program.imported)

    for path, text in texts.items():
        repository.forget_trees()
        followed.append(follow(path, text))
        free_young_trees()
    # A helper that another file calls was followed there, where its arguments are known.
    params: dict[Path, list[Mapping[str, object]]] = defaultdict(list)
    for file in followed:
        findings, file.findings = file.findings, []
        for each in findings:
            if each.entry in called_elsewhere and not (each.sql and each.is_definition):
                continue
            if isinstance(each, SqlFileUse):
                params[each.path].append(each.params)
            else:
                file.findings.append(each)
    return [file for file in followed if file.findings or file.gaps], params


def scripts_of(source: int, file: FollowedFile) -> list[PendingScript]:
    location, settings = public_path(file.path), file.settings
    gaps = file.gaps + [(line_at(file.lines, one.line), one.reason) for one in file.findings if not one.sql]
    sessions: dict[tuple[str | None, Hashable], list[Text]] = defaultdict(list)
    for finding in [*file.imported, *file.findings]:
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
            location,
            dialect=dialect,
            database=settings.database,
            schema=settings.schema,
            lines=tuple(
                line_at(file.lines, line) for sql in statements for line in (*sql.lines, sql.lines[-1])
            ),
        )
        for (dialect, _), statements in sessions.items()
    ]
    if gaps:
        dialect = scripts[0].dialect if scripts else "generic"
        scripts.append(PendingScript(source, "", location, dialect=dialect, gaps=tuple(dict.fromkeys(gaps))))
    return scripts
