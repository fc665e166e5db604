"""Matches the tables whose names differ between two sides only because of where each side was built."""

from collections import defaultdict
from dataclasses import replace
from itertools import takewhile
from operator import eq

from lineage_report.analysis.definitions import ColumnKey, name_key
from lineage_report.analysis.snapshot import Snapshot
from lineage_report.options import Options
from lineage_report.pseudonyms import LABEL, public_text


def with_public_names(side: Snapshot, options: Options) -> Snapshot:
    """Return the side without credentials and user names in the tables that are file paths.

    A report may hold a path such as /home/ann/x, which the list of changes must not reveal.
    """
    paths = (name for name in side.names if "/" in name or "\\" in name)
    names = {name: public_text(name, keep_users=options.with_users) for name in paths}
    return _renamed(side, {name: public for name, public in names.items() if name != public})


def named_like(old: Snapshot, new: Snapshot) -> Snapshot:
    """Return `old` with each such table under the name that it has in `new`."""
    return _renamed(old, _moved_files(old, new) | _relabelled_paths(old, new))


def _relabelled_paths(old: Snapshot, new: Snapshot) -> dict[str, str]:
    """Pair the paths in users' folders, if a report was built with another key and so has other labels."""
    if not (old.definitions.is_report or new.definitions.is_report):
        return {}
    labels = [set(LABEL.findall("\n".join(side.names))) for side in (old, new)]
    if not all(labels) or labels[0] & labels[1]:
        return {}
    before, after = _labelled_paths(old), _labelled_paths(new)
    names: dict[str, str] = {}
    for path in before.keys() & after.keys():
        # Several users may have one path. Those with the same edges are paired, and then a last pair.
        left_before: list[str] = []
        left_after: list[str] = []
        for edges in before[path].keys() | after[path].keys():
            olds, news = before[path][edges], after[path][edges]
            names.update(zip(olds, news, strict=False))
            left_before += olds[len(news) :]
            left_after += news[len(olds) :]
        if len(left_before) == len(left_after) == 1:
            names[left_before[0]] = left_after[0]
    return names


def _labelled_paths(side: Snapshot) -> dict[str, dict[frozenset[tuple[str, str]], list[str]]]:
    """Group the tables that have a user's label by their name without it, and then by their edges."""
    plain = [LABEL.sub("", name) for name in side.names]
    edges = {index: set[tuple[str, str]]() for index, name in enumerate(side.names) if name != plain[index]}
    for edge in side.edges:
        for table in edges.keys() & edge:
            edges[table].add((plain[edge[0]], plain[edge[1]]))
    groups: dict[str, dict[frozenset[tuple[str, str]], list[str]]] = defaultdict(lambda: defaultdict(list))
    for table, its_edges in edges.items():
        groups[plain[table]][frozenset(its_edges)].append(side.names[table])
    return groups


def _moved_files(old: Snapshot, new: Snapshot) -> dict[str, str]:
    """Pair the tables that are named after their file, such as `${t}~etl-a_sql`, when its folder differs."""
    before, after = _named_after_files(old, new), _named_after_files(new, old)
    names: dict[str, str] = {}
    for group, old_paths in before.items():
        # Files of one name are paired by how many of their innermost folders are the same.
        pairs = sorted(
            (-sum(takewhile(bool, map(eq, old_path[::-1], new_path[::-1]))), old_name, new_name)
            for old_name, old_path in old_paths.items()
            for new_name, new_path in after.get(group, {}).items()
        )
        taken = set()
        for _, old_name, new_name in pairs:
            if old_name not in names and new_name not in taken:
                names[old_name] = new_name
                taken.add(new_name)
    return names


def _named_after_files(side: Snapshot, other: Snapshot) -> dict[tuple[str, str], dict[str, list[str]]]:
    """Group those that `other` lacks by their variable and file name. Each has the parts of its path."""
    found: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(dict)
    own = {name_key(name): name for name in side.names if "}~" in name}
    if not own:
        return found
    for name in other.names:
        own.pop(name_key(name), None)
    places = [(key, each.source) for each in side.definitions.references for key in (each.table, each.reader)]
    places += [(table, each.source) for (table, _), some in side.formulas.digests.items() for each in some]
    for key, source in places:
        if key in own and source:
            path = source.split("/")
            found[key.rpartition("~")[0], path[-1]][own[key]] = path
    return found


def _renamed(side: Snapshot, names: dict[str, str]) -> Snapshot:
    if not names:
        return side
    either = names | {name_key(old): name_key(new) for old, new in names.items()}

    def name(table: str) -> str:
        return either.get(table, table)

    def column(key: ColumnKey) -> ColumnKey:
        return name(key[0]), key[1]

    definitions, formulas = side.definitions, side.formulas
    return replace(
        side,
        names=[*map(name, side.names)],
        columns=[*map(column, side.columns)],
        without_sql={*map(name, side.without_sql)},
        tags=side.tags and [held._replace(table=name(held.table)) for held in side.tags],
        owners={name(table): owner for table, owner in side.owners.items()},
        failing={(name(a), name(b)) for a, b in side.failing},
        gaps=[
            gap._replace(written=[*map(name, gap.written)], tables=[*map(name, gap.tables)])
            for gap in side.gaps
        ],
        definitions=replace(
            definitions,
            tables={*map(name, definitions.tables)},
            reads={name(table): count for table, count in definitions.reads.items()},
            views={*map(name, definitions.views)},
            columns={name(table): found for table, found in definitions.columns.items()},
            types={column(key): found for key, found in definitions.types.items()},
            references=[
                each._replace(table=name(each.table), reader=each.reader and name(each.reader))
                for each in definitions.references
            ],
        ),
        formulas=replace(
            formulas,
            digests={column(key): found for key, found in formulas.digests.items()},
            last={column(key): found for key, found in formulas.last.items()},
        ),
    )
