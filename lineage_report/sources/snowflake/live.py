"""`snowflake://CONNECTION`: a live account."""

from urllib.parse import unquote

from lineage_report.errors import LineageError
from lineage_report.jobs.warehouse import name_digest
from lineage_report.options import Options
from lineage_report.sources.runs.live import LiveRuns
from lineage_report.sources.snowflake.catalog import add_catalog
from lineage_report.sources.snowflake.connection import Account
from lineage_report.sources.snowflake.history import LAG_HOURS, OPTIONAL_VIEWS, SNOWFLAKE, account_engine
from lineage_report.store import Source, Store
from lineage_report.window import HOUR, now

_LOSSES = {
    "query_attribution_history": "costs are in seconds and not in credits",
    "warehouse_metering_history": "the credits of idle warehouses are missing from the total",
}


def open_url(store: Store, url: str, options: Options) -> LiveRuns:
    account = Account(unquote(url.partition("://")[2].strip("/")) or None)
    try:
        views = _readable_views(store, account)
        catalog = Source("catalog", "Snowflake's catalog", system=SNOWFLAKE.system)
        add_catalog(store, store.add(catalog), account, options)
    except LineageError:
        account.close()
        raise
    engine = account_engine(views, with_users=options.with_users)
    slowest = max(views, key=LAG_HOURS.__getitem__)
    scope = "the queries of one account"
    return LiveRuns(
        store,
        options,
        account,
        engine,
        Source("live warehouse", SNOWFLAKE.name, scope=scope, system=SNOWFLAKE.system, unit=engine.unit),
        f"Snowflake ({name_digest(account.account)})",
        warehouse=SNOWFLAKE,
        complete_until=now() - LAG_HOURS[slowest] * HOUR,
        delay=f"Snowflake's {slowest.upper()} lags by up to {LAG_HOURS[slowest]} h.",
    )


def _readable_views(store: Store, account: Account) -> dict[str, set[str]]:
    """Return the columns of each view of the history that can be read, with a note on each that cannot."""
    views = {
        view: found for view in ("query_history", *OPTIONAL_VIEWS) if (found := account.columns_of(view))
    }
    if "query_history" not in views:
        grant = account.grant_for("query_history")
        raise LineageError(
            f"Cannot read SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY. As ACCOUNTADMIN, run: {grant}"
        )
    store.notes += [
        f"Cannot read SNOWFLAKE.ACCOUNT_USAGE.{view.upper()}, so {loss}. "
        f"To read it, run: {account.grant_for(view)}"
        for view, loss in _LOSSES.items()
        if view not in views
    ]
    # It needs the same role as QUERY_HISTORY, so only the edition can make it unreadable or empty.
    any_row = "select 1 from snowflake.account_usage.access_history limit 1"
    if "access_history" not in views or not account.run(any_row)[1]:
        views.pop("access_history", None)
        store.notes.append(
            "This account has no ACCESS_HISTORY, which needs Enterprise edition. "
            "Its lineage comes from the SQL alone."
        )
    return views
