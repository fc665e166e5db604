"""Where the files that ship with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds these folders inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
TEMPLATES = _ROOT / "templates"
SAMPLE_CONFIG = _ROOT / "sample_data" / "config.toml"
SAMPLE_DEFINITIONS = _ROOT / "sample_data" / "definitions.toml"
SAMPLE_HISTORY = _ROOT / "sample_data" / "job_history.csv.gz"
