"""Builds `about`, the summary in the page's data: the report's sources, window, total costs and notes."""

from dataclasses import asdict, astuple
from typing import Any

from lineage_report import __version__
from lineage_report.analysis.figures import Analysis
from lineage_report.options import Options
from lineage_report.store import JobCounts, Store
from lineage_report.window import iso, now
from lineage_report.wording import counted


def describe(store: Store, analysis: Analysis, options: Options) -> dict[str, Any]:
    jobs = _job_counts(analysis)
    extents = [source.extent for source in store.sources if source.extent]
    history = None
    if extents and jobs and not jobs.total:
        history = {
            "oldest": iso(min(each[0] for each in extents)),
            "newest": iso(max(each[1] for each in extents)),
        }
    scopes = dict.fromkeys(source.scope for source in store.sources if source.scope)
    return {
        "version": __version__,
        "built_at": iso(now()),
        "sample": options.sample,
        "sources": [{"kind": source.kind, "label": source.label} for source in store.sources],
        "scope": "a synthetic retail warehouse"
        if options.sample and not options.sources
        else "; ".join(scopes),
        "window": analysis.coverage.window.to_json(),
        "history": history,
        "unit": analysis.coverage.unit,
        "price": asdict(options.price) if options.price and analysis.coverage.unit else None,
        "jobs": asdict(jobs) if jobs else None,
        "cost": {name: value and round(value, 6) for name, value in asdict(analysis.cost).items()},
        "partial_costs": analysis.partial_costs,
        "sql": _sql_counts(store),
        "literals": options.keep_literals,
        "users": options.with_users,
        "selected": analysis.selected,
        "notes": store.notes,
    }


def _sql_counts(store: Store) -> dict[str, Any] | None:
    (counts,) = store.records("""
        select (select count(*) from output_statements where shown) as statements,
               (select count(*) from shown_columns where column_name <> '') as columns,
               (select count(*) from shown_column_edges) as column_edges,
               (select count(*) from shown_gaps) as gaps
    """)
    if counts["gaps"] and (warning := _unread_warning(store, counts["statements"])):
        counts["warning"] = warning
    return counts if any(counts.values()) else None


def _unread_warning(store: Store, statements: int) -> str | None:
    """A warning if most statements gave no lineage, only a gap."""
    unread, reason = store.row(r"""
        with reasons as (
            select distinct statement,
                   if(withheld, null, regexp_replace(reason, ' at its line \d+$', '')) as reason
            from resolved.gaps join output_statements using (statement)
            where shown and (why_no_text = 'not in history'
                             or statement not in (select statement from resolved.statement_edges))
              and statement not in (select statement from resolved.statement_tables where not written)
        )
        select (select count(distinct statement) from reasons),
               (select reason from reasons where reason is not null
                group by reason order by count(*) desc, reason limit 1)
    """)
    if unread * 2 <= statements:
        return None
    warning = f"{unread:,} of {counted(statements, 'SQL statement')} could not be read."
    if reason == "The statement cannot be parsed":
        reason += ". If its dialect was not detected, give it with --dialect"
    return f"{warning} The main reason: {reason}." if reason else warning


def _job_counts(analysis: Analysis) -> JobCounts | None:
    counts = [source.jobs for source in analysis.coverage.sources.values()]
    if not counts or not all(counts):
        return None
    return JobCounts(*map(sum, zip(*(astuple(each) for each in counts if each), strict=True)))
