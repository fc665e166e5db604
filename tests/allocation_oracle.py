"""Allocated cost, worked out slowly and exactly by following every path, and random graphs to try it on."""

import random
from collections import Counter
from fractions import Fraction


def allocated_by_source(edges, costs, read):
    """Maps (the table that was built, the table that pays) to a part of the first one's cost."""
    reach = {table: {table} for table in costs}
    for _ in costs:
        for upstream, table in edges:
            reach[upstream] |= reach[table]
    cycle = {table: frozenset(other for other in reach[table] if table in reach[other]) for table in costs}
    paid = Counter()
    pending = [(table, cycle[table], Fraction(cost)) for table, cost in costs.items()]
    while pending:
        source, members, cost = pending.pop()
        fed = {cycle[table] for upstream, table in edges if upstream in members} - {members}
        uses = members & read if fed else members
        part = cost / (len(fed) + bool(uses))
        pending += [(source, each, part) for each in fed]
        for table in uses:
            paid[source, table] += part / len(uses)
    return paid


def random_edges(rng, count):
    backwards = rng.choice([0.1, 0.3, 0.5])
    pairs = [rng.sample(range(count), 2) for _ in range(rng.randint(count // 2, count * 2))]
    return sorted({tuple(pair if rng.random() < backwards else sorted(pair)) for pair in pairs})


def random_warehouse(seed, tables, schemas):
    """Returns (inputs, outputs, cost) jobs, and what each table pays for each, its own queries included."""
    rng = random.Random(seed)
    names = [f"db.s{node % schemas}.t{node}" for node in range(tables)]
    edges = [(names[a], names[b]) for a, b in random_edges(rng, tables)]
    edges += [(names[0], names[1]), (names[1], names[2]), (names[2], names[0])]
    costs = {name: rng.randint(1, 99) for name in names}
    queries = {name: rng.randint(1, 9) for name in names if rng.random() < 0.3}
    jobs = [(",".join(a for a, b in edges if b == name), name, cost) for name, cost in costs.items()]
    jobs += [*((name, "", cost) for name, cost in queries.items()), ("", "", 5)]
    paid = allocated_by_source(edges, costs, set(queries))
    paid.update({(name, name): cost for name, cost in queries.items()})
    return jobs, paid
