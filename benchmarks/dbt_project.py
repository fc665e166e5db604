"""Time a build of a generated dbt project that was never compiled, beside `dbt parse` on the same project."""

import argparse
import os
import random
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.build import BUILD, compile_modules, measure

COLUMNS = [f"value_{number}" for number in range(8)]
MODEL = """{{{{ config(materialized='{materialized}') }}}}
with base as (select * from {first}), other as (select * from {second})
select
    base.id,
    {{% for name in var('columns') %}}
    {{{{ total('base.' ~ name, 'other.' ~ name) }}}} as {{{{ name }}}}{{{{ ',' if not loop.last }}}}
    {{% endfor %}}
from base left join other on base.id = other.id
{{% if is_incremental() %}} where base.id > (select max(id) from {{{{ this }}}}) {{% endif %}}
"""


def project_files(models: int, chance: random.Random) -> dict[str, str]:
    files = {
        "dbt_project.yml": f"name: generated\nprofile: generated\nvars: {{columns: {COLUMNS}}}\n",
        "profiles.yml": "generated: {target: dev, outputs: {dev: {type: duckdb, path: generated.duckdb}}}\n",
        "macros/total.sql": "{% macro total(a, b) %}{{ a }} + coalesce({{ b }}, 0){% endmacro %}\n",
        "models/sources.yml": "sources: [{name: raw, tables: [{name: a}, {name: b}]}]\n",
    }
    inputs = ["{{ source('raw', 'a') }}", "{{ source('raw', 'b') }}"]
    described = "".join(f"      - {{name: {name}, description: The {name}}}\n" for name in COLUMNS)
    for number in range(models):
        first, second = chance.sample(inputs, 2)
        materialized = chance.choice(["view", "table", "incremental"])
        stem = f"models/area_{number // 50}/model_{number}"
        files[f"{stem}.sql"] = MODEL.format(materialized=materialized, first=first, second=second)
        files[f"{stem}.yml"] = f"models:\n  - name: model_{number}\n    columns:\n{described}"
        inputs.append(f"{{{{ ref('model_{number}') }}}}")
    return files


def write_project(root: Path, models: int, chance: random.Random) -> None:
    for name, text in project_files(models, chance).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dbt_project", description=__doc__)
    parser.add_argument("--models", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    parser.add_argument("--dbt", type=Path, default=Path(".venv/dbt/bin/dbt"), help="dbt, with dbt-duckdb")
    options = parser.parse_args()
    compile_modules()
    with TemporaryDirectory() as folder:
        root = Path(folder, "project")
        write_project(root, options.models, random.Random(options.seed))
        ours = measure(*BUILD, str(root), "-o", str(Path(folder, "report.html")))
        print(f"Seed {options.seed}, {options.models:,} models")
        print(
            f"build: {ours.seconds:.1f} s, {ours.cpu_seconds:.1f} s of CPU, {ours.megabytes:.0f} MB",
            flush=True,
        )
        started, environment = time.perf_counter(), {**os.environ, "DO_NOT_TRACK": "1"}
        subprocess.run([options.dbt.absolute(), "parse", "--quiet"], cwd=root, env=environment, check=True)
        seconds = time.perf_counter() - started
        print(f"dbt parse: {seconds:.1f} s. The build takes {ours.seconds / seconds:.2f} of that.")


if __name__ == "__main__":
    main()
