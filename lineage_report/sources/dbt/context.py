"""The names that dbt gives to a template, such as `ref`, `var` and `adapter`. None reaches a warehouse."""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any, NoReturn, Protocol

from lineage_report.sources.dbt.configs import config_of, merged, variables
from lineage_report.sources.dbt.files import Yaml, mapping
from lineage_report.sources.dbt.macros import Macros, Namespace
from lineage_report.sources.dbt.packages import Package
from lineage_report.sources.dbt.relations import Relation, column, quoted
from lineage_report.templating import Return, Sandbox, TemplateFailure, Unknown

_UNSET: Any = object()
# The functions that are methods of `Context`. The last two are only for the macros in stand_ins/.
_METHODS = ("ref", "source", "env_var", "doc", "render", "is_incremental", "known_columns", "add_gap")
_RUN_TIME_VALUES = ("run_started_at", "invocation_id", "modules", "graph", "results", "schemas", "thread_id")


AddGap = Callable[[str], object]


class Tables(Protocol):
    """Looks up what `ref` and `source` name. `gap` is called if there is no such table."""

    def ref(
        self, package: str | None, name: str, version: object, user: str, gap: AddGap
    ) -> Relation | None: ...

    def source(self, source: str, table: str, gap: AddGap) -> Relation: ...

    def has_model(self, name: str) -> bool: ...

    def columns(self, key: str) -> list[str] | None: ...


class Environment:
    """What all the templates of one project share."""

    def __init__(self, root: Package, given_vars: Mapping[str, object]) -> None:
        filters = dict.fromkeys(("as_bool", "as_text", "as_native", "as_number"), lambda value: value)
        self.root, self.sandbox = root, Sandbox(_FUNCTIONS, filters)
        self.macros = Macros(root, self.sandbox)
        self.vars = {package.name: variables(root, package, given_vars) for package in root.installed}
        self.target: dict[str, str] = {}
        self.dialect: str | None = None
        self.docs: dict[str, str] = {}
        self.naming_call = self.sandbox.compile("{{ generate(custom, node) }}")

    @cached_property
    def _initial_vars(self) -> dict[str, dict[str, str]]:
        return {
            package: {name: repr(value) for name, value in own.items()} for package, own in self.vars.items()
        }

    @cached_property
    def fixed_settings(self) -> bytes:
        """A digest of what any template may depend on, apart from the target, the macros and the tables."""
        root = self.root
        settings = root.name, root.settings.get("dispatch"), self._initial_vars, self.docs
        return blake2b(ascii(settings).encode()).digest()

    def has_initial_vars(self, package: str, names: Iterable[str]) -> bool:
        """Return whether no template has changed these variables, as by appending to a list."""
        return all(repr(self.vars[package][name]) == self._initial_vars[package][name] for name in names)

    def setting(self, value: Any, package: Package | None = None) -> Any:
        """Render the Jinja in a value from a YAML file. One that cannot be rendered is unknown."""
        if not isinstance(value, str) or not ("{{" in value or "{%" in value):
            return value
        try:
            text = self.sandbox.render(value, Context(self, package or self.root)).text.strip()
        except TemplateFailure:
            return str(Unknown("setting"))
        return None if text == "None" else text


@dataclass(eq=False)
class Context(Mapping[str, Any]):
    """The names of one template. It records the template's `ref`, `source` and `config` calls."""

    environment: Environment
    package: Package
    # None in the first pass, when no table has its name yet. `execute` is then false, as in dbt.
    tables: Tables | None = None
    node: Yaml = field(default_factory=dict)
    this: Relation | None = None
    extra: Yaml = field(default_factory=dict)
    config_calls: list[Yaml] = field(default_factory=list)
    depends_on: dict[str, None] = field(default_factory=dict)
    # The names of the models that it refers to.
    model_names: set[str] = field(default_factory=set)
    # The variables that it read and that have a value.
    used_vars: Yaml = field(default_factory=dict)
    # The models that the first pass found. Any other name may have been built from an unknown value.
    parsed_names: Container[str] = ()

    def __getitem__(self, name: str) -> Any:
        if name in self.extra:
            return self.extra[name]
        found = self.environment.macros.find(name, self.package.name)
        if found is None:
            found = self._builtin(name)
        if found is None:
            raise KeyError(name)
        self.extra[name] = found
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(self.extra)

    def __len__(self) -> int:
        return len(self.extra)

    def __bool__(self) -> bool:
        return True

    def _builtin(self, name: str) -> Any:
        environment = self.environment
        if name in _METHODS:
            return getattr(self, f"_{name}")
        match name:
            case "run_query" | "load_result":
                return lambda *_, **__: self._from_warehouse(name)
            case "var":
                return _Var(self)
            case "config":
                return _Config(self)
            case "this":
                return self.this or Relation(None, "this", "this")
            case "model":
                return template_view(self.node)
            case "execute":
                return self.tables is not None
            case "project_name":
                return self.package.name
            case "target":
                return Namespace(name, self._target, is_code=False)
            case "adapter":
                return Namespace(name, self._adapter)
            case "builtins":
                return Namespace(name, self._builtin)
            case "context":
                return Namespace(name, self.get)
            case "sql_dialect":
                return environment.dialect or ""
            case "api":
                return {"Relation": {"create": self._relation}, "Column": {"translate_type": str}}
        return None

    def _target(self, name: str) -> str | None:
        name = {"dataset": "schema", "target_name": "name"}.get(name, name)
        return self.environment.target.get("database" if name in ("project", "dbname", "catalog") else name)

    def _add_gap(self, reason: str) -> str:
        self.environment.sandbox.running.add_gap(reason)
        return ""

    def _used(self, relation: Relation | None, name: str) -> Relation | Unknown:
        if relation and relation.key:
            self.depends_on[relation.key] = None
        return relation or Unknown(name)

    def _ref(self, *names: object, version: object = None, v: object = None) -> Relation | Unknown:
        *package, name = map(str, names)
        self.model_names.add(name)
        if not self.tables:
            return Relation(None, "models", name)
        is_known = name in self.parsed_names or self.tables.has_model(name)
        if not is_known or any("${" in part for part in (*package, name)):
            self._add_gap("The name in a ref() is known only when dbt runs")
            return Unknown("ref")
        owner, version = package[0] if package else None, v if version is None else version
        return self._used(self.tables.ref(owner, name, version, self.package.name, self._add_gap), name)

    def _source(self, source_name: object, table_name: object) -> Relation | Unknown:
        source, table = str(source_name), str(table_name)
        if not self.tables:
            return Relation(None, source, table)
        if "${" in source + table:
            self._add_gap("The name in a source() is known only when dbt runs")
            return Unknown("source")
        return self._used(self.tables.source(source, table, self._add_gap), table)

    def _env_var(self, var: str, default: object = _UNSET) -> object:
        return Unknown(str(var)) if default is _UNSET else default

    def _doc(self, *names: str) -> str:
        return self.environment.docs.get(names[-1], "")

    def _render(self, text: object) -> str:
        rendered = self.environment.sandbox.render(str(text), self)
        for _, reason in rendered.gaps:
            self._add_gap(reason)
        return rendered.text

    def _is_incremental(self) -> bool | Unknown:
        is_incremental = config_of(self.node).get("materialized") == "incremental"
        return Unknown("is_incremental") if is_incremental and self.tables else False

    def _from_warehouse(self, name: str) -> Unknown:
        self._add_gap(f"The template calls {name}, whose answer only the warehouse has")
        return Unknown(name, str(self.environment.sandbox.running.line))

    def _known_columns(self, relation: object) -> list[str] | None:
        key = relation.key if isinstance(relation, Relation) else None
        return self.tables.columns(key) if self.tables and key else None

    def _relation(
        self, database: Any = None, schema: Any = None, identifier: Any = None, **_: object
    ) -> Relation:
        database = None if database == Unknown("target.database") else database
        return Relation(database, schema, identifier, self.environment.dialect)

    def _adapter(self, name: str) -> Any:
        environment = self.environment

        def dispatch(macro_name: str, macro_namespace: object = None, packages: object = None) -> object:
            namespace = macro_namespace if isinstance(macro_namespace, str) else None
            return environment.macros.dispatch(
                macro_name, namespace, self.package.name, environment.target["type"]
            )

        def columns(relation: object) -> object:
            if not self.tables:
                return []
            names = self._known_columns(relation)
            return (
                [column(each, environment.dialect) for each in names] if names else self._from_warehouse(name)
            )

        functions: dict[str, Callable[..., object]] = {
            "dispatch": dispatch,
            "quote": lambda identifier: quoted(identifier, environment.dialect),
            "type": lambda: environment.target["type"],
            "get_columns_in_relation": columns,
            "get_relation": self._relation,
        }
        return functions.get(name, lambda *_, **__: self._from_warehouse(f"adapter.{name}"))


def template_view(node: Yaml) -> Yaml:
    """Return a copy of a node for a template, which may change it."""
    columns = {name: dict(about) for name, about in mapping(node.get("columns")).items()}
    return node | {"config": merged([config_of(node)]), "columns": columns, "gaps": []}


class _Var:
    def __init__(self, context: Context) -> None:
        self._context, self._values = context, context.environment.vars[context.package.name]

    def __call__(self, var_name: str, default: object = _UNSET) -> object:
        if var_name not in self._values:
            return Unknown(str(var_name)) if default is _UNSET else default
        value = self._context.used_vars[var_name] = self._values[var_name]
        return self._context._render(value) if isinstance(value, str) and "{{" in value else value

    def has_var(self, name: str) -> bool:
        return name in self._values


class _Config:
    def __init__(self, context: Context) -> None:
        self._context = context

    def __call__(self, options: object = None, /, **named: object) -> str:
        self._context.config_calls.append(mapping(options) | named)
        return ""

    def get(self, name: str, default: object = None, **_: object) -> Any:
        return merged([config_of(self._context.node), *self._context.config_calls]).get(name, default)

    require = get

    def meta_get(self, name: str, default: object = None) -> Any:
        return mapping(self.get("meta")).get(name, default)

    def set(self, name: str, value: object) -> str:
        return self({name: value})


def _return(value: object = None) -> NoReturn:
    raise Return(value)


def _nothing(*_: object, **__: object) -> str:
    return ""


def _raise(*_: object, **__: object) -> NoReturn:
    raise TemplateFailure(1, "The template raises a compiler error")


def _statement(*_: object, caller: Callable[[], object], **__: object) -> str:
    """Render a `statement` block for the tables that it refers to. Its SQL is not part of the model's."""
    caller()
    return ""


def _from_json(text: object, default: object = None) -> object:
    with suppress(ValueError, TypeError):
        return json.loads(text) if isinstance(text, str) else text
    return default


_FUNCTIONS: dict[str, Any] = {
    "return": _return,
    "statement": _statement,
    "is_known": lambda value: not isinstance(value, Unknown),
    "log": _nothing,
    "print": _nothing,
    "exceptions": Namespace("exceptions", lambda name: _nothing if name.startswith("warn") else _raise),
    "flags": {"FULL_REFRESH": False, "WHICH": "run"},
    "dbt_version": "1.10.0",
    "fromjson": _from_json,
    "tojson": lambda value, *_, **__: json.dumps(value, default=str),
    # A dict keeps its order, so the SQL is the same on every run.
    **dict.fromkeys(("set", "set_strict"), lambda items, *_: list(dict.fromkeys(items))),
    **dict.fromkeys(("zip", "zip_strict"), lambda *lists, **_: list(zip(*lists, strict=False))),
    **{name: Unknown(name) for name in _RUN_TIME_VALUES},
}
