"""The page that lists a site's jobs and their runs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lineage_report.publish.index_text import CATALOGS, attribute, text
from lineage_report.publish.runs import DML_ONLY, Run
from lineage_report.report.bundle import bundle_script
from lineage_report.resources import ASSETS, TEMPLATES

INDEX_MARK = b'<meta name="generator" content="lineage-report index">'
LATEST = "latest.html"
_TREND_RUNS = 30
_TREND_WIDTH, _TREND_HEIGHT = 160, 32
# The list of the Changes view that shows each kind of change. The other kinds have cards of their own there.
_CHANGE_LISTS = {
    f"{kind}_{how}": name
    for kind, name in (("tables", "tables"), ("edges", "edges"), ("column_edges", "columns"))
    for how in ("added", "removed")
}


class Job(NamedTuple):
    # Newest first.
    runs: tuple[Run, ...]
    # The run that latest.html is a copy of.
    latest: str | None


def render_index(jobs: Mapping[str, Job]) -> str:
    environment = Environment(
        loader=FileSystemLoader([TEMPLATES, ASSETS / "styles"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(text=text, attribute=attribute, cost_move=_cost_move, trend=_trend)
    return environment.get_template("index.html.j2").render(
        jobs=jobs,
        catalogs=CATALOGS,
        change_lists=_CHANGE_LISTS,
        dml_only=DML_ONLY,
        script=bundle_script(ASSETS, "site-index.js"),
    )


def _cost_move(run: Run, before: Run | None) -> float | None:
    """The change in cost since the run before, in percent. None if the two cannot be compared."""
    if before is None or not before.cost or run.cost is None or run.unit != before.unit:
        return None
    return round(100 * (run.cost / before.cost - 1), 1)


def _trend(runs: Sequence[Run]) -> list[tuple[float, float]]:
    """The points of a sparkline of the latest costs. Its vertical axis starts at zero."""
    costs = [run.cost for run in runs[:_TREND_RUNS] if run.cost is not None and run.unit == runs[0].unit]
    if len(costs) < 2:
        return []
    step, scale = _TREND_WIDTH / (len(costs) - 1), _TREND_HEIGHT / (max(costs) or 1)
    return [
        (round(position * step, 1), round(_TREND_HEIGHT - cost * scale, 1))
        for position, cost in enumerate(reversed(costs))
    ]
