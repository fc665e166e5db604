"""Matches the tables that are named after their file, such as `${t}~etl-a_sql`, when its folder differs."""

from collections import defaultdict
from dataclasses import replace
from itertools import takewhile
from operator import eq

from lineage_report.analysis.definitions import ColumnKey, name_key
from lineage_report.analysis.snapshot import Snapshot


def with_new_file_names(old: Snapshot, new: Snapshot) -> Snapshot:
    """Return `old` with each such table under the name that it has in `new`."""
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
    return _renamed(old, names) if names else old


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
        failing={(name(a), name(b)) for a, b in side.failing},
        gaps=[
            gap._replace(written=[*map(name, gap.written)], tables=[*map(name, gap.tables)])
            for gap in side.gaps
        ],
        definitions=replace(
            definitions,
            tables={*map(name, definitions.tables)},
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
