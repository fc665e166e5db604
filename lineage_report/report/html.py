"""Put the viewer and a report's data into one HTML page."""

import base64
import hashlib
import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from lineage_report.page_format import DATA_PREFIX
from lineage_report.report.bundle import bundle_script, bundle_styles
from lineage_report.resources import ASSETS, TEMPLATES

# Compressed parts come after the viewer's script in the page, starting with these. The first view can then
# open before the browser has read the rest.
_FIRST_PARTS = ("graph", "figures", "changes", "owners", "health", "rankings", "daily", "activity", "details")

# Characters to escape in JSON inside <script>: "<" could end the element, and some parsers take the others
# for line breaks.
_UNSAFE_IN_SCRIPT = "<\u0085\u2028\u2029"


def render_page(data: Mapping[str, Any] | None) -> str:
    """The page for `data` (see docs/page-data.md), or the empty viewer for None."""
    template, viewer = _viewer()
    if data is None:
        return template.render(viewer, data_script=None, script_sources="'unsafe-inline'")
    parts = data.get("parts", {})
    late = {name: parts[name] for name in (*_FIRST_PARTS, *parts) if isinstance(parts.get(name), str)}
    data = {**data, "parts": {**parts, **dict.fromkeys(late, True)}}
    data_script = f"\n{DATA_PREFIX}{_script_json(data)};\n"
    hashes = " ".join(map(_policy_hash, (data_script, viewer["script"])))
    return template.render(viewer, data_script=data_script, script_sources=hashes, late_parts=late)


@cache
def _viewer() -> tuple[Template, dict[str, str]]:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("page.html.j2"), {
        "styles": bundle_styles(ASSETS),
        "script": bundle_script(ASSETS, "main.js"),
        "worker": bundle_script(ASSETS, "stage/layout-worker.js"),
    }


def _script_json(data: Mapping[str, object]) -> str:
    text = json.dumps(dict(data), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    for character in _UNSAFE_IN_SCRIPT:
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text


def _policy_hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
