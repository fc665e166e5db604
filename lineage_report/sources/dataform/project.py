"""A Dataform project: its settings, its includes, and the table that each `ref` stands for."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lineage_report.options import Options
from lineage_report.sources.dataform.javascript import (
    BUILTINS,
    NOT_FOLLOWED,
    Evaluator,
    Scope,
    as_text,
    following,
)
from lineage_report.sources.dataform.javascript_syntax import NotFollowedError, parse_statements
from lineage_report.sources.repository_files import scalars, settings_in, text_inside

SETTINGS_FILES = ("workflow_settings.yaml", "dataform.json")
_DIALECTS = {
    "snowflake": "snowflake",
    "redshift": "redshift",
    "postgres": "postgres",
    "sqldatawarehouse": "tsql",
}


class Target(NamedTuple):
    database: str
    schema: str
    name: str

    def __str__(self) -> str:
        return ".".join(filter(None, self))


class Project:
    def __init__(self, root: Path, settings_file: Path | None, options: Options) -> None:
        self.root, self._options = root, options
        found = settings_in(settings_file, options) if settings_file else {}
        self.has_bad_settings = found is None
        settings = self._settings = {name: str(value) for name, value in scalars(found).items()}
        self.dialect = _DIALECTS.get(settings.get("warehouse", ""), "bigquery")
        self.database = settings.get("defaultProject") or settings.get("defaultDatabase", "")
        self.schema = settings.get("defaultDataset") or settings.get("defaultSchema", "")
        self.evaluator = Evaluator()
        # For each name, the targets as `ref` knows them, and their tables after prefixes and suffixes.
        self._targets: dict[str, dict[Target, Target]] = {}
        self._modules: dict[Path, Any] = {}
        variables = {**scalars((found or {}).get("vars")), **options.vars}
        config = {
            **settings,
            "defaultDatabase": self.database,
            "defaultSchema": self.schema,
            "vars": variables,
        }
        self.globals = Scope({**BUILTINS, "dataform": {"projectConfig": config}})
        self.globals["require"] = lambda name: self._require(root, name)
        for path in sorted(root.glob("includes/*.js")):
            with suppress(NotFollowedError):
                self.globals[path.stem] = self._require(path.parent, f"./{path.name}")

    def text_of(self, path: Path) -> str | None:
        return text_inside(path, self.root, self._options)

    def run(self, code: str, scope: Scope) -> Iterator[int]:
        """Follow each statement, and yield the line of each one that cannot be followed."""
        # A function may be called above its definition. No other top-level node has the kind `define`.
        for line, node, changed in sorted(parse_statements(code), key=lambda one: one.node[0] != "define"):
            try:
                with following():
                    self.evaluator.run(node, scope)
            except NotFollowedError:
                # Their earlier values would give wrong names. A missing export is already unknown.
                scope.update(
                    dict.fromkeys((changed & scope.maps[0].keys()) - {"module", "exports"}, NOT_FOLLOWED)
                )
                yield line

    def scope_in(self, folder: Path) -> Scope:
        return self.globals.new_child({"require": lambda name: self._require(folder, name)})

    def _require(self, folder: Path, name: str) -> Any:
        path = (folder if name.startswith(".") else self.root) / f"{name.removesuffix('.js')}.js"
        if (code := self.text_of(path)) is None:
            raise NotFollowedError
        if (path := path.resolve()) not in self._modules:
            module: dict[str, Any] = {"exports": {}}
            self._modules[path] = module
            # What cannot be followed here becomes a gap where it is used.
            list(self.run(code, self.scope_in(path.parent).new_child({"module": module, **module})))
        return self._modules[path]["exports"]

    def declare(self, config: dict[str, Any], default_name: str = "") -> Target:
        """Register an action by its config, and return its table."""
        known = table = Target(
            as_text(config.get("database") or config.get("project") or self.database),
            as_text(config.get("schema") or config.get("dataset") or self.schema),
            as_text(config.get("name") or default_name),
        )
        if config.get("type") != "declaration":
            setting = self._settings.get
            parts = (
                (known.database, setting("projectSuffix") or setting("databaseSuffix")),
                (known.schema, setting("datasetSuffix") or setting("schemaSuffix")),
                (setting("namePrefix") or setting("tablePrefix"), known.name),
            )
            table = Target(*("_".join(filter(None, part)) for part in parts))
        self._targets.setdefault(known.name, {})[known] = table
        return table

    def resolve(self, *parts: Any) -> Target:
        """Return the table that `ref(...)` names. Raises NotFollowedError unless exactly one fits."""
        if isinstance(parts[0], dict):
            parts = tuple(parts[0].get(key) or "" for key in Target._fields)
        wanted = Target(*map(as_text, ("", "", *(parts[0] if isinstance(parts[0], list) else parts))[-3:]))
        fits = [
            table
            for known, table in self._targets.get(wanted.name, {}).items()
            if all(part in ("", own) for part, own in zip(wanted, known, strict=True))
        ]
        if len(fits) != 1:
            raise UnknownRefError(wanted)
        return fits[0]

    def quoted(self, table: Target) -> str:
        return f"`{table}`" if self.dialect == "bigquery" else ".".join(f'"{part}"' for part in table if part)


class UnknownRefError(NotFollowedError):
    """No action, or more than one, has the name that a `ref` gives."""
