"""What `python -m benchmarks` times: each feature's inputs, its steps and their baselines."""

import random
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from benchmarks.build import Run, measure
from benchmarks.logs import FORMS, write_log
from benchmarks.repositories import KINDS
from benchmarks.shapes import warehouse

TABLES = 2_000
JOBS = 200_000
WEEK = ("--days", "7")


class Timing(NamedTuple):
    seconds: float
    baseline: str
    baseline_seconds: float
    # Known only of a step that has a process to itself.
    cpu: float = 0
    megabytes: float = 0


Timings = dict[str, Timing]


def command(*arguments: object) -> Run:
    return measure("lineage_report", *map(str, arguments))


def inside(step: str, *arguments: object) -> dict[str, float]:
    return measure("benchmarks.inside", step, *map(str, arguments)).findings


def beside(baseline: str, seconds: float, runs: dict[str, Run]) -> Timings:
    return {
        name: Timing(run.seconds, baseline, seconds, run.cpu_seconds, run.megabytes)
        for name, run in runs.items()
    }


def beside_first(interface: str, times: dict[str, float]) -> Timings:
    baseline, *steps = times
    return {f"{interface}: {name}": Timing(times[name], baseline, times[baseline]) for name in steps}


def scan(history: Path) -> float:
    return measure("benchmarks.steps", "scan", str(history), "7").seconds


class Inputs:
    """The generated files of one size. Each is written when it is first asked for."""

    def __init__(self, folder: Path, scale: int, seed: int) -> None:
        folder.mkdir()
        self.folder, self.scale, self.seed = folder, scale, seed
        # The project's own config would add the sample to a build that names no source.
        self.config = folder / "empty.toml"
        self.config.touch()

    def history(self, name: str, *options: str, fraction: int = 1) -> Path:
        path = self.folder / name
        if not path.exists():
            tables, jobs = (usual * self.scale // fraction for usual in (TABLES, JOBS))
            size = (f"--tables={tables}", f"--jobs={jobs}", f"--seed={self.seed}")
            measure("benchmarks.history", str(path), *size, *options)
        return path

    def build(self, *arguments: object) -> Run:
        return command("build", *arguments, "--config", self.config, "-o", self.folder / "scratch.html")

    @property
    def jobs(self) -> Path:
        return self.history("jobs.csv")

    @cached_property
    def report(self) -> Path:
        command("build", self.jobs, *WEEK, "-o", self.folder / "report.html")
        return self.folder / "report.html"

    @cached_property
    def hub(self) -> str:
        """The table that feeds the most others."""
        graph = warehouse(TABLES * self.scale, random.Random(self.seed))
        return mode(name for names in graph.values() for name in names if name in graph)

    @cached_property
    def scan(self) -> float:
        return scan(self.jobs)


def build(inputs: Inputs) -> Timings:
    runs = {
        "direct queries": measure("benchmarks.steps", "direct", str(inputs.jobs), "7"),
        "build": inputs.build(inputs.jobs, *WEEK),
        "build --select": inputs.build(inputs.jobs, *WEEK, "--select", "+*.report_0.*"),
    }
    return beside("bare scan", inputs.scan, runs)


def many_files(inputs: Inputs) -> Timings:
    """Compare hourly exports, of 10 and of 30 days, with the same rows in one file."""
    timings: Timings = {}
    for days in (10, 30):
        whole = inputs.history(f"{days}-days.csv", f"--days={days}")
        folder = inputs.folder / f"{days}-days"
        measure("benchmarks.hourly_files", str(whole), str(folder))
        run = inputs.build(folder, "--days", days)
        one = inputs.build(whole, "--days", days).seconds
        timings |= beside("the same rows in one file", one, {f"build: {days * 24} files": run})
    return timings


def shapes(inputs: Inputs) -> Timings:
    timings: Timings = {}
    for shape in ("single-schema", "chain", "hub", "cycle", "islands"):
        history = inputs.history(f"{shape}.parquet", "--shape", shape)
        timings |= beside(
            "bare scan of Parquet", scan(history), {f"build: {shape}": inputs.build(history, *WEEK)}
        )
    return timings


def commands(inputs: Inputs) -> Timings:
    jobs, folder = (inputs.jobs, *WEEK), inputs.folder
    runs = {
        "export": command("export", *jobs, "--out", folder / "export", "--openlineage"),
        "impact": command("impact", inputs.hub, *jobs),
        "costs": command("costs", *jobs, "--by", "saving"),
        "publish": command("publish", *jobs, "--to", folder / "site"),
        "build --compare": inputs.build(inputs.jobs, "--days", 1, "--compare", inputs.report),
        "diff": command("diff", inputs.report, folder / "scratch.html"),
        "build: a report": inputs.build(inputs.report),
        "build: exported CSV": inputs.build(*(folder / "export").glob("table_*.csv")),
    }
    return beside("bare scan", inputs.scan, runs)


def history_file(inputs: Inputs) -> Timings:
    kept = ("--history", inputs.folder / "history.duckdb", "--days", 6)
    runs = {"--history: first run": inputs.build(inputs.jobs, *kept), "--history: alone": inputs.build(*kept)}
    return beside("bare scan", inputs.scan, runs)


def sql(inputs: Inputs) -> Timings:
    history = inputs.history("with-sql.csv", "--with-sql", fraction=10)
    script = inputs.folder / "script.sql"
    times = inside("sql", script, TABLES * inputs.scale // 10, inputs.seed)
    runs = {
        "build: job_text": inputs.build(history, *WEEK),
        "build: a SQL file": inputs.build(script, "--dialect", "spark"),
    }
    return beside("parsing alone", times["parsing alone"], runs) | beside_first("Python", times)


def parse(inputs: Inputs) -> Timings:
    script = inputs.folder / "script.sql"
    seconds = inside("sql", script, TABLES * inputs.scale // 10, inputs.seed)["parsing alone"]
    run = command("parse", "--filepath", script, "--output-filepath", inputs.folder / "parsed.json")
    return beside("parsing alone", seconds, {"parse": run})


def logs(inputs: Inputs) -> Timings:
    timings: Timings = {}
    for name in FORMS:
        write_log(log := inputs.folder / name, 5 * inputs.scale, inputs.seed)
        timings |= beside(
            "splitting lines", inside("lines", log)["lines"], {f"build: {name}": inputs.build(log)}
        )
    return timings


def producers(inputs: Inputs) -> Timings:
    timings: Timings = {}
    for producer, name, baseline in (
        ("dbt", "manifest.json", "parsing alone"),
        ("openlineage", "events.jsonl", "decoding the JSON"),
    ):
        file, tables = inputs.folder / name, TABLES * inputs.scale // 10
        measure("benchmarks.producers", producer, str(file), str(tables), str(inputs.seed))
        seconds = float(Path(f"{file}.seconds").read_text(encoding="utf-8"))
        timings |= beside(baseline, seconds, {f"build: {producer}": inputs.build(file)})
    return timings


def repositories(inputs: Inputs) -> Timings:
    timings: Timings = {}
    for kind in KINDS:
        folder, tables = inputs.folder / kind, TABLES * inputs.scale // 10
        measure("benchmarks.repositories", kind, str(folder), str(tables), str(inputs.seed))
        seconds = float(Path(f"{folder}.seconds").read_text(encoding="utf-8"))
        timings |= beside("parsing alone", seconds, {f"build: {kind}": inputs.build(folder)})
        timings[f"load: {kind}"] = Timing(
            inside("repository", folder, tables)["load"], "parsing alone", seconds
        )
    return timings


def metadata(inputs: Inputs) -> Timings:
    file = inputs.folder / "catalog.db"
    columns = ", ".join(f"value_{number} integer" for number in range(10))
    tables = "".join(f"create table t{n} ({columns});" for n in range(TABLES * inputs.scale // 10))
    with closing(sqlite3.connect(file)) as database:
        database.executescript(f"begin; {tables} commit;")
    run = command("metadata", f"sqlite:///{file}", "-o", inputs.folder / "metadata.json")
    return beside("listing columns", inside("catalog", file)["catalog"], {"metadata": run})


def python(inputs: Inputs) -> Timings:
    return beside_first("Python", {"bare scan": inputs.scan} | inside("python", inputs.jobs, inputs.report))


def page(inputs: Inputs) -> Timings:
    config, compared, with_sql = (inputs.folder / name for name in ("page.toml", "compared.html", "sql.html"))
    teams = "".join(f'team_{digit} = ["lake.*{digit}.*"]\n' for digit in range(10))
    config.write_text(f'[owners]\n{teams}[tags]\npii = ["lake.raw_*.*.value_0"]\n', encoding="utf-8")
    # A shorter window has fewer tables and edges, so there are changes to show.
    command("build", inputs.jobs, "--days", 6, "--compare", inputs.report, "--config", config, "-o", compared)
    history = inputs.history("with-sql.csv", "--with-sql", fraction=10)
    command("build", history, *WEEK, "--config", config, "-o", with_sql)
    return beside_first("page", inside("page", compared, inputs.hub, with_sql))


FEATURES: dict[str, Callable[[Inputs], Timings]] = {
    feature.__name__.replace("_", "-"): feature
    for feature in (
        build,
        many_files,
        shapes,
        commands,
        history_file,
        sql,
        parse,
        logs,
        producers,
        repositories,
        metadata,
        python,
        page,
    )
}
