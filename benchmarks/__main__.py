"""Time each feature through each interface, beside its baseline, and show how it grows with its input."""

import argparse
import os
import platform
import random
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import features, review_features
from benchmarks.build import compile_modules
from benchmarks.features import JOBS, TABLES, Inputs, Timing

FEATURES = features.FEATURES | review_features.FEATURES
# Growth of 1 is in step with the input. Noise and sorting account for a little more.
GROWTH_ALLOWED = 1.25
ROW = "{:<32}{:>6}{:>9}{:>8}{:>9}{:>8}{:>9}  {}".format


def show(name: str, scale: int, timing: Timing, growth: float | None) -> None:
    cpu, megabytes = (f"{timing.cpu:.2f}", f"{timing.megabytes:.0f}") if timing.cpu else ("", "")
    grown = "" if growth is None else f"{growth:.2f}"
    ratio = f"{timing.seconds / timing.baseline_seconds:.2f}"
    print(
        ROW(name, scale, f"{timing.seconds:.3f}", cpu, megabytes, grown, ratio, timing.baseline), flush=True
    )


def time_feature(feature: Callable[[Inputs], dict[str, Timing]], sizes: list[Inputs]) -> list[str]:
    """Print the feature's rows. Returns the names of those that grow faster than their input."""
    results = [(inputs.scale, feature(inputs)) for inputs in sizes]
    (least, firsts), *larger = results
    too_steep = []
    for name, first in firsts.items():
        show(name, least, first, None)
        for scale, timings in larger:
            growth = timings[name].seconds / first.seconds / (scale / least)
            show("", scale, timings[name], growth)
            if growth > GROWTH_ALLOWED:
                too_steep.append(name)
    return too_steep


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--scale", type=int, nargs="+", default=[1, 10], help=f"times {TABLES:,} tables and {JOBS:,} jobs"
    )
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    parser.add_argument("--only", choices=FEATURES, nargs="+", default=list(FEATURES), help="default: all")
    options = parser.parse_args()
    if min(options.scale) < 1:
        parser.error("--scale must be at least 1")
    print(
        f"Seed {options.seed}; {os.cpu_count()} cores, {platform.system()} {platform.machine()}, "
        f"Python {platform.python_version()}, DuckDB {version('duckdb')}\n"
    )
    print(ROW("", "scale", "seconds", "CPU s", "peak MB", "growth", "× base", "baseline"))
    compile_modules()
    with TemporaryDirectory() as folder:
        sizes = [Inputs(Path(folder, str(n)), n, options.seed) for n in sorted(set(options.scale))]
        too_steep = [name for only in options.only for name in time_feature(FEATURES[only], sizes)]
    if too_steep:
        print(f"\nThese grew faster than their input: {', '.join(dict.fromkeys(too_steep))}")


if __name__ == "__main__":
    main()
