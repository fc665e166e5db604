"""SQLMesh's SQL models, which start with `MODEL (...)`. The project's Python is never run."""

import csv
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lineage_report.errors import UsageError as UsageError
from lineage_report.options import Options
from lineage_report.sources.file_settings import settings_of
from lineage_report.sources.kinds import SQLMESH_HEADER
from lineage_report.sources.model_facts import Model, add_file_gap, add_models
from lineage_report.sources.producers import known_dialect
from lineage_report.sources.repository_files import nearest, scalars, settings_in, text_inside
from lineage_report.sources.sql_templates import rendered_scripts
from lineage_report.sources.sqlmesh.macros import Expander, arguments, items_of, unquoted
from lineage_report.sql.dialects import dialect_name as dialect_name
from lineage_report.sql.quote_patterns import COMMENT
from lineage_report.store import PendingScript, Store
from lineage_report.templating import Rendered, TemplateFailure, Unknown
from lineage_report.templating.variables import STRING, with_clause_gaps

_COMMENT = re.compile(rf"({STRING})|{COMMENT}", re.DOTALL)
_AUDIT = re.compile(r"(?im)^\s*AUDIT\s*\(")
_MARKER = re.compile(r"(?i)\b(?:JINJA_(?:QUERY|STATEMENT)_BEGIN|JINJA_END|ON_VIRTUAL_UPDATE_(?:BEGIN|END))\b")
_PROPERTY = re.compile(r"([\w]+|\"[^\"]+\"|`[^`]+`)\s*(?::?=)?\s*(.*)", re.DOTALL)
_PYTHON_DIALECT = re.compile(r"\bdialect\s*=\s*[\"'](\w+)")
_MAX_BLUEPRINTS = 1000


class _Config(NamedTuple):
    root: Path
    dialect: str | None
    variables: dict[str, object]


def add_sqlmesh(store: Store, files: dict[Path, PendingScript], options: Options) -> None:
    config_in = cache(lambda file: _config(file, options))
    models: list[Model] = []
    for path, script in files.items():
        file = nearest(path, ("config.yaml", "config.yml", "config.py"))
        config = config_in(file) if file else _Config(path.parent, None, {})
        try:
            for model, scripts in _read_file(path, script, config, options):
                models.append(model)
                store.scripts += scripts
        except TemplateFailure as failure:
            add_file_gap(store, script.source, script.location, failure.line, failure.reason, script.text)
    add_models(store, next(iter(files.values())).source, models, options)


def _config(file: Path, options: Options) -> _Config:
    if file.suffix == ".py":
        found = _PYTHON_DIALECT.search(text_inside(file, file.parent, options) or "")
        return _Config(file.parent, found[1] if found else None, {})
    settings = settings_in(file, options) or {}
    variables = {
        name: one for name, one in scalars(settings.get("variables")).items() if "{{" not in str(one)
    }
    return _Config(file.parent, scalars(settings.get("model_defaults")).get("dialect"), variables)


def _properties(entries: list[str]) -> dict[str, str]:
    """Read entries such as `name a.b` or `id = 'The key'`."""
    found = (_PROPERTY.match(_COMMENT.sub(r"\1", entry).strip()) for entry in entries)
    return {one[1].strip('"`').lower(): one[2].strip() for one in found if one}


def _read_file(
    path: Path, script: PendingScript, config: _Config, options: Options
) -> list[tuple[Model, list[PendingScript]]]:
    header = SQLMESH_HEADER.match(script.text)
    # An audit or a metric defines no table.
    if not header or header[2].upper() != "MODEL":
        return []
    entries, end = arguments(script.text, header.end())
    properties = _properties(entries)
    body = "\n" * script.text.count("\n", 0, end) + _AUDIT.split(script.text[end:])[0]
    given = {**config.variables, **settings_of(path, options).vars}
    variables = {name: f"'{one}'" if isinstance(one, str) else str(one) for name, one in given.items()}
    kind = re.split(r"[\s(]", properties.get("kind", "VIEW").upper())[0]
    script = replace(
        script,
        dialect=_dialect(unquoted(properties.get("dialect", "")) or config.dialect) or script.dialect,
        target_is_view=kind in ("VIEW", "EMBEDDED"),
    )
    blueprints = items_of(properties.get("blueprints", "(())"))
    if len(blueprints) > _MAX_BLUEPRINTS or not all(one.startswith("(") for one in blueprints):
        raise TemplateFailure(1, "The model's blueprints cannot be followed")
    found = []
    for blueprint in blueprints:
        values = variables | _properties(items_of(blueprint))
        # Without a name, SQLMesh takes the folder for the schema and the file for the table.
        written = Expander(values).render(properties.get("name", f"{path.parent.name}.{path.stem}")).text
        name = re.sub(r"[\"`']", "", written)
        model = _model(name, properties, header[1])
        if kind == "SEED" and not model.is_complete:
            model = _with_seed_columns(model, properties["kind"], path, config, options)
        results = _rendered(body, values | {"this_model": written}, given)
        found.append((model, rendered_scripts(replace(script, target=name), results)))
    return found


def _dialect(name: object) -> str | None:
    # Settings may follow the name, as in `duckdb,normalization_strategy=lowercase`.
    return known_dialect(str(name or "").partition(",")[0])


def _model(name: str, properties: dict[str, str], comments: str) -> Model:
    types, descriptions = (
        _properties(items_of(properties.get(key, "()"))) for key in ("columns", "column_descriptions")
    )
    columns = {
        one: (types.get(one), unquoted(descriptions.get(one, "")) or None) for one in types or descriptions
    }
    comment = " ".join(re.sub(r"/\*|\*/|--", " ", comments).split())
    return Model(name, unquoted(properties.get("description", "")) or comment or None, columns, bool(types))


def _with_seed_columns(model: Model, kind: str, path: Path, config: _Config, options: Options) -> Model:
    settings = _properties(items_of(kind[len("SEED") :].strip()))
    file = path.parent / unquoted(settings.get("path", "")).replace("$root", str(config.root))
    first_line = (text_inside(file, config.root, options) or "").partition("\n")[0]
    if not first_line or "csv_settings" in settings:
        return model
    names = [name.strip().lower() for name in next(csv.reader([first_line[: csv.field_size_limit()]]))]
    return replace(
        model, columns={one: model.columns.get(one, (None, None)) for one in names}, is_complete=True
    )


def _rendered(body: str, values: dict[str, str], given: dict[str, object]) -> list[Rendered]:
    sources = [Rendered(body)]
    if _MARKER.search(body):
        from lineage_report.templating import Sandbox

        def variable(name: str, default: object = None) -> object:
            return given.get(name, Unknown(name) if default is None else default)

        names = {"var": variable, "this_model": values["this_model"]}
        sources = Sandbox().render_all(_MARKER.sub(";", body), names)
    results = (
        with_clause_gaps(Expander(values, side).render(source.text).through(source))
        for source in sources
        for side in (True, False)
    )
    return list({one.text: one for one in results}.values())
