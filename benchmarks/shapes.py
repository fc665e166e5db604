"""Lineage graphs of a given size and shape. Each maps a table to the objects that its job reads."""

import random
from collections.abc import Callable

Graph = dict[str, list[str]]

RUN_HASH = "<run>"  # stands for the 32 digits that change with every run
SUBJECTS = ("sales", "stock", "visits", "claims", "members", "prices", "parcels", "offers", "bills", "calls")
GRAINS = ("daily", "hourly", "current", "history", "by_store", "totals", "detail")
LAYERS = {"raw": 27, "clean": 26, "core": 17, "mart": 15, "report": 15}  # per cent of the tables
TABLES_PER_DOMAIN = 350


def table_name(schema: str, number: int) -> str:
    return f"lake.{schema}.{SUBJECTS[number % len(SUBJECTS)]}_{GRAINS[number % len(GRAINS)]}_{number}"


def skewed_choice(names: list[str], rng: random.Random) -> str:
    """Early names come up far more often, as a warehouse's few central tables do."""
    return names[int(len(names) * rng.random() ** 3)]


def outside_source(table: str, rng: random.Random) -> list[str]:
    """A topic, a volume, or nothing for a table that a sync tool loads."""
    return rng.choices([[f"{table}_$kafka$_{RUN_HASH}"], [f"{table}_t_{RUN_HASH}"], []], [15, 15, 70])[0]


def warehouse(tables: int, rng: random.Random, schema: str = "") -> Graph:
    """Business domains of five layers, with shared tables and a few two-way edges."""
    domains = max(1, tables // TABLES_PER_DOMAIN)
    layers = sorted(rng.choices(list(LAYERS), list(LAYERS.values()), k=tables), key=list(LAYERS).index)
    graph: Graph = {}
    shared: list[str] = []
    by_domain: list[list[str]] = [[] for _ in range(domains)]
    for layer in LAYERS:
        earlier = [names[::-1] for names in by_domain]
        for _ in range(layers.count(layer)):
            domain = rng.randrange(domains)
            table = table_name(schema or f"{layer}_{domain}", len(graph))
            by_domain[domain].append(table)
            if not earlier[domain]:
                graph[table] = outside_source(table, rng)
                continue
            inputs = [earlier[domain][int(len(earlier[domain]) * rng.random() ** 2)]]
            inputs += rng.choices(earlier[domain], k=rng.choice([0, 0, 1, 1, 2, 3]))
            if shared and rng.random() < 0.25:
                inputs.append(skewed_choice(shared, rng))
            if rng.random() < 0.003:
                graph[inputs[0]].append(table)
            graph[table] = list(dict.fromkeys(inputs))
        shared = shared or list(graph)[: 1 + tables // 200]
    return graph


def single_schema(tables: int, rng: random.Random) -> Graph:
    return warehouse(tables, rng, schema="public")


def linked(tables: int, upstream: Callable[[int], int | None]) -> Graph:
    """A graph in which table n reads table upstream(n)."""
    names = [table_name(f"area_{number // TABLES_PER_DOMAIN}", number) for number in range(tables)]
    return {name: [] if (up := upstream(n)) is None else [names[up]] for n, name in enumerate(names)}


SHAPES: dict[str, Callable[[int, random.Random], Graph]] = {
    "warehouse": warehouse,
    "single-schema": single_schema,
    "chain": lambda tables, _: linked(tables, lambda n: n - 1 if n else None),
    "hub": lambda tables, _: linked(tables, lambda n: 0 if n else None),
    "cycle": lambda tables, _: linked(tables, lambda n: (n - 1) % tables),
    "islands": lambda tables, _: linked(tables, lambda n: n - 1 if n % 3 else None),
}
