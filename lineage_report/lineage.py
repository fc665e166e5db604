"""The Python interface: `load` and what it returns."""

import logging
import os
import weakref
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lineage_report.analysis.changes import Changes, find_changes
from lineage_report.analysis.explanation import explanation_frame
from lineage_report.analysis.figures import analyze
from lineage_report.analysis.health import UNHEALTHY, health_counts, undecided_tables
from lineage_report.analysis.questions import Questions
from lineage_report.analysis.snapshot import Snapshot, read_snapshot, take_snapshot
from lineage_report.collect import collect
from lineage_report.config import resolve_options
from lineage_report.errors import UsageError
from lineage_report.measures import EXPORTED_NAMES
from lineage_report.options import Options
from lineage_report.report.about import describe
from lineage_report.report.atomic import write_text
from lineage_report.report.exports import write_exports
from lineage_report.report.html import render_page
from lineage_report.report.inherited import inherited_about
from lineage_report.report.page_data import page_data
from lineage_report.resolve.privacy import scrub_store
from lineage_report.resolve.short_names import note_short_names
from lineage_report.sql.garbage_collection import with_infrequent_gc
from lineage_report.store import Store
from lineage_report.window import Window

if TYPE_CHECKING:
    import duckdb
    import pandas as pd

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


class Lineage:
    """One graph of tables with their figures, read from any number of sources."""

    @with_infrequent_gc()
    def __init__(self, options: Options) -> None:
        self._options = options
        self._store = Store()
        weakref.finalize(self, self._store.close)
        collect(self._store, options)
        options = scrub_store(self._store, options)
        log.info("Adding up the figures")
        self._analysis = analyze(self._store, options)
        if not self._store.only_report:
            note_short_names(self._store)
        self.questions = Questions(self._store, self._analysis)
        self.window: Window = self._analysis.coverage.window
        has_dated_jobs = any(source.window and source.window.periods for source in self._store.sources)
        self.has_default_window = has_dated_jobs and options.days is None and self.window.days == 1
        self.about: dict[str, Any] = describe(self._store, self._analysis, options)
        self.about |= {"changes": None, **inherited_about(self._store, self._analysis, self.about)}
        self.about["health"] = health_counts(self._store)
        self.changes: Changes | None = None
        # Warnings are printed but never put in the page, as they may quote an excluded table's name.
        self.warnings: list[str] = self._analysis.warnings
        counts = self._store.row("select (select count(*) from tables), (select count(*) from relations)")
        self.table_count: int = counts[0]
        self.edge_count: int = counts[1]

    @cached_property
    def tables(self) -> "pd.DataFrame":
        """One row for each table, with its figures per day and its tags. An unknown figure is null."""
        tables = self._store.db.execute("select * exclude (id, node) from tagged_tables order by id").df()
        return tables.rename(columns=EXPORTED_NAMES)

    @cached_property
    def relations(self) -> "pd.DataFrame":
        """One row for each edge: `table_name` and its `upstream`."""
        return self._store.db.execute("select table_name, upstream from relations order by all").df()

    @cached_property
    def columns(self) -> "pd.DataFrame":
        """One row for each column edge. It is empty when no source has any."""
        return self._store.db.execute("from column_lineage order by all").df()

    @cached_property
    def table_columns(self) -> "pd.DataFrame":
        """One row for each column of each table, with its type, description and tags."""
        return self._store.db.execute("from tagged_columns order by table_name, column_name").df()

    @cached_property
    def tags(self) -> "pd.DataFrame":
        """One row for each tag. A table's tag has no `column_name`, and a plain tag has no `value`."""
        return self._store.db.execute("""
            select tables.table_name, column_name, name, value
            from shown_tags join tables on id = table_id left join shown_columns using (column_id)
            order by all nulls first
        """).df()

    @cached_property
    def inherited_tags(self) -> "pd.DataFrame":
        """One row for each tag that a column inherits, with the column before it on its path."""
        return self._store.db.execute("""
            select fed.table_name, fed.column_name, name, value, previous.table_name as upstream,
                   previous.column_name as upstream_column, through_hidden
            from inherited_tags join shown_columns as fed using (column_id)
            left join shown_columns as previous on previous.column_id = from_column_id
            order by all nulls first
        """).df()

    @cached_property
    def gaps(self) -> "pd.DataFrame":
        """One row for each gap (SQL whose lineage was not found), most expensive first.

        Each row has the gap's location and its reason.
        """
        query = "select * exclude (written, location, user_name, checksum) from shown_gaps order by rowid"
        return self._store.db.execute(query).df()

    def impact(self, table: str, *, upstream: bool = False, depth: int | None = None) -> "pd.DataFrame":
        """List everything downstream of a table or a column (or upstream of it), nearest first.

        The last rows have a value in the `use` column. They are the statements that read a listed table or
        column, or that may be affected. Upstream of a column, `hops` tells how each listed column is used.
        """
        return _frame(self.questions.impact(table, upstream=upstream, depth=depth))

    def tag_impact(self, tag: str) -> "pd.DataFrame":
        """List everywhere that a tag has reached, then where it may have gone. See the column `reach`."""
        return _frame(self.questions.tag_impact(tag))

    def explain(self, column: str, *, depth: int | None = None) -> "pd.DataFrame":
        """Tell how `table.column` is computed: one row for each step of each hop, nearest hop first.

        A hop is one way in which a column feeds another. A hop without steps has one row, with no `step`.
        """
        return explanation_frame(self.questions.explain(column, depth=depth))

    def costs(
        self,
        by: str = "cost",
        *,
        unread: bool = False,
        unowned: bool = False,
        top: int | None = None,
        group_by: str | None = None,
    ) -> "pd.DataFrame":
        """Tables ranked by `cost`, `cumulative`, `saving` or `allocated`.

        With `group_by`, which is `owner` or `schema`, each row is a group with its own and its allocated
        cost. Both columns then add up to the total.
        """
        if group_by is not None and unowned:
            raise UsageError("`unowned` lists tables. Leave out `group_by`.")
        if group_by is not None:
            return _frame(self.questions.grouped_costs(self.about, group_by, by=by, unread=unread, top=top))
        return _frame(self.questions.costs(by=by, unread=unread, top=top, unowned=unowned))

    def health(self) -> "pd.DataFrame":
        """The tables that are failing, late or stale, root causes first, each with its evidence."""
        return _frame(self.unhealthy())

    def unhealthy(self) -> "duckdb.DuckDBPyRelation":
        """The rows of `health`, for a command that prints them without loading pandas."""
        return self._store.db.sql(UNHEALTHY)

    def undecided(self) -> list[str]:
        """The scheduled tables that skipped a run which may not have been due, and so have no status."""
        return undecided_tables(
            self._store, only_selected=bool(self._options.select or self._options.exclude)
        )

    @with_infrequent_gc()
    def compare(self, old: "PathLike | Lineage | Snapshot") -> Changes:
        """Find what changed since `old`, which is a built report's path, a `Lineage` or a `Snapshot`.

        After this call, `to_html` and `write_html` include the changes in the page.
        """
        log.info("Comparing")
        if isinstance(old, Lineage):
            old = old.snapshot()
        elif not isinstance(old, Snapshot):
            old = read_snapshot(Path(old))
        hidden = self._store.db.execute(
            "select table_name from all_tables anti join tables using (table_name)"
        )
        left_out = [name for (name,) in hidden.fetchall()]
        self.changes = find_changes(old, self.snapshot(), self._options, left_out)
        self.about["changes"] = self.changes.summary
        return self.changes

    def snapshot(self) -> Snapshot:
        return take_snapshot(self._store, self.about)

    @with_infrequent_gc()
    def to_html(self) -> str:
        """The report as one self-contained page. Afterwards, `about["findings"]` has what it leads with."""
        log.info("Writing the page")
        data = page_data(self._store, self._analysis, self.about, self.changes)
        self.about["findings"] = data["about"]["findings"]
        return render_page(data)

    def write_html(self, path: PathLike) -> Path:
        """Write the report as one self-contained page."""
        write_text(Path(path), self.to_html(), self._store.files)
        return Path(path)

    def export(self, folder: PathLike, *, openlineage: bool = False) -> list[Path]:
        """Write the CSV files into a folder, and with `openlineage` also openlineage.jsonl."""
        log.info("Writing the files")
        return write_exports(self._store, self._analysis, Path(folder), openlineage=openlineage)

    def __repr__(self) -> str:
        return f"<Lineage: {self.table_count:,} tables, {self.edge_count:,} edges, window {self.window}>"


def _frame(answer: "duckdb.DuckDBPyRelation") -> "pd.DataFrame":
    frame: pd.DataFrame = answer.df()
    return frame


def load(
    *sources: PathLike,
    days: int | None = None,
    until: str | date | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    select: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    dialect: str | None = None,
    vars: Mapping[str, object] | None = None,
    keep_literals: bool | None = None,
    with_users: bool | None = None,
    database: str | None = None,
    schema: str | None = None,
    sample: bool = False,
    history: PathLike | None = None,
    config: PathLike | None = None,
) -> Lineage:
    """Read files, folders, globs and warehouse URLs into one graph. The options are those of the commands.

    Raises `LineageError`, whose message names the cause and the remedy.
    """
    return Lineage(
        resolve_options(
            Path(config) if config else None,
            sources=[os.fspath(source) for source in sources],
            days=days,
            until=until,
            timezone=timezone,
            encoding=encoding,
            select=select,
            exclude=exclude,
            dialect=dialect,
            vars=vars,
            keep_literals=keep_literals,
            with_users=with_users,
            database=database,
            schema=schema,
            sample=sample,
            history=None if history is None else os.fspath(history),
        )
    )
