"""Renders untrusted templates, and keeps track of where each line of the result came from."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lineage_report.templating.result import Rendered, TemplateFailure
from lineage_report.templating.unknown import Unknown

if TYPE_CHECKING:
    from lineage_report.templating.interpreter import Macro, Return, Template
    from lineage_report.templating.sandbox import Sandbox

__all__ = ["Macro", "Rendered", "Return", "Sandbox", "Template", "TemplateFailure", "Unknown"]


def __getattr__(name: str) -> Any:
    """Import Jinja only when it is needed, as `${x}` variables do without it."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.sandbox"), name)
