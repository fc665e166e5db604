"""Finds the lineage of Python files and notebooks. They are read as syntax trees, and never run."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.options import Options
from lineage_report.path_labels import files_label, public_path
from lineage_report.sources.fixtures import TEST_FOLDERS
from lineage_report.store import PendingScript, Source, Store

if TYPE_CHECKING:
    from lineage_report.sources.python.scripts import FollowedFile

# A file with none of these words, in lower case, has no lineage, and is not parsed.
_WORDS = (
    *("sql", "hql", "spark", "execute", "airflow", "dlt", "bigquery", ".write", "duckdb", "cursor"),
    *("select ", "select\n", "insert ", "merge into", "create table", "databricks", ".query(", "hook"),
)
_TEST_NAME = re.compile(r"test_.*\.py|.*_tests?\.py|conftest\.py|tests\.py")
_DBT_MODEL = re.compile(r"^def\s+model\s*\(\s*dbt\b", re.MULTILINE)


def read(store: Store, paths: list[Path], options: Options) -> None:
    named = {Path(source).absolute() for source in options.sources}
    is_test_folder = cache(lambda folder: _is_test_folder(folder, named))
    tests = {
        path
        for path in paths
        if (full := path.absolute()) not in named
        and (_TEST_NAME.fullmatch(path.name) or is_test_folder(full.parent))
    }
    failures: dict[Path, str] = {}
    texts: dict[Path, str] = {}
    for path in paths:
        try:
            text = "" if path in tests else read_text(path, options.encoding)
        except (LineageError, OSError):
            failures[path] = "The file cannot be read as text"
            continue
        lower = text.lower()
        if any(word in lower for word in _WORDS) and not ("dbt" in text and _DBT_MODEL.search(text)):
            texts[path] = text
    followed: list[FollowedFile] = []
    if texts:
        from lineage_report.sources.python.scripts import follow_files, scripts_of
        from lineage_report.sources.sql_templates import render_with_task_params

        followed, params = follow_files(texts, [*paths, *store.files], options)
        store.last_readers.append(lambda: render_with_task_params(store, params, options))
    if found := [*(file.path for file in followed), *failures]:
        label = files_label(found)
        source = store.add(Source("Python files", label, scope=f"the SQL and DataFrames in {label}"))
        for file in followed:
            store.scripts += scripts_of(source, file)
        for path, reason in failures.items():
            store.scripts.append(PendingScript(source, "", public_path(path), gaps=((1, reason),)))
    store.skipped.python_tests += tests
    counted = {*found, *tests}
    store.skipped.python_without_sql += [path for path in paths if path not in counted]


def _is_test_folder(start: Path, named: set[Path]) -> bool:
    """Only the part of the path below what the user named counts, so naming a test reads it."""
    for folder in (start, *start.parents):
        if folder in named or folder == Path.cwd():
            break
        if folder.name in TEST_FOLDERS or folder.name in ("unit_tests", "integration_tests"):
            return True
    return False
