"""Time `diff --base` with one changed file beside one build, for dbt models and for plain SQL files."""

import argparse
import random
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.build import BUILD, compile_modules, measure
from benchmarks.dbt_project import COLUMNS, write_project

TARGET = 1.3
SCRIPT = """create table mart.model_{number} as
with base as (select * from {first}), other as (select * from {second})
select base.id, {columns}
from base left join other on base.id = other.id;
"""


def write_scripts(root: Path, count: int, chance: random.Random) -> None:
    columns = ",\n  ".join(f"base.{name} + coalesce(other.{name}, 0) as {name}" for name in COLUMNS)
    inputs = ["raw.a", "raw.b"]
    for number in range(count):
        first, second = chance.sample(inputs, 2)
        path = root / f"models/area_{number // 50}/model_{number}.sql"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(SCRIPT.format(number=number, first=first, second=second, columns=columns), "utf-8")
        inputs.append(f"mart.model_{number}")


def commit_and_edit(root: Path, number: int) -> None:
    author = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
    for command in (("init", "-q"), ("add", "."), (*author, "commit", "-qm", "Add the models")):
        subprocess.run(["git", *command], cwd=root, check=True)
    path = root / f"models/area_{number // 50}/model_{number}.sql"
    path.write_text(path.read_text("utf-8").replace("left join", "join"), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.review", description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    options = parser.parse_args()
    compile_modules()
    print(f"Seed {options.seed}, {options.files:,} files. The target is at most {TARGET} builds.")
    for name, write in (("dbt models", write_project), ("SQL files", write_scripts)):
        with TemporaryDirectory() as folder:
            root, chance = Path(folder, "project"), random.Random(options.seed)
            write(root, options.files, chance)
            commit_and_edit(root, chance.randrange(options.files))
            with chdir(root):
                build = measure(*BUILD, ".", "-o", str(Path(folder, "report.html")))
                review = measure("lineage_report", "diff", "--base", "HEAD", ".")
        ratio, cpu_ratio = review.seconds / build.seconds, review.cpu_seconds / build.cpu_seconds
        print(
            f"{name}: build {build.seconds:.1f} s, review {review.seconds:.1f} s, "
            f"ratio {ratio:.2f} ({cpu_ratio:.2f} in CPU time)",
            flush=True,
        )


if __name__ == "__main__":
    main()
