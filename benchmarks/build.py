"""Time `lineage-report build` beside a bare scan and the two queries written the direct way."""

import argparse
import compileall
import json
import math
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

BUILD = ("lineage_report", "build")
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    findings: dict[str, float]


def measure(module: str, *arguments: str) -> Run:
    """Run a module in a new process. Its peak memory starts at ours, so this one imports no DuckDB."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", module, *arguments], stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{module} {' '.join(arguments)} failed:\n{errors.read()}")
        findings = json.load(output) if module in ("benchmarks.steps", "benchmarks.inside") else {}
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(findings.pop("seconds", seconds), cpu_seconds, usage.ru_maxrss * RSS_UNIT / 1e6, findings)


def compile_modules() -> None:
    """As pip does when it installs, so that no step pays for it."""
    compileall.compile_dir(Path(__file__).parents[1] / "lineage_report", quiet=1)


def measure_all(history: Path, days: int, repeat: int, folder: Path) -> dict[str, Run]:
    """The median run of each step. Steps take turns, so that a busy moment does not fall on just one."""
    commands = {
        "bare scan": ("benchmarks.steps", "scan", str(history), str(days)),
        "direct queries": ("benchmarks.steps", "direct", str(history), str(days)),
        "build": (*BUILD, str(history), "--days", str(days), "-o", str(folder / "report.html")),
        "load": ("benchmarks.steps", "load", str(history), str(days)),
        "build --sample": (*BUILD, "--sample", "--days", "30", "-o", str(folder / "sample.html")),
        "--help": ("lineage_report", "--help"),
    }
    rounds = [{name: measure(*command) for name, command in commands.items()} for _ in range(repeat)]
    return {
        name: sorted((runs[name] for runs in rounds), key=lambda run: run.seconds)[repeat // 2]
        for name in commands
    }


def check_agreement(runs: dict[str, Run]) -> None:
    """A comparison of speed means nothing unless both sides give the same answer."""
    direct, ours = runs["direct queries"].findings, runs["load"].findings
    if not all(math.isclose(direct[name], ours[name], rel_tol=1e-6) for name in direct):
        sys.exit(f"The direct queries found {direct}, but load found {ours}. Does the file span --days?")


def print_results(runs: dict[str, Run]) -> None:
    scan, direct, build = runs["bare scan"], runs["direct queries"], runs["build"]
    print(f"\n{'step':<16}{'seconds':>9}{'CPU s':>8}{'peak MB':>9}{'× scan':>8}")
    for name, run in runs.items():
        ratio = "" if "--" in name else f"{run.seconds / scan.seconds:.2f}"
        print(f"{name:<16}{run.seconds:>9.2f}{run.cpu_seconds:>8.2f}{run.megabytes:>9.0f}{ratio:>8}")
    print("\nTargets, for 5 million jobs over 20,000 tables in CSV")
    for name, value, sign, target in [
        ("direct queries ÷ build", direct.seconds / build.seconds, "≥", 2.5),
        ("build, peak MB", build.megabytes, "<", 1000),
        ("build --sample, seconds", runs["build --sample"].seconds, "<", 1),
        ("--help, seconds", runs["--help"].seconds, "<", 0.25),
    ]:
        met = value >= target if sign == "≥" else value < target
        print(f"{name:<25}{value:>8.2f}  {sign} {target:<6}{'met' if met else 'MISSED'}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.build", description=__doc__)
    parser.add_argument(
        "file", nargs="?", type=Path, help="CSV or Parquet; default: 5 million generated jobs"
    )
    parser.add_argument("--days", type=int, default=7)
    parser.add_argument("--repeat", type=int, default=3, help="runs of each step; the median is shown")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    options = parser.parse_args()
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    compile_modules()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        history = options.file or folder / "history.csv"
        if not options.file:
            measure("benchmarks.history", str(history), f"--days={options.days}", f"--seed={options.seed}")
        runs = measure_all(history, options.days, options.repeat, folder)
        read, written = (path.stat().st_size / 1e6 for path in (history, folder / "report.html"))
    jobs, edges = runs["bare scan"].findings["jobs"], runs["load"].findings["edges"]
    print(options.file or f"Seed {options.seed}")
    print(f"{jobs:,} jobs, {edges:,} edges; {read:,.0f} MB in, {written:.2f} MB out")
    print(
        f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, "
        f"Python {platform.python_version()}, DuckDB {version('duckdb')}; median of {options.repeat}"
    )
    check_agreement(runs)
    print_results(runs)


if __name__ == "__main__":
    main()
