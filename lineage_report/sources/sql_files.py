"""Files of SQL, such as `.sql`, `.ddl` and `.pkb`."""

import re
from itertools import filterfalse
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.options import Options
from lineage_report.path_labels import files_label, public_path
from lineage_report.sources.file_settings import settings_of
from lineage_report.sources.kinds import SQL_SUFFIXES, SQLMESH_HEADER, has_suffix
from lineage_report.sources.liquibase import read_changelogs
from lineage_report.sources.migrations import find_migrations, is_undo, without_undo
from lineage_report.sources.model_facts import FileGap, add_file_gaps
from lineage_report.sources.preview import ascii_start
from lineage_report.sources.skipped import read_each
from lineage_report.store import PendingScript, Source, Store

# A longer file is taken for a dump, and its rows of data are removed before parsing.
_DUMP_CHARACTERS = 500_000
MAX_CODE_CHARACTERS = 50_000_000
_SAMPLE_BYTES = 65_536
_TEMPLATE_MARKS = ("{{", "{%", "${", "$[")
_STATEMENT = re.compile(
    rb"(?im)^\W{0,8}[ \t]*(?:(?:create|replace|alter)\s+(?:[\w=@`]+\s+){0,5}?"
    rb"(?:table|view|proc|procedure|function|trigger|package|type|synonym|macro)\s"
    rb"|insert\s+(?:into|overwrite)\s|merge\s+into\s|update\s+\S+\s+set\s|package\s+body\s)"
)


def claims(path: Path) -> bool:
    """Return whether to read this file as SQL.

    A file with an ending that other programs use too, such as `.tab`, must have a statement near its start.
    """
    return has_suffix(path, SQL_SUFFIXES) or bool(_STATEMENT.search(ascii_start(path, _SAMPLE_BYTES)))


def read(store: Store, paths: list[Path], options: Options) -> None:
    label = files_label(paths)
    source = store.add(Source("SQL files", label, scope=f"the SQL in {label}"))
    texts = read_each(store, filterfalse(is_undo, paths), lambda path: _read_sql(path, options.encoding))
    changelogs = read_changelogs(texts, [*store.files, *store.skipped.other], options)
    texts = {path: text for path, text in texts.items() if path not in changelogs.rollbacks}
    migrations = find_migrations(texts, changelogs.series)
    store.files += changelogs.files
    store.skipped.mark_read(*changelogs.files)
    add_file_gaps(store, source, [FileGap(public_path(path), 1, reason) for path, reason in changelogs.gaps])
    templates: dict[Path, PendingScript] = {}
    models: dict[Path, PendingScript] = {}
    for path, text in texts.items():
        settings = settings_of(path, options)
        script = PendingScript(
            source,
            without_undo(text),
            public_path(path),
            dialect=settings.dialect,
            database=settings.database,
            schema=settings.schema,
            target=settings.table,
            migration=migrations.get(path),
        )
        if SQLMESH_HEADER.match(text):
            models[path] = script
        elif any(mark in text for mark in _TEMPLATE_MARKS):
            templates[path] = script
        else:
            store.scripts.append(script)
    if templates:
        from lineage_report.sources.sql_templates import add_templates

        add_templates(store, templates, options)
    if models:
        from lineage_report.sources.sqlmesh import add_sqlmesh

        add_sqlmesh(store, models, options)
    if templates or models:
        order = {public_path(path): at for at, path in enumerate(texts)}
        own = [script for script in store.scripts if script.source == source]
        others = [script for script in store.scripts if script.source != source]
        store.scripts[:] = others + sorted(own, key=lambda script: order[script.location])


def _read_sql(path: Path, encoding: str | None) -> str:
    text = read_text(path, encoding)
    if len(text) > _DUMP_CHARACTERS:
        from lineage_report.formats.sql_dumps import without_data_rows

        text = without_data_rows(text)
    if len(text) > MAX_CODE_CHARACTERS:
        raise LineageError(
            f"{path} holds over {MAX_CODE_CHARACTERS // 10**6} million characters of SQL, which is the limit "
            "for one file. Split it, or leave its data out."
        )
    return text
