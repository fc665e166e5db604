"""Dataform's `.sqlx` files, read without compiling the project."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lineage_report.errors import LineageError
from lineage_report.formats.text import read_text
from lineage_report.options import Options
from lineage_report.path_labels import files_label, public_path
from lineage_report.sources.dataform.javascript import NOT_FOLLOWED, Scope, as_text, following
from lineage_report.sources.dataform.javascript_syntax import NotFollowedError, parse_expression
from lineage_report.sources.dataform.project import SETTINGS_FILES, Project, Target, UnknownRefError
from lineage_report.sources.dataform.sqlx import Block, split_blocks, write_sql
from lineage_report.sources.model_facts import Model, add_file_gap, add_models
from lineage_report.sources.repository_files import nearest
from lineage_report.store import PendingScript, Source, Store
from lineage_report.templating import Rendered, Unknown
from lineage_report.templating.limits import Budget
from lineage_report.templating.result import Output
from lineage_report.templating.unknown import NOT_A_TABLE
from lineage_report.templating.variables import with_clause_gaps

_NOT_FOLLOWED = "The JavaScript here cannot be followed"
_CREATED = {"table": "TABLE", "incremental": "TABLE", "view": "VIEW"}


@dataclass
class _Action:
    location: str
    blocks: list[Block]
    scope: Scope
    config: dict[str, Any]
    table: Target


def read(store: Store, paths: list[Path], options: Options) -> None:
    label = files_label(paths)
    source = store.add(Source("Dataform", label, scope=f"the SQL in {label}"))
    projects: dict[Path | None, list[Path]] = {}
    for path in paths:
        projects.setdefault(nearest(path, SETTINGS_FILES), []).append(path)
    for settings, files in projects.items():
        project = Project((settings or files[0]).parent, settings, options)
        if settings and project.has_bad_settings:
            add_file_gap(store, source, public_path(settings), 1, "Dataform's settings cannot be read")
        _read_project(store, source, project, files, options)


def _read_project(store: Store, source: int, project: Project, files: list[Path], options: Options) -> None:
    models = _declared_in_javascript(store, source, project)
    given = {path.absolute(): path for path in files}
    actions = []
    # A `ref` may name a file that is not among the sources.
    for full in sorted({*given, *project.root.absolute().glob("definitions/**/*.sqlx")}):
        path, text = given.get(full), ""
        try:
            text = read_text(path, options.encoding) if path else project.text_of(full) or ""
            with following():
                action = _action(project, path or full, text)
            actions += [action] if path else []
        except (NotFollowedError, LineageError):
            if path:
                reason = "The file cannot be read, or the JavaScript that names its table cannot be followed"
                add_file_gap(store, source, public_path(path), 1, reason, text)
    for action in actions:
        kind = action.config.get("type")
        if kind in (*_CREATED, "declaration") or action.config.get("hasOutput") is True:
            models.append(_model(action.table, action.config))
        if kind in ("declaration", "test"):
            continue
        try:
            results = {one.text: one for one in (_render(project, action, side) for side in (False, True))}
        except NotFollowedError:
            add_file_gap(store, source, action.location, 1, "A ${ in the file is not closed")
            continue
        where = project.dialect, project.database or None
        store.scripts += [
            PendingScript(source, one.text, action.location, 1, *where, gaps=one.gaps, lines=one.lines)
            for one in results.values()
        ]
    add_models(store, source, models, options)


def _declared_in_javascript(store: Store, source: int, project: Project) -> list[Model]:
    """Read the `declare` calls of the `.js` definitions. Any other action in them is a gap."""
    models = []

    def declare(config: dict[str, Any]) -> None:
        models.append(_model(project.declare({**config, "type": "declaration"}), config))

    def publish(name: str, config: object = None) -> None:
        project.declare(config if isinstance(config, dict) else {}, name)
        raise NotFollowedError

    for path in sorted(project.root.glob("definitions/**/*.js")):
        code = project.text_of(path) or ""
        project.evaluator.budget = Budget()
        scope = project.scope_in(path.parent).new_child({"declare": declare, "publish": publish})
        for line in list(project.run(code, scope))[:1]:
            add_file_gap(store, source, public_path(path), line, _NOT_FOLLOWED, code)
    return models


def _action(project: Project, path: Path, text: str) -> _Action:
    project.evaluator.budget = Budget()
    blocks, scope = split_blocks(text), project.scope_in(path.parent)
    _run_blocks(project, blocks, scope)
    code = next((block.text for block in blocks if block.kind == "config"), "")
    config = project.evaluator.value(parse_expression(f"{{{code}\n}}"), scope)
    config["type"] = as_text(config.get("type", "operations"))
    return _Action(public_path(path), blocks, scope, config, project.declare(config, path.stem))


def _run_blocks(project: Project, blocks: list[Block], scope: Scope) -> None:
    for block in blocks:
        if block.kind == "js":
            # What cannot be followed here becomes a gap where it is used.
            list(project.run(block.text, scope))


def _model(table: Target, config: dict[str, Any]) -> Model:
    def description(entry: object) -> str | None:
        text = entry.get("description") if isinstance(entry, dict) else entry
        return text if isinstance(text, str) else None

    columns = config.get("columns")
    described = columns.items() if isinstance(columns, dict) else ()
    return Model(str(table), description(config), {name: (None, description(one)) for name, one in described})


def _render(project: Project, action: _Action, is_incremental: bool) -> Rendered:
    kind, table = action.config["type"], action.table
    gaps: dict[tuple[int, str], None] = {}
    context = {
        **dict.fromkeys(("ref", "resolve"), lambda *parts: project.quoted(project.resolve(*parts))),
        "self": lambda: project.quoted(table),
        "name": lambda: table.name,
        "schema": lambda: table.schema,
        "database": lambda: table.database,
        "incremental": lambda: is_incremental and kind == "incremental",
        "when": _when,
    }
    scope = action.scope.new_child({**context, "ctx": context})
    project.evaluator.budget = Budget()
    _run_blocks(project, action.blocks, scope)

    def evaluate(code: str, line: int) -> str:
        try:
            with following():
                return as_text(project.evaluator.value(parse_expression(code), scope))
        except UnknownRefError as error:
            gaps[line, f"No single table of the project is named {error}"] = None
            return str(Unknown(str(error))).replace("${", NOT_A_TABLE)
        except NotFollowedError:
            gaps[line, _NOT_FOLLOWED] = None
            return NOT_A_TABLE + "javascript}"

    out = Output()

    def blocks_of(part: str) -> list[Block]:
        return [block for block in action.blocks if block.kind == part and block.text.strip()]

    def write_operations(part: str) -> None:
        for block in blocks_of(part):
            write_sql(block, out, evaluate)
            out.add("\n;\n", block.line)

    write_operations("pre_operations")
    if query := blocks_of("sql"):
        conditions = blocks_of("incremental_where") if is_incremental and kind == "incremental" else []
        line = query[0].line + query[0].text.removesuffix(query[0].text.lstrip()).count("\n")
        if kind in _CREATED:
            out.add(f"CREATE OR REPLACE {_CREATED[kind]} {project.quoted(table)} AS ", line)
        if conditions:
            out.add("SELECT * FROM (", line)
        for block in query:
            write_sql(block, out, evaluate)
        for block in conditions[:1]:
            out.add("\n) AS subquery WHERE ", block.line)
            write_sql(block, out, evaluate)
        out.add("\n;\n", query[-1].line)
    write_operations("post_operations")
    return with_clause_gaps(out.rendered(tuple(gaps)))


def _when(condition: object, chosen: object, other: object = "") -> object:
    if condition is NOT_FOLLOWED:
        raise NotFollowedError
    return chosen if condition else other
