"""Renders the SQL files that hold Jinja or `${x}` variables."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from lineage_report.formats.text import read_text
from lineage_report.options import Options
from lineage_report.path_labels import public_path
from lineage_report.reuse import kept_results
from lineage_report.sources.file_settings import settings_of
from lineage_report.sources.model_facts import add_file_gap
from lineage_report.sources.repository_files import repository_of, text_inside
from lineage_report.store import PendingScript, Store
from lineage_report.templating import Rendered, TemplateFailure
from lineage_report.templating.airflow import is_jinja, render_sql
from lineage_report.templating.variables import fill_variables


def add_templates(store: Store, templates: dict[Path, PendingScript], options: Options) -> None:
    scripts: dict[Path, list[PendingScript]] = {}
    included: set[Path] = set()
    find = _finder(options)
    for path, script in templates.items():
        loader = _Loader(path, find)
        try:
            results = _rendered(script.text, path, loader, options)
        except TemplateFailure as failure:
            add_file_gap(store, script.source, script.location, failure.line, failure.reason, script.text)
            continue
        scripts[path] = rendered_scripts(script, results)
        if loader.loaded and path.resolve() not in included:
            included |= loader.loaded - {path.resolve()}
    store.scripts += [one for found in scripts.values() for one in found]
    if included:
        # A file that another one includes is read there, with its values. Alone it is often no statement.
        parts = {public_path(path) for path in store.files if path.resolve() in included}
        store.scripts[:] = [one for one in store.scripts if one.location not in parts or one.target]


def rendered_scripts(script: PendingScript, results: list[Rendered]) -> list[PendingScript]:
    return [replace(script, text=one.text, lines=one.lines, gaps=one.gaps) for one in results]


def render_with_task_params(
    store: Store, params_of: Mapping[Path, list[Mapping[str, object]]], options: Options
) -> None:
    """Read again each SQL file that Airflow tasks name, once with the `params` of each task."""
    files = {public_path(path): path for path, given in params_of.items() if any(given)}
    find, scripts = _finder(options), []
    renderings: dict[str, list[Rendered] | None] = {}
    for script in store.scripts:
        if not (path := files.get(script.location)):
            scripts.append(script)
        elif script.location not in renderings:
            results = renderings[script.location] = _with_each_params(path, params_of[path], find, options)
            scripts += rendered_scripts(script, results) if results else [script]
        elif not renderings[script.location]:
            scripts.append(script)
    store.scripts[:] = scripts


def _with_each_params(
    path: Path, all_params: list[Mapping[str, object]], find: "_Finder", options: Options
) -> list[Rendered] | None:
    """Return the file's different renderings, or None if it is no template."""
    text, variables = read_text(path, options.encoding), settings_of(path, options).vars
    if not is_jinja(text, variables):
        return None
    results: list[Rendered] = []
    for params in {repr(params): params for params in all_params}.values():
        try:
            results += render_sql(text, variables, params, _Loader(path, find))
        except TemplateFailure as failure:
            results.append(Rendered("", gaps=((failure.line, failure.reason),)))
    return list(dict.fromkeys(results))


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


_Finder = Callable[[Path, str], tuple[Path, str] | None]


def _finder(options: Options) -> _Finder:
    """Return a function that finds the file that a template in a folder includes, with its text.

    It looks in that folder, then in each folder above it in the repository.
    """

    @cache
    def find(start: Path, name: str) -> tuple[Path, str] | None:
        root, real = repository_of(start / "template", options), start.resolve()
        for folder in (real, *real.parents):
            for file in (folder / name, folder / "templates" / name) if folder.is_relative_to(root) else ():
                if (text := text_inside(file, root, options)) is not None:
                    return file.resolve(), text
        return None

    return find


class _Loader:
    """Gives one template the files that it includes, and records them."""

    def __init__(self, path: Path, find: _Finder) -> None:
        self._path, self._find = path, find
        self.loaded: set[Path] = set()
        # What each name that was asked for gave.
        self.texts: dict[str, str | None] = {}

    def __call__(self, name: str) -> str | None:
        self.texts[name] = None
        if found := self._find(self._path.parent, name):
            file, self.texts[name] = found
            self.loaded.add(file)
        return self.texts[name]
