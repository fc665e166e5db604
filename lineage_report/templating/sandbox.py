"""The one place where a repository's Jinja is rendered. It sees no files, environment or Python internals."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from jinja2 import ChainableUndefined, Environment, TemplateSyntaxError, nodes
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Namespace

from lineage_report.reuse import once
from lineage_report.templating import limits
from lineage_report.templating.interpreter import Interpreter, Macro, Return, Scope, Template
from lineage_report.templating.limits import Budget, RefusedError
from lineage_report.templating.result import Output, Rendered, TemplateFailure
from lineage_report.templating.unknown import Choices, Unknown

# For this many renderings, each combination of unknown conditions is tried. Then only new sides are.
_ALL_COMBINATIONS = 16
MAX_RENDERINGS = 64
_FAILED = "The template cannot be rendered: "


class _Namespace(Namespace):
    def __repr__(self) -> str:
        # Printing the attributes would get around the limit on a value's size.
        return "namespace"


class _Environment(SandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        if attribute.startswith("__"):
            self.unsafe_undefined(obj, attribute)
        return obj.part(attribute) if isinstance(obj, Unknown) else super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return obj.part(argument) if isinstance(obj, Unknown) else super().getitem(obj, argument)

    def unsafe_undefined(self, obj: Any, attribute: str) -> Any:
        raise RefusedError("it reaches outside the sandbox")

    def wrap_str_format(self, value: Any) -> None:
        """Leave `str.format` as it is. The interpreter runs it with a sandboxed formatter that has limits."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Only the interpreter may call `str.format`, so a class must not hand it out unbound.
        return not isinstance(obj, type) and super().is_safe_attribute(obj, attr, value)


_PARSER = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], keep_trailing_newline=True)


# Many templates import the same few files of macros.
@lru_cache(maxsize=32)
def _parsed(text: str) -> list[nodes.Node]:
    return once("templates", text, lambda: _PARSER.parse(text).body)


def _range(*bounds: Any) -> range | Unknown:
    for bound in bounds:
        if isinstance(bound, Unknown):
            return bound.after("range")
    numbers = range(*bounds)
    limits.require(len(numbers[: limits.MAX_ITEMS + 1]) <= limits.MAX_ITEMS)
    return numbers


class Sandbox:
    """Renders Jinja. A name that neither `values` nor `globals` has is an `Unknown`.

    `loader` gives the text of a file to include or import, or None.
    `finalize` gets each value that is printed and the text just before it, and returns what to print.

    >>> Sandbox().render("select {{ a }} from t_{{ env }}", {"a": 1}).text
    'select 1 from t_${env}'
    """

    # The rendering in progress. A function in `globals` may use its `line` and `add_gap`.
    running: Interpreter

    def __init__(
        self,
        globals: Mapping[str, Any] | None = None,
        filters: Mapping[str, Callable[..., Any]] | None = None,
        loader: Callable[[str], str | None] | None = None,
        finalize: Callable[[Any, str], Any] | None = None,
    ) -> None:
        self.environment: SandboxedEnvironment = _Environment(undefined=ChainableUndefined)
        # The result of the first differs from run to run, and the others can take very long.
        for name in ("random", "pprint", "urlize", "striptags"):
            del self.environment.filters[name]
        self.environment.filters.update(filters or {})
        self.context = Context(self.environment, {}, None, {})
        builtins = {name: self.environment.globals[name] for name in ("dict", "cycler", "joiner")}
        self.globals = {**builtins, "range": _range, "namespace": _Namespace, **(globals or {})}
        self.finalize = finalize
        self._loader = loader
        self._loaded: dict[str, Template | None] = {}
        self._budget: Budget | None = None

    def compile(self, text: str) -> Template:
        """Parse a template. Its macros may be given to any rendering of this sandbox as values."""
        if len(text) > limits.MAX_SIZE:
            raise TemplateFailure(1, f"{_FAILED}it has over {limits.MAX_SIZE:,} characters")
        try:
            body = _parsed(text)
        except TemplateSyntaxError as error:
            raise TemplateFailure(error.lineno, _FAILED + "its Jinja syntax is not valid") from None
        except (RecursionError, ValueError):
            raise TemplateFailure(1, _FAILED + "it is nested too deeply, or a number is too long") from None
        macros = {
            one.name: Macro(one.name, one, Scope(), self) for one in body if isinstance(one, nodes.Macro)
        }
        return Template(body, macros)

    def load(self, name: str) -> Template | None:
        if name not in self._loaded:
            text = self._loader(name) if self._loader else None
            self._loaded[name] = None if text is None else self.compile(text)
        return self._loaded[name]

    def render(self, text: str | Template, values: Mapping[str, Any] | None = None) -> Rendered:
        """Render once, taking each unknown condition to be true. Raises TemplateFailure."""
        template = self.compile(text) if isinstance(text, str) else text
        return self._render(template, values or {}, self._budget or Budget(), Choices())

    def render_all(self, text: str | Template, values: Mapping[str, Any] | None = None) -> list[Rendered]:
        """Render both sides of every unknown condition, and return each different text.

        The first result has the gaps of all. Raises TemplateFailure only if no side can be rendered.
        """
        template = self.compile(text) if isinstance(text, str) else text
        budget = self._budget or Budget()
        results: dict[str, Rendered] = {}
        gaps: list[tuple[int, str]] = []
        plans: deque[tuple[bool, ...]] = deque([()])
        planned_sites: set[int] = set()
        count = 1
        while plans:
            choices = Choices(plans.popleft())
            try:
                one = self._render(template, values or {}, budget, choices)
                results.setdefault(one.text, one)
                gaps += one.gaps
            except TemplateFailure as failure:
                gaps.append((failure.line, failure.reason))
            for at, (site, _) in enumerate(choices.made):
                if at < len(choices.planned) or (count >= _ALL_COMBINATIONS and site in planned_sites):
                    continue
                if count >= MAX_RENDERINGS:
                    gaps.append(
                        (1, "The template has too many conditions on unset values to follow them all")
                    )
                    break
                count += 1
                planned_sites.add(site)
                plans.append((*(side for _, side in choices.made[:at]), False))
        if not results:
            raise TemplateFailure(*gaps[0])
        first, *others = results.values()
        return [replace(first, gaps=tuple(dict.fromkeys(gaps))), *(replace(one, gaps=()) for one in others)]

    def _render(
        self, template: Template, values: Mapping[str, Any], budget: Budget, choices: Choices
    ) -> Rendered:
        outer = getattr(self, "running", None), self._budget
        run = self.running = Interpreter(self, values, budget, choices)
        self._budget = budget
        out = Output()
        try:
            run.run(template.body, Scope(), out)
        except Return:
            pass
        except TemplateFailure as failure:
            raise TemplateFailure(run.line, failure.reason) from None
        except RefusedError as error:
            raise TemplateFailure(run.line, f"{_FAILED}{error}") from None
        except RecursionError:
            raise TemplateFailure(run.line, _FAILED + "it calls itself too deeply") from None
        # A template can make any function raise anything. The error's text may quote a value.
        except Exception as error:
            raise TemplateFailure(run.line, f"{_FAILED}it fails with {type(error).__name__}") from error
        finally:
            self.running, self._budget = outer[0] or run, outer[1]
        return out.rendered((*run.gaps, *((1, reason) for reason in choices.gaps)))
