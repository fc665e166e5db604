"""Applies a series of migrations in order, and gives the lineage of the schema that they leave."""

from collections.abc import Mapping, Sequence

from lineage_report.sql.catalog import Catalog, CatalogUpdates, GivenTables
from lineage_report.sql.migrations.series import Series
from lineage_report.sql.result import Script
from lineage_report.sql.session.recorder import Outcome


class Migrations:
    """All the series among some scripts. `outcomes` has the result of each migration, by its index."""

    def __init__(self, scripts: Sequence[Script], given: GivenTables) -> None:
        self._scripts, self._given = scripts, given
        self._indexes: dict[str, list[int]] = {}
        for (name, _), index in sorted(
            (one.migration, at) for at, one in enumerate(scripts) if one.migration
        ):
            self._indexes.setdefault(name, []).append(index)
        self._series: dict[str, Series] = {}
        self.outcomes: dict[int, Outcome] = {}
        for name in self._indexes:
            self._run(name, Catalog(given, {}))

    def refresh(self, catalog: Catalog, updates: Mapping[int, CatalogUpdates]) -> bool:
        """Run each series again that uses what other scripts now define. Returns whether any ran."""
        stale = False
        for name, series in list(self._series.items()):
            if series.is_stale(catalog):
                # A series must not see its own final schema.
                others = {index: one for index, one in updates.items() if index not in series.outcomes}
                if series.is_stale(outer := Catalog(self._given, others)):
                    self._run(name, outer)
                    stale = True
        return stale

    def _run(self, name: str, outer: Catalog) -> None:
        series = self._series[name] = Series(self._scripts, self._indexes[name], outer)
        self.outcomes |= series.outcomes
