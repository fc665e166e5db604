"""`--select` and `--exclude`: which tables a report keeps."""

import re
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import partial

from lineage_report.analysis.graph import Graph, distances
from lineage_report.errors import LineageError, UsageError
from lineage_report.pseudonyms import public_text, with_labels
from lineage_report.store import Store

_SELECTOR = re.compile(
    r"(?:(?P<at>@)|(?P<up>\d{0,9})\+)?(?P<glob>[^+@](?:.*?[^+])??)(?:\+(?P<down>\d{0,9}))?", re.DOTALL
)


# (the index of a table, its name in dbt), for the tables that dbt calls something else.
ModelNames = Sequence[tuple[int, str]]


def dbt_model_names(store: Store, names: Sequence[str]) -> ModelNames:
    query = "select distinct table_name, model_name from resolved.objects where model_name is not null"
    rows = store.db.execute(query).fetchall()
    indexes = {name: index for index, name in enumerate(names if rows else ())}
    return [(indexes[table], model) for table, model in rows if table in indexes]


def select_tables(
    names: Sequence[str],
    graph: Graph,
    select: Sequence[str],
    exclude: Sequence[str],
    *,
    must_match: bool = True,
    models: ModelNames = (),
) -> set[int]:
    selected = set() if select else set(range(len(names)))
    for selector in _split(select):
        matches = _chosen(names, graph, selector, partial(_selected, models=models))
        if must_match and names and not matches:
            raise LineageError(
                f"--select '{selector}' matches no table. Names look like {names[len(names) // 2]}, "
                "and * stands for any text."
            )
        selected |= matches
    for selector in _split(exclude):
        selected -= _chosen(names, graph, selector, partial(_excluded, models=models))
    return selected


def unmatched_exclusions(names: Sequence[str], exclude: Sequence[str], models: ModelNames = ()) -> list[str]:
    """Return a warning for each --exclude pattern that matches no table, as it may be a typing error."""
    selectors = dict.fromkeys(_split(exclude))
    graph = Graph(len(names) if selectors else 0, ())
    return [
        f"The exclusion '{selector}' matches no table, so it leaves nothing out."
        for selector in selectors
        if not _chosen(names, graph, selector, partial(_excluded, models=models))
    ]


def matching(names: Sequence[str], expression: str, parts: int) -> set[int]:
    """Return the indexes of the names that match a regular expression in full.

    If none does, it is matched against only the last `parts` dotted parts of each name.
    """
    matches = re.compile(expression, re.IGNORECASE).fullmatch
    return {index for index, name in enumerate(names) if matches(name)} or {
        index for index, name in enumerate(names) if matches(".".join(name.split(".")[-parts:]))
    }


def _split(selectors: Sequence[str]) -> list[str]:
    return [part.strip() for selector in selectors for part in selector.split(",") if part.strip()]


def _expression(glob: str) -> str:
    """A regular expression for a glob. It also matches the scrubbed form of a path such as /home/ann/x."""
    return "|".join(
        f"{translate(each)}|{re.escape(each)}" for each in {glob, public_text(glob), with_labels(glob)}
    )


def matching_models(models: ModelNames, expression: str) -> set[int]:
    """Return the indexes of the tables whose name in dbt matches a regular expression in full."""
    return {index for index, model in models if re.fullmatch(expression, model, re.IGNORECASE)}


def _selected(names: Sequence[str], glob: str, models: ModelNames) -> set[int]:
    expression = _expression(glob)
    return matching(names, expression, glob.count(".") + 1) | matching_models(models, expression)


def _excluded(names: Sequence[str], glob: str, models: ModelNames) -> set[int]:
    """Return the indexes of all the tables that an --exclude glob could refer to.

    `hr.*` matches `prod.hr.salaries` and `mysql:hr.salaries`, even if other names match it in full.
    `prod.hr.*` also matches `hr.salaries`, whose database is unknown.
    """
    matches = re.compile(_expression(glob), re.IGNORECASE).fullmatch
    # The glob without its database. It must still name a schema, or `prod.*.*` would take every short name.
    parts = glob.split(".")
    matches_short = (
        len(parts) == 3
        and parts[1].strip("*?")
        and re.compile(_expression(".".join(parts[1:])), re.IGNORECASE).fullmatch
    )
    return matching_models(models, _expression(glob)) | {
        index
        for index, name in enumerate(names)
        if any(map(matches, _endings(name)))
        or (matches_short and name.count(".") == 1 and matches_short(name))
    }


def _endings(name: str) -> list[str]:
    """Return the name and its shorter forms: `mysql:hr.pay` also gives `hr.pay` and `pay`."""
    return [name, *(name[mark.end() :] for mark in re.finditer("[.:]", name))]


def _chosen(
    names: Sequence[str], graph: Graph, selector: str, match: Callable[[Sequence[str], str], set[int]]
) -> set[int]:
    parsed = _SELECTOR.fullmatch(selector)
    if not parsed:
        raise UsageError(
            f"Cannot read the selector '{selector}'. Write it as orders, +orders, orders+2 or @orders."
        )
    matches = match(names, parsed["glob"])
    # As in dbt, spaces separate selectors, unless they are part of a name.
    if not matches and len(words := selector.split()) > 1:
        return set().union(*(_chosen(names, graph, word, match) for word in words))
    chosen = set(matches)
    if parsed["at"]:
        chosen.update(distances(graph.parents, distances(graph.children, matches)))
    for depth, neighbours in ((parsed["up"], graph.parents), (parsed["down"], graph.children)):
        if depth is not None:
            chosen.update(distances(neighbours, matches, int(depth) if depth else None))
    return chosen
