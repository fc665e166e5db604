"""Reads what an OpenLineage event says about one dataset in its facets, the optional blocks of metadata."""

import marshal
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from lineage_report.jobs.steps import check_edge_count
from lineage_report.sources.openlineage.names import Table, table_of

Json = dict[str, Any]

_FACETS = (
    "symlinks",
    "schema",
    "documentation",
    "datasetType",
    "columnLineage",
    "lineage",
    "lifecycleStateChange",
)
# Symlinks with this prefix are ignored. They are the names that a Flink job's own SQL gives its sources and
# sinks, and exist only during that job.
_FLINK_ALIAS = "default_catalog."
# Transformations that affect a table's rows, not one column. Spark repeats them under every column.
_ON_ROWS = {"JOIN", "FILTER", "GROUP_BY", "SORT"}


class Influence(NamedTuple):
    table: Table
    column: str
    upstream: Table
    upstream_column: str
    kind: str
    expression: str


class Dataset(NamedTuple):
    table: Table
    # If the dataset is a storage path, the table that its `symlinks` facet says is stored there.
    link: Table | None
    # Its columns, description and kind, if given.
    details: dict[str, Any]
    influences: frozenset[Influence]
    stated: "Stated"
    # Its name before this run renamed it.
    previous: Table | None


class Stated(NamedTuple):
    """The lineage that an event states explicitly in a `lineage` facet."""

    # The tables for which the facet lists inputs, even if the list is empty.
    targets: frozenset[Table] = frozenset()
    # Each is a table and its upstream.
    edges: frozenset[tuple[Table, Table]] = frozenset()
    influences: frozenset[Influence] = frozenset()

    def merged(self, *others: "Stated") -> "Stated":
        return Stated._make(own.union(*more) for own, *more in zip(self, *others, strict=True))


NOTHING_STATED = Stated()


class Datasets:
    """Parses datasets and caches the results, because most events repeat the datasets of earlier ones."""

    def __init__(self) -> None:
        self._known: dict[int, Dataset] = {}

    def read(self, dataset: Json, *, written: bool = False) -> Dataset:
        said = (
            dataset["namespace"],
            dataset["name"],
            written,
            *map((dataset.get("facets") or {}).get, _FACETS),
        )
        # marshal is the fastest way to make a cache key from nested JSON. Its format 2 is used because later
        # formats can write the same value in several ways.
        key = hash(marshal.dumps(said, 2))
        if key not in self._known:
            self._known[key] = _read(dataset, written)
        return self._known[key]


def _read(dataset: Json, written: bool) -> Dataset:
    table = _table(dataset)
    links = (
        table_of(_name(link["namespace"]), _name(link["name"]), True)
        for link in facet(dataset, "symlinks").get("identifiers") or ()
        if link.get("type") == "TABLE" and not (table.system or table.is_topic)
        if not link["name"].startswith(_FLINK_ALIAS)
    )
    details = {
        "columns": [
            (_name(each["name"]), text(each.get("type") or ""), text(each.get("description") or ""))
            for each in facet(dataset, "schema").get("fields") or ()
        ],
        "description": text(facet(dataset, "documentation").get("description") or ""),
        "kind": text(facet(dataset, "datasetType").get("datasetType") or "").lower(),
    }
    given = {key: value for key, value in details.items() if value}
    if not written:
        return Dataset(table, next(links, None), given, frozenset(), NOTHING_STATED, None)
    stated = NOTHING_STATED
    if lineage := facet(dataset, "lineage"):
        stated = read_entries([lineage | {"namespace": dataset["namespace"], "name": dataset["name"]}], {})
    change = facet(dataset, "lifecycleStateChange")
    previous = change.get("previousIdentifier") if change.get("lifecycleStateChange") == "RENAME" else None
    influences = stated.influences.union(_influences(table, dataset))
    return Dataset(
        table,
        next(links, None),
        given,
        influences,
        stated,
        _table(previous) if previous else None,
    )


def text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    # Raises UnicodeError for half of a surrogate pair, which is valid in JSON but is not valid text.
    value.encode()
    return value


def _name(value: object) -> str:
    if "\ufffd" in (name := text(value)):
        raise UnicodeError
    return name


def _table(dataset: Json) -> Table:
    if not dataset["name"]:
        raise ValueError
    return table_of(_name(dataset["namespace"]), _name(dataset["name"]))


def facet(owner: Json, name: str) -> Json:
    found = (owner.get("facets") or {}).get(name) or {}
    return {} if found.get("_deleted") else found


def _influences(table: Table, dataset: Json) -> Iterator[Influence]:
    lineage = facet(dataset, "columnLineage")
    columns = [(name, each.get("inputFields")) for name, each in (lineage.get("fields") or {}).items()]
    for column, inputs in (*columns, ("", lineage.get("dataset"))):
        for each in inputs or ():
            yield from _steps(table, column, each)


def _steps(table: Table, column: str, source: Json) -> Iterator[Influence]:
    for step in source.get("transformations") or [{}]:
        indirect = step.get("type", "DIRECT" if column else "INDIRECT") == "INDIRECT"
        yield Influence(
            table,
            "" if indirect and step.get("subtype") in _ON_ROWS else _name(column),
            _table(source),
            _name(source["field"]),
            "indirect" if indirect else "direct",
            text(step.get("description") or ""),
        )


def read_entries(entries: list[Json], own_job: Json) -> Stated:
    """Return the table and column edges that the entries of a `lineage` facet state.

    If an entry has a job among its inputs, that job's own inputs are used in its place.
    """

    def job_of(entity: Json) -> tuple[object, object]:
        named = entity if entity.get("name") else own_job
        return named.get("namespace"), named.get("name")

    @cache
    def behind(jobs: frozenset[tuple[object, object]]) -> list[Json]:
        found, pending, seen = [], list(jobs), set(jobs)
        while pending:
            for source in job_inputs.get(pending.pop(), ()):
                if source.get("type") != "JOB":
                    found.append(source)
                elif (job := job_of(source)) not in seen:
                    seen.add(job)
                    pending.append(job)
        return found

    def datasets(inputs: list[Json] | None) -> list[Json]:
        jobs = frozenset(job_of(source) for source in inputs or () if source.get("type") == "JOB")
        return [source for source in inputs or () if source.get("type") != "JOB"] + behind(jobs)

    job_inputs: dict[tuple[object, object], list[Json]] = {}
    for entry in entries:
        if entry.get("type") == "JOB":
            job_inputs.setdefault(job_of(entry), []).extend(entry.get("inputs") or ())
    targets, feeding = set(), []
    for entry in entries:
        if entry.get("type") == "JOB" or (entry.get("inputs") is None and not entry.get("fields")):
            continue
        targets.add(table := _table(entry))
        columns = [(name, each.get("inputs")) for name, each in (entry.get("fields") or {}).items()]
        feeding += [(table, column, inputs) for column, inputs in (*columns, ("", entry.get("inputs")))]
    if job_inputs:
        # Every table and column that a job feeds gets all of that job's inputs.
        count = sum(len(datasets(inputs)) for _, _, inputs in feeding)
        check_edge_count(count, f"the events of {own_job.get('name', 'that job')}")
    edges, influences = set(), set[Influence]()
    for table, column, inputs in feeding:
        for source in datasets(inputs):
            edges.add((table, _table(source)))
            influences.update(_steps(table, column, source) if source.get("field") else ())
    return Stated(frozenset(targets), frozenset(edges), frozenset(influences)) if targets else NOTHING_STATED
