"""The macros of a project and its packages. Each is parsed once, when a template first uses it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from lineage_report.sources.dbt.blocks import blocks
from lineage_report.sources.dbt.files import as_list, mapping
from lineage_report.sources.dbt.packages import Package
from lineage_report.templating import Macro, Sandbox, TemplateFailure, Unknown

# The real versions of these ask the warehouse, so ours are used even if dbt_utils is installed.
_ALWAYS_OURS = frozenset(
    {
        "star",
        "union_relations",
        "unpivot",
        "date_spine",
        "get_column_values",
        "get_filtered_columns_in_relation",
    }
)
_PARENT_ADAPTERS = {"redshift": "postgres", "databricks": "spark", "synapse": "fabric", "sqlserver": "fabric"}


@cache
def _stand_ins(package: str) -> dict[str, str]:
    text = (Path(__file__).with_name("stand_ins") / f"{package}.sql").read_text(encoding="utf-8")
    return {block.name: block.with_tags for block in blocks(text, "macro")}


class Namespace:
    """An object whose attributes are looked up on demand, such as `dbt_utils`. A missing one is unknown."""

    # Python would otherwise iterate by asking for item 0, 1, 2 and so on, for ever.
    __iter__ = None

    def __init__(self, name: str, find: Callable[[str], Any], *, is_code: bool = True) -> None:
        self._name, self._find, self._is_code = name, find, is_code

    def __getitem__(self, name: str) -> Any:
        found = self._find(name)
        return Unknown(f"{self._name}.{name}", is_undefined=self._is_code) if found is None else found

    def get(self, name: str, default: object = None) -> Any:
        found = self._find(name)
        return default if found is None else found

    def __repr__(self) -> str:
        return str(Unknown(self._name))


class Macros:
    def __init__(self, root: Package, sandbox: Sandbox) -> None:
        self._root, self._sandbox = root, sandbox
        self._parsed: dict[str, Macro | None] = {}
        # While a rendering is recorded: the text of each macro that it asks for, by package and name.
        self.looked_up: dict[tuple[str, str], str | None] | None = None
        # The text of each macro, by package and name.
        self.texts: dict[str, dict[str, str]] = {
            package.name: {
                block.name: block.with_tags
                for path, _ in package.files(("macro",), ".sql")
                for block in blocks(package.reader.text(path) or "", "macro")
            }
            for package in root.installed
        }
        ours = _stand_ins("dbt_utils")
        # Before version 1, dbt_utils also had the cross-database macros that are now dbt's.
        self._by_package = self.texts | {
            "dbt": _stand_ins("dbt"),
            "dbt_utils": _stand_ins("dbt")
            | ours
            | self.texts.get("dbt_utils", {})
            | {name: ours[name] for name in _ALWAYS_OURS},
            "fivetran_utils": _stand_ins("fivetran_utils") | self.texts.get("fivetran_utils", {}),
        }

    def text_of(self, package: str, name: str) -> str | None:
        return self._by_package.get(package, {}).get(name)

    def in_package(self, package: str, name: str) -> Macro | None:
        """Return a package's macro, or None if it has none of that name or its syntax is not valid."""
        text = self.text_of(package, name)
        if self.looked_up is not None:
            self.looked_up[package, name] = text
        if text and text not in self._parsed:
            try:
                self._parsed[text] = self._sandbox.compile(text).macros.get(name)
            except TemplateFailure:
                self._parsed[text] = None
        return self._parsed[text] if text else None

    def find(self, name: str, package: str) -> Macro | Namespace | None:
        """Return what a bare name means in one of `package`'s templates."""
        for owner in (package, self._root.name, "dbt"):
            if macro := self.in_package(owner, name):
                return macro
        if name in self._by_package:
            return Namespace(name, lambda macro: self.in_package(name, macro))
        return None

    def dispatch(self, name: str, namespace: str | None, package: str, adapter: str) -> Macro | Unknown:
        """Choose a macro's implementation for an adapter, as `adapter.dispatch` does."""
        order = [self._root.name, namespace] if namespace else [package, self._root.name, "dbt"]
        for rule in map(mapping, as_list(self._root.settings.get("dispatch"))):
            if namespace and rule.get("macro_namespace") == namespace:
                order = as_list(rule.get("search_order"))
        for owner in order:
            for prefix in (adapter, _PARENT_ADAPTERS.get(adapter), "default"):
                if macro := self.in_package(owner, f"{prefix}__{name}"):
                    return macro
        # Our stand-ins have one implementation for all adapters.
        has_stand_in = namespace == "dbt" or (namespace in self._by_package and namespace not in self.texts)
        return (self.in_package(str(namespace), name) if has_stand_in else None) or Unknown(
            name, is_undefined=True
        )
