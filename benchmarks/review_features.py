"""The features of `python -m benchmarks` that review a change, follow tags, and find owners and health."""

import random
import shutil
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

from benchmarks.features import TABLES, WEEK, Inputs, Timings, beside, beside_first, command, inside
from benchmarks.review import commit_and_edit, write_scripts
from benchmarks.shapes import warehouse

TAGS = '[tags]\npii = ["raw.a.value_0", "raw.b.value_0"]\n'


def owners_config(path: Path, names: list[str], more: str = "") -> Path:
    """Write a config with a team for every twentieth name, so that it grows with the warehouse."""
    teams = "".join(f'team_{number} = ["{name}*"]\n' for number, name in enumerate(names[::20]))
    path.write_text(f'[owners]\nplatform = ["*"]\n{teams}{more}', encoding="utf-8")
    return path


def review(inputs: Inputs) -> Timings:
    """Time the questions about a repository of SQL files."""
    count, root, old = TABLES * inputs.scale // 10, inputs.folder / "repository", inputs.folder / "old"
    write_scripts(root, count, random.Random(inputs.seed))
    shutil.copytree(root, old)
    commit_and_edit(root, count // 2)
    config = owners_config(inputs.folder / "tags.toml", [f"mart.model_{n}" for n in range(count)], TAGS)
    column, plain = f"mart.model_{count - 1}.value_0", ("--config", inputs.config)
    files = sorted(root.glob("models/*/*.sql"))
    with chdir(root):
        build = inputs.build(".")
        runs = {"diff --base: one file": command("diff", "--base", "HEAD", ".", *plain)}
        for file in files[::10]:
            file.write_text(file.read_text("utf-8").replace(" + ", " - "), "utf-8")
        runs |= {
            "diff --base: a tenth of files": command("diff", "--base", "HEAD", ".", *plain),
            "diff: two folders": command("diff", old, ".", *plain),
            "diff: a report and a folder": command("diff", inputs.folder / "scratch.html", ".", *plain),
            "impact --tag": command("impact", "--tag", "pii", ".", "--config", config),
            "impact --upstream: a column": command("impact", column, ".", "--upstream", *plain),
        }
        rules = (f"/{file.relative_to(root).as_posix()} @org/{file.stem}\n" for file in files[::2])
        (root / "CODEOWNERS").write_text("* @org/platform\n" + "".join(rules), encoding="utf-8")
        runs["build: CODEOWNERS"] = inputs.build(".")
    calls = inside("questions", root, old, config, column)
    return beside("a build", build.seconds, runs) | beside_first("Python", calls)


def owners_and_health(inputs: Inputs) -> Timings:
    names = list(warehouse(TABLES * inputs.scale, random.Random(inputs.seed)))
    config = owners_config(inputs.folder / "owners.toml", names)
    jobs, page = (inputs.jobs, *WEEK), inputs.folder / "scratch.html"
    runs = {
        "build: [owners]": command("build", *jobs, "--config", config, "-o", page),
        "costs --group-by owner": command("costs", *jobs, "--group-by", "owner", "--config", config),
        "costs --group-by schema": command("costs", *jobs, "--group-by", "schema", "--config", inputs.config),
        "health": command("health", inputs.jobs, "--config", inputs.config),
    }
    calls = inside("owners-and-health", inputs.jobs, config)
    return beside("a build", inputs.build(*jobs).seconds, runs) | beside_first("Python", calls)


FEATURES: dict[str, Callable[[Inputs], Timings]] = {
    "review": review,
    "owners-and-health": owners_and_health,
}
