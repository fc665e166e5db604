"""Write a generated repository of one kind, and time the least that reading it takes.

`python -m benchmarks.repositories KIND FOLDER TABLES SEED` writes the files below FOLDER, and puts that time
in FOLDER.seconds. It is the time to read each file, parse it with its language's usual parser, and parse the
SQL that it stands for with sqlglot. `python -m benchmarks --only repositories` runs every kind.
"""

import ast
import json
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from timeit import timeit
from typing import NamedTuple

from benchmarks.dbt_project import COLUMNS, project_files

Files = Iterator[tuple[str, str]]
# A mixed repository has this many files to skip for each table.
SKIPPED_FILES = 25


class Model(NamedTuple):
    """A table that joins two earlier ones."""

    name: str
    first: str
    second: str
    folder: str

    def query(self, table: Callable[[str], str] = "dw.{}".format) -> str:
        values = ", ".join(f"a.{name} + coalesce(b.{name}, 0) as {name}" for name in COLUMNS)
        tables = f"{table(self.first)} a left join {table(self.second)} b on a.id = b.id"
        return f"select a.id, {values}\nfrom {tables}"

    def insert(self, table: Callable[[str], str] = "dw.{}".format) -> str:
        return f"insert into {table(self.name)} (id, {', '.join(COLUMNS)})\n{self.query(table)}"

    def dataframes(self) -> list[str]:
        values = ", ".join(f"(a.{name} + F.coalesce(b.{name}, F.lit(0))).alias('{name}')" for name in COLUMNS)
        return [
            "from pyspark.sql import functions as F",
            f"a, b = spark.table('dw.{self.first}'), spark.table('dw.{self.second}')",
            f"result = a.join(b, a.id == b.id, 'left').select(a.id, {values})",
            f"result.write.mode('overwrite').saveAsTable('dw.{self.name}')",
        ]


def models_of(count: int, chance: random.Random) -> list[Model]:
    names, models = ["raw_a", "raw_b"], []
    for number in range(count):
        first, second = chance.sample(names, 2)
        models.append(Model(f"model_{number}", first, second, f"area_{number // 10}"))
        names.append(models[-1].name)
    return models


def dbt(models: list[Model], chance: random.Random) -> Files:
    yield from project_files(len(models), chance).items()


def jinja(models: list[Model], _: random.Random) -> Files:
    yield "templates/day.sql.j2", "{% macro on_day(column) %}{{ column }} = '{{ ds }}'{% endmacro %}"
    for model in models:
        sql = model.insert("{{{{ params.schema }}}}.{}".format)
        where = "{% if params.one_day %} where {{ day.on_day('a.day') }}{% endif %}"
        yield f"{model.folder}/{model.name}.sql", f"{{% import 'day.sql.j2' as day %}}{sql}{where}"


def variables(models: list[Model], _: random.Random) -> Files:
    for model in models:
        sql = model.insert("${{hivevar:db}}.{}".format)
        yield f"{model.folder}/{model.name}.hql", f"set hivevar:db=dw;\n{sql} where a.day = '${{day}}';"


def dataform(models: list[Model], _: random.Random) -> Files:
    yield "workflow_settings.yaml", "defaultProject: acme\ndefaultDataset: dw\n"
    for name in ("raw_a", "raw_b"):
        yield f"definitions/{name}.sqlx", 'config { type: "declaration" }'
    for model in models:
        sql = model.query("${{ref('{}')}}".format)
        yield f"definitions/{model.folder}/{model.name}.sqlx", f'config {{ type: "table" }}\n{sql}'


def sqlmesh(models: list[Model], _: random.Random) -> Files:
    yield "config.yaml", "model_defaults: {dialect: duckdb}\n"
    for model in models:
        header = f"MODEL (name dw.{model.name}, kind FULL);"
        yield f"models/{model.folder}/{model.name}.sql", f"{header}\n{model.query()} where a.day < @end_ds"


def airflow(models: list[Model], _: random.Random) -> Files:
    """Each DAG has a folder, with a helper and a SQL file of the same names as in all the others."""
    for model in models:
        folder = f"dags/{model.name}"
        yield f"{folder}/settings.py", "SCHEMA = 'dw'\n"
        yield f"{folder}/load.sql", model.insert("{{{{ params.schema }}}}.{}".format)
        yield (
            f"{folder}/dag.py",
            "from airflow.providers.postgres.operators.postgres import PostgresOperator\n"
            "from settings import SCHEMA\n"
            f"clear = PostgresOperator(task_id='clear', sql=f'truncate table {{SCHEMA}}.{model.name}')\n"
            "clear >> PostgresOperator(task_id='load', sql='load.sql', params={'schema': SCHEMA})\n",
        )


def pyspark(models: list[Model], _: random.Random) -> Files:
    for model in models:
        yield f"{model.folder}/{model.name}.py", "\n".join(model.dataframes())


def notebooks(models: list[Model], chance: random.Random) -> Files:
    for model in models:
        outputs = [{"output_type": "display_data", "data": {"image/png": chance.randbytes(10_000).hex()}}]
        cells = [{"cell_type": "code", "outputs": outputs, "source": [line]} for line in model.dataframes()]
        yield f"{model.folder}/{model.name}.ipynb", json.dumps({"cells": cells, "metadata": {}}, indent=1)


def shell(models: list[Model], _: random.Random) -> Files:
    for model in models:
        sql = model.insert("${{SCHEMA}}.{}".format)
        yield (
            f"{model.folder}/{model.name}.sh",
            f"SCHEMA=dw\npsql -d shop <<SQL\n{sql} where a.day = '$1';\nSQL\n",
        )


def datax(models: list[Model], _: random.Random) -> Files:
    def end(plugin: str, database: str, table: str) -> object:
        connection = {"jdbcUrl": f"jdbc:mysql://db:3306/{database}", "table": [table]}
        return {"name": plugin, "parameter": {"column": ["id", *COLUMNS], "connection": [connection]}}

    for model in models:
        copy = {
            "reader": end("mysqlreader", "shop", model.name),
            "writer": end("mysqlwriter", "dw", model.name),
        }
        yield f"{model.folder}/{model.name}.json", json.dumps({"job": {"content": [copy]}}, indent=1)


def flink_cdc(models: list[Model], _: random.Random) -> Files:
    """Each pipeline copies the tables of one folder, which SQL files define."""
    columns = ", ".join(f"{name} int" for name in ("id", *COLUMNS))
    for model in models:
        yield (
            f"{model.folder}/{model.name}.sql",
            f"create table shop.{model.folder}_{model.name} ({columns});",
        )
    for folder in dict.fromkeys(model.folder for model in models):
        tables = rf"shop.{folder}_\.*"
        yield (
            f"{folder}/pipeline.yaml",
            f"source:\n  type: mysql\n  tables: {tables}\nsink:\n  type: doris\n"
            f"route:\n  - source-table: {tables}\n    sink-table: dw.<>\n    replace-symbol: <>\n",
        )


def mixed(models: list[Model], chance: random.Random) -> Files:
    """Plain SQL among the files of an application."""
    others = {
        ".py": "def total(items):\n    return sum(item.price for item in items)\n" * 40,
        ".json": json.dumps({f"key_{number}": "text" for number in range(100)}),
        ".yaml": "".join(f"key_{number}: text\n" for number in range(100)),
        ".csv": "id,name\n" + "1,text\n" * 500,
        **dict.fromkeys((".ts", ".md", ".css", ".java"), "text\n" * 500),
    }
    yield ".gitignore", "build/\n*.pyc\n*.tmp\n.env\n"
    for model in models:
        yield f"sql/{model.folder}/{model.name}.sql", model.insert()
        for number in range(SKIPPED_FILES):
            top, ending = chance.choice(["app", "app", "tests", "build"]), chance.choice(list(others))
            yield f"{top}/{model.folder}/{model.name}_{number}{ending}", others[ending]


KINDS: dict[str, Callable[[list[Model], random.Random], Files]] = {
    kind.__name__.replace("_", "-"): kind
    for kind in (
        *(dbt, jinja, variables, dataform, sqlmesh, airflow),
        *(pyspark, notebooks, shell, datax, flink_cdc, mixed),
    )
}


def seconds_to_parse(kind: str, root: Path, models: list[Model]) -> float:
    import jinja2
    import sqlglot
    import yaml

    parsers: dict[str, Callable[[str], object]] = {
        ".sql": jinja2.Environment().parse if kind in ("dbt", "jinja", "airflow") else len,
        ".py": ast.parse,
        **dict.fromkeys((".json", ".ipynb"), json.loads),
        **dict.fromkeys((".yml", ".yaml"), lambda text: yaml.load(text, yaml.CSafeLoader)),
    }
    # The application's files in a mixed repository need only be read.
    parsers = {} if kind == "mixed" else parsers
    is_copy = kind in ("datax", "flink-cdc")
    copy = f"insert into dw.a select id, {', '.join(COLUMNS)} from shop.a"

    def parse() -> None:
        for path in filter(Path.is_file, root.rglob("*")):
            parsers.get(path.suffix, len)(path.read_text(encoding="utf-8"))
        for model in models:
            sqlglot.parse(copy if is_copy else model.insert())

    return timeit(parse, number=1)


def main(kind: str, folder: str, tables: str, seed: str) -> None:
    root, chance = Path(folder), random.Random(int(seed))
    models = models_of(int(tables), chance)
    for name, text in KINDS[kind](models, chance):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    Path(f"{folder}.seconds").write_text(str(seconds_to_parse(kind, root, models)), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
