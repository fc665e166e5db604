"""The layout engine, run in a real browser on seeded random graphs."""

import json
import random
from collections import defaultdict
from itertools import combinations, pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest

MODULES = Path(__file__).parents[2] / "assets" / "layout"
WIDTH, HEIGHT, ASPECT = 180, 40, 1.9
SEEDS = range(4)
RUN = """async (input) => {
  const { layoutGraph } = await import("/layout.js");
  const { measureGraph } = await import("/layers.js");
  const { count, edges, options } = JSON.parse(input);
  const ends = (side) => Int32Array.from(edges, (edge) => edge[side]);
  const graph = { count, from: ends(0), to: ends(1) };
  options.heights &&= Float32Array.from(options.heights);
  options.layers &&= Int32Array.from(options.layers);
  options.order &&= Float32Array.from(options.order, (y) => y ?? NaN);
  const result = { ...layoutGraph(graph, options), measured: measureGraph(graph) };
  return JSON.stringify(result, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value));
}"""


@pytest.fixture(scope="module")
def lay_out(browser):
    page = browser.new_page()
    page.route("**/", lambda route: route.fulfill(content_type="text/html", body=""))
    page.route("**/*.js", lambda route: route.fulfill(path=MODULES / Path(route.request.url).name))
    page.goto("http://layout.test/")

    def run(count, edges, **options):
        options = {"aspect": ASPECT, "columnGap": 64, "rowGap": 12, **options}
        options |= {"cardWidth": WIDTH, "cardHeight": HEIGHT}
        result = page.evaluate(RUN, json.dumps({"count": count, "edges": edges, "options": options}))
        heights = options.get("heights", [HEIGHT] * count)
        return SimpleNamespace(**json.loads(result), edges=edges, heights=heights)

    yield run
    page.close()


def random_graph(seed, count, back_edges=0):
    """Mostly local edges and a few hubs, with indexes shuffled."""
    rng = random.Random(seed)
    edges = {
        (rng.randrange(3) if rng.random() < 0.1 else rng.randrange(v // 3, v * 2 // 3), v)
        for v in range(count // 5 + 3, count)
        for _ in range(rng.randint(1, 2))
    }
    edges |= {(b, a) for a, b in rng.sample(sorted(edges), back_edges // 2)}
    edges |= {(rng.randrange(count), rng.randrange(count)) for _ in range(back_edges)}
    index = rng.sample(range(count), count)
    return sorted((index[a], index[b]) for a, b in edges)


def chain(count):
    return list(pairwise(range(count)))


def columns(layout):
    """The cards at each x, from top to bottom."""
    stacks = defaultdict(list)
    for v in sorted(range(len(layout.x)), key=layout.y.__getitem__):
        stacks[layout.x[v]].append(v)
    return stacks


def path(layout, edge):
    a, b = layout.edges[edge]
    flat = layout.routePoints[2 * layout.routeStart[edge] : 2 * layout.routeStart[edge + 1]]
    return [
        (layout.x[a] + WIDTH, layout.y[a] + layout.heights[a] / 2),
        *zip(flat[::2], flat[1::2], strict=True),
        (layout.x[b], layout.y[b] + layout.heights[b] / 2),
    ]


def crossings(edges, x, y):
    """Among edges that join the same two columns."""
    return sum(
        (x[a], x[b]) == (x[c], x[d]) and (y[a] - y[c]) * (y[b] - y[d]) < 0
        for (a, b), (c, d) in combinations(edges, 2)
    )


def assert_cards_apart(layout):
    stacks = columns(layout)
    assert all(right - left > WIDTH for left, right in pairwise(sorted(stacks)))
    for x, stack in stacks.items():
        assert 0 <= x <= layout.width - WIDTH + 0.1
        assert layout.y[stack[0]] >= -0.1
        assert layout.y[stack[-1]] + layout.heights[stack[-1]] <= layout.height + 0.1
        assert all(layout.y[b] - layout.y[a] > layout.heights[a] + 11.9 for a, b in pairwise(stack))


def assert_edges_avoid_cards(layout):
    """Each curve stays within the box of its two ends, so that box must touch no card."""
    stacks = columns(layout)
    for edge in range(len(layout.edges)):
        for (x0, y0), (x1, y1) in pairwise(path(layout, edge)):
            passed = (x for x in stacks if min(x0, x1) - WIDTH + 0.1 < x < max(x0, x1) - 0.1)
            for v in (v for x in passed for v in stacks[x]):
                assert max(y0, y1) < layout.y[v] or min(y0, y1) > layout.y[v] + layout.heights[v]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("count", [12, 70, 450])
def test_nothing_overlaps_even_with_cycles_and_mixed_heights(lay_out, count, seed):
    heights = random.Random(seed).choices([28, 40, 150], k=count)
    layout = lay_out(count, random_graph(seed, count, back_edges=6), heights=heights)
    assert_cards_apart(layout)
    assert_edges_avoid_cards(layout)


def test_edges_avoid_cards_in_a_folded_cycle(lay_out):
    layout = lay_out(90, [*chain(90), (89, 0), (10, 50), (44, 20), (7, 7)])
    assert layout.width < 20 * WIDTH
    assert_cards_apart(layout)
    assert_edges_avoid_cards(layout)


@pytest.mark.parametrize("count", [70, 450, 5000])
def test_edges_run_rightwards_without_cycles(lay_out, count):
    layout = lay_out(count, random_graph(1, count))
    assert all(layout.layer[a] < layout.layer[b] for a, b in layout.edges)
    assert all(layout.x[a] < layout.x[b] for a, b in layout.edges)
    assert_cards_apart(layout)


def test_a_cycle_opens_where_data_enters_and_reverses_one_edge(lay_out):
    layout = lay_out(5, [(4, 2), (2, 0), (0, 1), (1, 2), (1, 3)])
    assert layout.layer == [2, 3, 1, 4, 0]


def test_a_source_sits_next_to_its_consumer(lay_out):
    assert lay_out(7, [*chain(5), (5, 6), (6, 4)]).layer == [0, 1, 2, 3, 4, 2, 3]


def test_a_chain_is_straight(lay_out):
    assert set(lay_out(8, chain(8)).y) == {0}


def test_long_edges_of_one_source_share_a_lane(lay_out):
    layout = lay_out(6, [*chain(4), (3, 4), (3, 5), (0, 4), (0, 5)])
    assert len(path(layout, 5)) > 2
    assert path(layout, 5)[:-1] == path(layout, 6)[:-1]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("direction", [1, -1])
def test_trees_have_no_crossings(lay_out, direction, seed):
    rng = random.Random(seed)
    index = rng.sample(range(60), 60)
    edges = [(index[rng.randrange(v)], index[v])[::direction] for v in range(1, 60)]
    layout = lay_out(60, edges)
    assert layout.routePoints == []
    assert crossings(edges, layout.x, layout.y) == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_crossings_are_far_fewer_than_in_index_order(lay_out, seed):
    rng = random.Random(seed)
    edges = {(v - v % 15 - 15 + rng.randrange(15), v) for v in range(15, 75) for _ in range(2)}
    layout = lay_out(75, sorted(edges), layers=[v // 15 for v in range(75)])
    assert crossings(edges, layout.x, layout.y) < 0.45 * crossings(edges, layout.x, range(75))


AWKWARD = {
    "chain": (12_000, chain(12_000)),
    "cycle": (12_000, [*chain(12_000), (11_999, 0)]),
    "hub": (5001, [(0, v) for v in range(1, 5001)]),
    "funnel": (1001, [(v, 0) for v in range(1, 1001)]),
    "islands": (9000, [(v, v + 1) for v in range(6000) if v % 3 < 2]),
    "lone": (3000, []),
    "chain into hub": (6000, [*chain(3000), *((2999, v) for v in range(3000, 6000))]),
    "dense": (240, [(a, b) for a in range(120) for b in range(120, 240)]),
    "tangle": (20_000, random_graph(1, 20_000, back_edges=50)),
}


@pytest.mark.parametrize("shape", AWKWARD)
def test_awkward_shapes_fill_the_screen(lay_out, shape):
    layout = lay_out(*AWKWARD[shape])
    assert_cards_apart(layout)
    assert ASPECT / 1.7 < layout.width / layout.height < ASPECT * 1.7
    assert len(layout.x) * WIDTH * HEIGHT > 0.15 * layout.width * layout.height


def test_domains_form_bands_in_a_large_graph(lay_out):
    rng = random.Random(1)
    stage, domain = 1000, 100  # cards in a stage, and in one domain's schema within it
    edges = [
        (v - v % domain - stage + rng.randrange(domain), v) for v in range(stage, 4 * stage) for _ in range(2)
    ]
    hubs = [(rng.randrange(5), v) for v in range(stage, 4 * stage, 3)]
    layout = lay_out(4 * stage, edges + hubs)
    rise = sum(abs(layout.y[a] - layout.y[b]) for a, b in edges) / len(edges)
    assert rise < 0.08 * layout.height


@pytest.mark.parametrize("seed", SEEDS)
def test_fixed_layers_decide_the_columns(lay_out, seed):
    layers = random.Random(seed).choices(range(-2, 3), k=50)
    layout = lay_out(50, random_graph(seed, 50), layers=layers)
    assert layout.layer == [layer + 2 for layer in layers]
    assert [x - min(layout.x) for x in layout.x] == [244 * layer for layer in layout.layer]
    assert_cards_apart(layout)
    assert_edges_avoid_cards(layout)


@pytest.mark.parametrize("seed", SEEDS)
def test_previous_order_is_kept(lay_out, seed):
    rng = random.Random(seed)
    order = [rng.uniform(-500, 500) if rng.random() < 0.7 else None for _ in range(70)]
    layout = lay_out(70, random_graph(seed, 70), order=order)
    for stack in columns(layout).values():
        for a, b in combinations((v for v in stack if order[v] is not None), 2):
            assert layout.component[a] != layout.component[b] or order[a] < order[b]


def test_measures_match_the_layout_and_runs_repeat(lay_out):
    edges = random_graph(1, 200, back_edges=10)
    layout = lay_out(203, edges)
    assert layout.measured == {name: getattr(layout, name) for name in layout.measured}
    assert layout.componentCount == len(set(layout.component)) > 3
    assert all(layout.component[a] == layout.component[b] for a, b in edges)
    assert layout == lay_out(203, edges)


def test_empty_graph_and_single_card(lay_out):
    empty, single = lay_out(0, []), lay_out(1, [], aspect=0)
    assert (empty.width, empty.height, empty.layerCount, empty.routeStart) == (0, 0, 0, [0])
    assert (single.width, single.height, single.layerCount) == (WIDTH, HEIGHT, 1)
