"""The query that `query --engine bigquery` prints, and the reader of its saved result."""

from collections.abc import Collection

from lineage_report.formats import Table
from lineage_report.options import Options
from lineage_report.sources.bigquery.connection import region_name
from lineage_report.sources.bigquery.history import BIGQUERY, choose_unit, engine, note_unfinished
from lineage_report.sources.runs.saved_result import SavedRuns, by_hand_query, open_result
from lineage_report.store import PendingScript, Source, Store
from lineage_report.window import Span

# The views that `--without` can name.
OPTIONAL = ("views",)


def query(window: Span, without: Collection[str], region: str, *, with_users: bool) -> str:
    schema = f"`region-{region_name(region)}`.INFORMATION_SCHEMA"
    tables_view = None if "views" in without else f"{schema}.TABLES"
    return by_hand_query(engine(f"{schema}.JOBS", with_users=with_users, tables_view=tables_view), window)


def read(store: Store, tables: list[Table], options: Options) -> SavedRuns:
    result = open_result(store, tables, BIGQUERY)
    on_demand, reserved = store.row(f"""
        select sum(spent) filter (row_kind = 'on demand'), sum(spent) filter (row_kind = 'reserved')
        from {result.rows}
    """)
    (unfinished,) = store.row(f"select sum(runs) from {result.rows} where row_kind = 'unfinished'")
    note_unfinished(store, unfinished)
    views = store.db.execute(f"""
        select lower(last_id), database_name, sql_text from {result.rows}
        where row_kind = 'view' and sql_text is not null order by all
    """).fetchall()
    source = store.add(Source("catalog", f"the views in {result.path.name}", system=BIGQUERY.system))
    store.scripts += [
        PendingScript(source, ddl, name, dialect=BIGQUERY.system, database=project)
        for name, project, ddl in views
    ]
    return SavedRuns(store, options, BIGQUERY, result, choose_unit(store, on_demand or 0, reserved or 0))
