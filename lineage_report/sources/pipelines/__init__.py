"""Reads the files that describe copies between databases: DataX jobs and Flink CDC pipelines."""

import re
from pathlib import Path

from lineage_report.options import Options
from lineage_report.sources.preview import ascii_start
from lineage_report.store import Store

_SAMPLE_BYTES = 1 << 18
_DATAX = (rb'"job"\s*:', rb'"content"\s*:', rb'"reader"\s*:\s*\{', rb'"writer"\s*:')
_FLINK_CDC = (
    rb"(?m)^\W{0,3}source\s*:",
    rb"(?m)^\W{0,3}sink\s*:",
    rb"(?m)^\s+tables\s*:",
    rb"(?m)^\s+type\s*:",
)


def claims(path: Path) -> bool:
    sample = ascii_start(path, _SAMPLE_BYTES).replace(b"\r", b"\n")
    return all(re.search(key, sample) for key in (_DATAX if _is_json(path) else _FLINK_CDC))


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def read(store: Store, paths: list[Path], options: Options) -> None:
    if jobs := [path for path in paths if _is_json(path)]:
        from lineage_report.sources.pipelines import datax

        datax.read(store, jobs, options)
    if pipelines := [path for path in paths if not _is_json(path)]:
        from lineage_report.sources.pipelines import flink_cdc

        flink_cdc.read(store, pipelines, options)
