"""The query that `query --engine snowflake` prints, and the reader of its saved result."""

from collections.abc import Collection

from lineage_report.formats import Table
from lineage_report.options import Options
from lineage_report.sources.runs.saved_result import SavedRuns, by_hand_query, open_result
from lineage_report.sources.snowflake.catalog import VIEW_COLUMNS, add_saved_views
from lineage_report.sources.snowflake.history import LAG_HOURS, OPTIONAL_VIEWS, SNOWFLAKE, account_engine
from lineage_report.store import Source, Store
from lineage_report.window import HOUR, Span

LAG = max(LAG_HOURS.values()) * HOUR
# The views that `--without` can name.
OPTIONAL = ("access_history", "query_metering_history", "warehouse_metering_history", *VIEW_COLUMNS)


def query(window: Span, without: Collection[str], *, with_users: bool) -> str:
    views = {view: None for view in ("query_history", *OPTIONAL_VIEWS, *VIEW_COLUMNS) if view not in without}
    return by_hand_query(account_engine(views, with_users=with_users, catalog_columns=VIEW_COLUMNS), window)


def read(store: Store, tables: list[Table], options: Options) -> SavedRuns:
    result = open_result(store, tables, SNOWFLAKE)
    source = store.add(Source("catalog", f"the views in {result.path.name}", system=SNOWFLAKE.system))
    add_saved_views(store, source, result.rows, options)
    return SavedRuns(store, options, SNOWFLAKE, result, "credits")
