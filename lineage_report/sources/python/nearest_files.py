"""Finds the file that a partial path, such as that of an import, means from a given folder."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

Parts = tuple[str, ...]


class NearestFiles:
    """Files by the parts of their paths. A search takes the same time however many files share a name."""

    def __init__(self, files: dict[Parts, Path], may_start_in: Callable[[Parts], bool] = bool) -> None:
        """`may_start_in` says whether a partial path may start in a folder that is not above the searcher."""
        self._files, self._may_start_in = files, may_start_in
        self._by_name: dict[str, list[Parts]] = defaultdict(list)
        for parts in files:
            self._by_name[parts[-1]].append(parts)
        self._indexes: dict[Parts, dict[Parts, list[Parts]]] = {}

    def find(self, ending: Parts, folder: Parts) -> Path | None:
        """Return the file with this ending that is closest to the folder, unless two are as close."""
        if ending not in self._indexes:
            self._indexes[ending] = self._shallowest_below_each_folder(ending)
        for depth in range(len(folder), 0, -1):
            if path := self._files.get((*folder[:depth], *ending)):
                return path
            if found := self._indexes[ending].get(folder[:depth]):
                return self._files[found[0]] if len(found) == 1 else None
        return None

    def _shallowest_below_each_folder(self, ending: Parts) -> dict[Parts, list[Parts]]:
        index: dict[Parts, list[Parts]] = defaultdict(list)
        for parts in sorted(self._by_name.get(ending[-1], ()), key=len):
            start = parts[: -len(ending)]
            if start and parts[len(start) :] == ending and self._may_start_in(start):
                for depth in range(1, len(start) + 1):
                    found = index[start[:depth]]
                    if not found or len(found[0]) == len(parts):
                        found.append(parts)
        return index
