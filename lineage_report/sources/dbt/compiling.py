"""The second pass over a project, as in `dbt compile`: each model's SQL, hooks, gaps and upstream tables."""

import re
from collections.abc import Iterable
from dataclasses import replace

from lineage_report.sources.dbt.artifacts import is_ephemeral
from lineage_report.sources.dbt.calls import run_calls
from lineage_report.sources.dbt.configs import HOOKS
from lineage_report.sources.dbt.context import Context, Environment
from lineage_report.sources.dbt.files import mapping
from lineage_report.sources.dbt.manifest_hooks import MOVES_DATA
from lineage_report.sources.dbt.parsing import Parsed
from lineage_report.sources.dbt.placeholders import with_placeholders_readable
from lineage_report.sources.dbt.queries import with_ctes, with_snapshot_columns, without_repeats
from lineage_report.sources.dbt.renderings import rendered_once
from lineage_report.sources.dbt.tables import ProjectTables
from lineage_report.templating import Rendered, TemplateFailure, Unknown
from lineage_report.templating.limits import MAX_SIZE

Gaps = list[tuple[int, str]]


def compile_node(parsed: Parsed, environment: Environment, tables: ProjectTables) -> None:
    """Fill in the node's `queries`, `hooks`, `gaps` and `depends_on`."""
    resource, node = parsed.resource, parsed.node
    this = None if resource.kind == "exposure" else tables.relation(resource.key)
    context = Context(environment, resource.package, tables, node, this, parsed_names=parsed.model_names)
    renderings, gaps = _renderings(parsed, context)
    queries = [
        with_placeholders_readable(replace(one, gaps=tuple(gaps))) for one in without_repeats(renderings)
    ]
    gaps += [gap for query in queries for gap in query.gaps]
    shift = resource.first_line - 1
    queries = [
        Rendered(query.text.rstrip().removesuffix(";"), tuple(line + shift for line in query.lines))
        for query in queries
        if query.text.strip()
    ]
    if resource.kind == "snapshot":
        queries = [with_snapshot_columns(query, node["config"]) for query in queries]
    if resource.kind in ("model", "snapshot") and not (queries or gaps or resource.is_python):
        gaps.append((1, "The model has no SQL"))
    node["used_vars"] = dict(context.used_vars)
    _add_hooks(parsed, context)
    node["queries"] = queries
    node["gaps"] = [*node.get("gaps", ()), *((line + shift, reason) for line, reason in dict.fromkeys(gaps))]
    node["depends_on"] = {"nodes": [key for key in context.depends_on if key != resource.key]}


def _add_hooks(parsed: Parsed, context: Context) -> None:
    node = parsed.node
    node["hooks"], node["hook_gaps"] = [], []
    for hook in (hook for name in HOOKS for hook in node["config"].get(name, ())):
        texts, reasons = render_hooks([hook], context)
        node["hooks"] += texts
        if path := parsed.folder_hooks.get(str(hook)):
            # One gap where the hook is written, and not one for each model in the folder.
            parsed.resource.package.reader.gaps += [(path, 1, reason) for reason in reasons]
        else:
            node["hook_gaps"] += reasons


def _renderings(parsed: Parsed, context: Context) -> tuple[list[Rendered], Gaps]:
    resource, failure = parsed.resource, parsed.failure
    # A template that ran into a limit would only do so again.
    if (template := parsed.template) and not (
        failure and re.search(r"too (?:long|large|deeply)", failure.reason)
    ):
        try:
            renderings = rendered_once(
                (resource.code, frozenset(parsed.model_names)),
                context,
                lambda: context.environment.sandbox.render_all(template, context),
            )
        except TemplateFailure as error:
            failure = error
        else:
            return renderings, list(renderings[0].gaps)
    gaps = [(failure.line, failure.reason)] if failure else []
    return [], gaps + run_calls(resource.code, parsed.template, context, is_python=resource.is_python)


def render_hooks(hooks: Iterable[object], context: Context) -> tuple[list[str], list[str]]:
    """Return the SQL of the hooks that move data, and the reasons why others could not be rendered."""
    texts, reasons = [], []
    for hook in hooks:
        try:
            rendered = context.environment.sandbox.render(str(mapping(hook).get("sql", hook)), context)
        except TemplateFailure as failure:
            reasons.append(failure.reason)
            continue
        reasons += [reason for _, reason in rendered.gaps]
        if MOVES_DATA.search(rendered.text):
            texts.append(rendered.text)
    return texts, [f"In a hook: {reason}" for reason in dict.fromkeys(reasons)]


def inline_ephemeral_models(key: str, tables: ProjectTables) -> None:
    """Give a model the SQL and the gaps of the ephemeral models that it reads."""
    node, ctes = tables.nodes[key], {}
    for parent in tables.upstream_first(key, lambda each: is_ephemeral(tables.nodes[each])):
        other = tables.nodes[parent]
        texts = [query.text for query in other.get("queries", ())]
        ctes[str(tables.relation(parent))] = (
            "\nunion all by name\n".join(f"select * from ({text}\n) as variant" for text in texts)
            if len(texts) > 1
            else texts[0]
            if texts
            else f"select * from {Unknown(other['name'])}"
        )
        node["gaps"] += [
            (1, f"In the ephemeral model {other['name']}, line {line}: {reason}")
            for line, reason in other.get("gaps", ())
        ]
    if sum(map(len, ctes.values())) > MAX_SIZE:
        node["queries"] = []
        node["gaps"].append((1, f"Its ephemeral models have over {MAX_SIZE:,} characters of SQL"))
    node["queries"] = [with_ctes(query, ctes) for query in node["queries"]]
