"""Gives each table the owner that CODEOWNERS names for the files that define or write it."""

import os
from functools import cache
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.formats.codeowners import CodeOwners
from lineage_report.formats.text import read_text
from lineage_report.options import Options, home_expanded
from lineage_report.path_labels import public_path
from lineage_report.sources.repository_files import repository_of
from lineage_report.store import Facts, Store
from lineage_report.store.rows import OwnerRow

# GitHub's order of search is the first three, and GitLab's the last three.
_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
# GitHub's own limit.
MAX_BYTES = 3_000_000
# Whoever keeps a log or an export in the repository does not own the tables that it mentions.
_RECORD_SUFFIXES = (".csv", ".tsv", ".log", ".gz", ".parquet", ".xlsx", ".jsonl")


def add_code_owners(store: Store, options: Options) -> None:
    @cache
    def rules_in(root: Path) -> CodeOwners | None:
        path = next(filter(Path.is_file, (root / place for place in _PLACES)), None)
        if path is None or not path.resolve().is_relative_to(root):
            return None
        if path.stat().st_size > MAX_BYTES:
            raise LineageError(f"{path} is over {MAX_BYTES // 10**6} MB. Merge its entries with wildcards.")
        store.files.append(path)
        store.skipped.mark_read(path)
        on_gitlab = path.parent.name == ".gitlab" or (
            path.parent.name != ".github" and (root / ".gitlab-ci.yml").exists()
        )
        return CodeOwners(read_text(path, options.encoding), on_gitlab=on_gitlab)

    given = [home_expanded(source).resolve() for source in options.sources if "://" not in source]
    given = sorted(filter(Path.is_dir, given))

    @cache
    def rules_for(folder: Path) -> tuple[str, CodeOwners] | None:
        """Return a folder's path from the root, and the rules of its checkout or source folder."""
        real = folder.resolve()
        for root in (repository_of(folder / "_", options), *filter(real.is_relative_to, given)):
            if rules := rules_in(root):
                return "".join(f"{part}/" for part in real.relative_to(root).parts), rules
        return None

    @cache
    def owner_of(file: Path) -> str | None:
        found = rules_for(file.parent)
        return found[1].owner_of(found[0] + file.name) if found else None

    code = [number for number, source in enumerate(store.sources) if not source.window]
    code = [number for number in code if store.sources[number].kind not in ("report", "dbt")]
    if not (code or store.table_files) or not any(map(rules_for, {file.parent for file in store.files})):
        return
    facts = Facts()
    for source, table, system, file, role in (*store.table_files, *_files_of_statements(store, code)):
        if owner := owner_of(file):
            is_person = "/" not in owner and not owner.startswith("@@")
            facts.owners.append(OwnerRow(source, table, owner, f"CODEOWNERS of {role}", is_person, system))
    store.add_facts(facts)


def _files_of_statements(store: Store, sources: list[int]) -> list[tuple[int, str, str | None, Path, str]]:
    read = {public_path(file): file for file in store.files}

    @cache
    def file_at(location: str) -> Path | None:
        # A notebook's location also names a cell. A file that another includes is not among those listed.
        for label in (location, location.rpartition(", ")[0]):
            file = read.get(label) or home_expanded(label)
            if os.path.isfile(file) and file.suffix.lower() not in _RECORD_SUFFIXES:  # noqa: PTH113
                return file
        return None

    rows = store.db.execute(f"""
        select source, table_name, system, location,
               bool_or(routine is null and regexp_matches(text, '(?i)^\\s*create\\s'))
        from statements join statement_tables using (statement)
        where written and location is not null and list_contains({sources}::integer[], source)
        group by all
    """).fetchall()
    return [
        (source, table, system, file, "its definition" if defines else "a writer")
        for source, table, system, location, defines in rows
        if (file := file_at(location))
    ]
