"""DuckDB runs generated queries, and what it returns says where each column came from.

Every source value is text that names its own column, and every generated expression keeps all the text
that it is given. So the names inside an output column are exactly its direct origins. Changing one
source column shows the rest: each output that moves must have an edge from it.
"""

import random
import re
from itertools import count

import duckdb
import pytest

from lineage_report import analyze_sql

TABLES = {"t": ["a", "b", "c"], "u": ["a", "d", "e"], "v": ["b", "d", "f"]}
SOURCES = [(table, column) for table, columns in TABLES.items() for column in columns]
ROWS = 5


class Generator:
    """Each query comes with the names of its columns. Conditions look at a value's last digit."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = count()

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def query(self, depth, tables):
        form = self.random.choice(["select", "select", "union", "by name", "cte"]) if depth else "select"
        if form == "select":
            return self.select(depth, tables)
        first, columns = self.query(depth - 1, tables)
        if form == "cte":
            name = self.random.choice([self.name("w"), *TABLES])
            body, outputs = self.select(depth - 1, {**tables, name: columns})
            return f"WITH {name} AS ({first}) {body}", outputs
        second, others = self.query(depth - 1, tables)
        if form == "by name":
            return f"({first}) UNION ALL BY NAME ({second})", list(dict.fromkeys(columns + others))
        picked = ", ".join(self.random.choices(others, k=len(columns)))
        kind = self.random.choice(["UNION", "UNION ALL"])
        return f"({first}) {kind} SELECT {picked} FROM ({second})", columns

    def source(self, depth, tables):
        alias = self.name("s")
        if depth and self.random.random() < 0.6:
            sql, columns = self.query(depth - 1, tables)
            if self.random.random() < 0.3:
                columns = [self.name("r") for _ in columns]
                return f"({sql}) {alias}({', '.join(columns)})", alias, columns
            return f"({sql}) {alias}", alias, columns
        table = self.random.choice(list(tables))
        return f"{table} {alias}", alias, tables[table]

    def select(self, depth, tables):
        choice, chance = self.random.choice, self.random.random
        sources, alias, columns = self.source(depth, tables)
        visible = [f"{alias}.{column}" for column in columns]
        if chance() < 0.4:
            joined, other, more = self.source(depth, tables)
            added = [f"{other}.{column}" for column in more]
            kind = choice(["JOIN", "LEFT JOIN", "FULL JOIN"])
            sources += f" {kind} {joined} ON coalesce({choice(visible)}[-1] = {choice(added)}[-1], true)"
            visible += added
            visible += [column for column in columns + more if (columns + more).count(column) == 1]
        else:
            visible += columns
        if chance() < 0.15:
            element = self.name("e")
            sources += f", unnest([{choice(visible)}, {choice(visible)}]) {self.name('s')}({element})"
            visible.append(element)
        if chance() < 0.3:
            sources += f" WHERE {self.condition(visible)}"

        name, roll = self.name("o"), chance()
        if roll < 0.2:
            key, gathered, extra = choice(visible), choice(visible), self.name("o")
            items = f"{key} AS {name}, string_agg(DISTINCT {gathered} ORDER BY {gathered}) AS {extra}"
            return f"SELECT {items} FROM {sources} GROUP BY {choice(['1', name, key, 'ALL'])}", [name, extra]
        if roll < 0.4 and len(columns) > 1:
            dropped, replaced = self.random.sample(columns, 2)
            star = f"{alias}.* EXCLUDE ({dropped}) REPLACE ({self.value(visible)} AS {replaced})"
            return f"SELECT {star} FROM {sources}", [column for column in columns if column != dropped]
        if roll < 0.5:
            return f"SELECT {alias}.* FROM {sources}", columns
        names = [name, self.name("o"), self.name("o")]
        items = ", ".join(f"{self.value(visible)} AS {output}" for output in names)
        return f"SELECT {choice(['', '', 'DISTINCT '])}{items} FROM {sources}", names

    def value(self, visible):
        x, y = self.random.choices(visible, k=2)
        outer = self.random.choice([column for column in visible if "." in column])
        return self.random.choice(
            [
                x,
                x,
                f"concat({x}, {y})",
                f"CASE WHEN {x}[-1] = '0' THEN {x} ELSE concat({x}, {y}) END",
                f"list_sort(list_distinct(list({x}) OVER (PARTITION BY {y}[-1]))).array_to_string(',')",
                f"list_transform([{x}], lambda z: concat(z, {y}))[1]",
                f"(SELECT max(i.f) FROM main.v i WHERE i.d[-1] = {outer}[-1])",
            ]
        )

    def condition(self, visible):
        x = self.random.choice([column for column in visible if "." in column])
        return self.random.choice(
            [
                f"{x}[-1] IS DISTINCT FROM '0'",
                f"{x}[-1] IN (SELECT e[-1] FROM main.u)",
                f"EXISTS (SELECT * FROM main.t i WHERE i.c[-1] = {x}[-1])",
            ]
        )


@pytest.fixture(scope="module")
def database():
    """One schema holds the data, and another for each source column holds it with that column changed."""
    chance = random.Random(0)
    data = {source: [chance.randrange(3) for _ in range(ROWS)] for source in SOURCES}
    with duckdb.connect(config={"threads": 1}) as connection:
        for changed in (None, *SOURCES):
            digits = {**data, changed: [chance.choice([0, 1, 1, 2, 3]) for _ in range(ROWS)]}
            connection.execute(f"ATTACH ':memory:' AS {catalog(changed)}")
            for table, columns in TABLES.items():
                lists = ", ".join(
                    f"unnest({[f'{table}.{c}:{d}' for d in digits[table, c]]}) AS {c}" for c in columns
                )
                connection.execute(f"CREATE TABLE {catalog(changed)}.{table} AS SELECT {lists}")
        yield connection


def catalog(changed):
    return "_".join(("data", *(changed or ())))


def run(database, sql, changed):
    rows = database.execute(f"USE {catalog(changed)}; {sql}").fetchall()
    return {name: sorted(str(row[n]) for row in rows) for n, (name, *_) in enumerate(database.description)}


def edges(sql, tables):
    result = analyze_sql(f"CREATE TABLE o AS {sql}", dialect="duckdb", tables=tables, schema="main")
    found = {
        (e.upstream.rpartition(".")[2], e.upstream_column, e.column, e.kind) for e in result.column_edges
    }
    return found, result.gaps


@pytest.mark.parametrize("seed", range(60))
def test_edges_agree_with_what_duckdb_returns(database, seed):
    sql, _ = Generator(seed).query(2, TABLES)
    found, gaps = edges(sql, {f"main.{table}": columns for table, columns in TABLES.items()})
    assert not gaps, sql
    runs = {changed: run(database, sql, changed) for changed in (None, *SOURCES)}

    seen = {
        (table, column, output, "direct")
        for outputs in runs.values()
        for output, values in outputs.items()
        for table, column in re.findall(r"(\w)\.(\w):", " ".join(values))
    }
    assert {edge for edge in found if edge[3] == "direct"} == seen, sql

    reached = {edge[:3] for edge in found}
    for source in SOURCES:
        for output, values in runs[source].items():
            if values != runs[None][output]:
                assert (*source, output) in reached or (*source, "") in reached, sql


@pytest.mark.parametrize("seed", range(60))
def test_unknown_columns_lose_edges_only_with_a_gap_and_add_none(seed):
    sql, _ = Generator(seed).query(2, TABLES)
    certain, _ = edges(sql, {f"main.{table}": columns for table, columns in TABLES.items()})
    found, gaps = edges(sql, None)
    assert found <= certain, sql
    assert gaps or {e for e in found if e[3] == "direct"} == {e for e in certain if e[3] == "direct"}, sql
