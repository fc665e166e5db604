"""Renders the SQL files that hold Jinja or `${x}` variables."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from lineage_report.options import Options
from lineage_report.path_labels import public_path
from lineage_report.reuse import kept_results
from lineage_report.sources.file_settings import settings_of
from lineage_report.sources.model_facts import add_file_gap
from lineage_report.sources.repository_files import repository_of, text_inside
from lineage_report.store import PendingScript, Store
from lineage_report.templating import Rendered, TemplateFailure
from lineage_report.templating.airflow import render_sql
from lineage_report.templating.variables import fill_variables


def add_templates(store: Store, templates: dict[Path, PendingScript], options: Options) -> None:
    scripts: dict[Path, list[PendingScript]] = {}
    included: set[Path] = set()
    for path, script in templates.items():
        loader = _Loader(path, options)
        try:
            results = _rendered(script.text, path, loader, options)
        except TemplateFailure as failure:
            add_file_gap(store, script.source, script.location, failure.line, failure.reason, script.text)
            continue
        scripts[path] = [replace(script, text=one.text, lines=one.lines, gaps=one.gaps) for one in results]
        if path.resolve() not in included:
            included |= loader.loaded - {path.resolve()}
    store.scripts += [one for found in scripts.values() for one in found]
    if included:
        # A file that another one includes is read there, with its values. Alone it is often no statement.
        parts = {public_path(path) for path in store.files if path.resolve() in included}
        store.scripts[:] = [one for one in store.scripts if one.location not in parts or one.target]


def _rendered(text: str, path: Path, loader: "_Loader", options: Options) -> list[Rendered]:
    variables = settings_of(path, options).vars
    kept: dict[tuple[str, str], tuple[list[Rendered], dict[str, str | None]]] | None = kept_results(
        "SQL templates"
    )
    if kept is None:
        return _render(text, variables, loader)
    key = text, repr(variables)
    if earlier := kept.get(key):
        results, included = earlier
        if all(loader(name) == content for name, content in included.items()):
            return results
        loader.loaded.clear()
    results = _render(text, variables, loader)
    kept[key] = results, loader.texts
    return results


def _render(text: str, variables: Mapping[str, object], loader: "_Loader") -> list[Rendered]:
    try:
        return render_sql(text, variables, loader=loader)
    except TemplateFailure:
        if "{%" in text:
            raise
    # With no block tags, the other statements do not depend on the bad tag. The SQL engine reports that one.
    return [fill_variables(Rendered(text), variables)]


class _Loader:
    """Looks for an included file beside the template, then in each folder above it in the repository."""

    def __init__(self, path: Path, options: Options) -> None:
        self._path, self._options = path, options
        self.loaded: set[Path] = set()
        # What each name that was asked for gave.
        self.texts: dict[str, str | None] = {}

    def __call__(self, name: str) -> str | None:
        text = self.texts[name] = self._find(name)
        return text

    def _find(self, name: str) -> str | None:
        root = repository_of(self._path, self._options)
        for folder in self._path.resolve().parents:
            for file in (folder / name, folder / "templates" / name) if folder.is_relative_to(root) else ():
                if (text := text_inside(file, root, self._options)) is not None:
                    self.loaded.add(file.resolve())
                    return text
        return None
