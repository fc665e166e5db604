"""The sample warehouse: it is what its script makes, its SQL is sound, and it shows what it should."""

import csv
import gzip
import io
import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from graphlib import TopologicalSorter

import pytest
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

from lineage_report import load
from lineage_report.page_format import BuiltReport
from lineage_report.resources import SAMPLE_HISTORY
from sample_data.make_history import history_csv

CONTENT = gzip.decompress(SAMPLE_HISTORY.read_bytes())
JOBS = list(csv.DictReader(io.StringIO(CONTENT.decode())))
END = datetime(2026, 12, 1)
CYCLE = ("retail.mart.loyalty", "retail.mart.customer_value")

# The tables that no job's query defines.
SOURCE_COLUMNS = {
    "erp.orders": "id customer_id store_id session_id placed_at total",
    "erp.order_items": "order_id sku quantity price_cents discount_cents created_at",
    "erp.customers": "id email city created_at updated_at",
    "erp.products": "sku title category_path list_price is_test",
    "erp.stores": "id name region floor_area",
    "erp.payments": "order_id method amount_cents fee_cents state captured_at",
    "erp.returns": "order_id sku quantity reason received_at",
    "erp.stock": "store_id sku on_hand counted_at",
    "information_schema.job_history": "job_id cru status pt_date",
}


def names(job, column):
    for name in job[column].split(","):
        if name and "__delta__" not in name:
            name = re.sub(r"(.*)_\$kafka\$_.*", r"KAFKA.\1", name)
            yield re.sub(r"(.*)_t_[0-9a-f]{32}$", r"VOLUME.\1", name)


def upstreams():
    graph = defaultdict(set)
    for job in JOBS:
        if job["job_type"] == "SQL_JOB":
            for table in names(job, "output_objects"):
                graph[table].update(names(job, "input_objects"))
    return dict(graph)


def last_days(days):
    return [job for job in JOBS if job["start_time"] >= str(END - timedelta(days=days))]


def cost_by_table(jobs):
    costs = Counter()
    for job in jobs:
        costs.update(dict.fromkeys(names(job, "output_objects"), float(job["cru"])))
    return costs


def reads_by_table(jobs):
    return Counter(name for job in jobs if not job["output_objects"] for name in names(job, "input_objects"))


def as_spark(text):
    """Rewrite the statements that only ClickZetta has as the CREATE TABLE with the same lineage."""
    for pattern, replacement in [
        (r"DYNAMIC TABLE (\S+).*? AS", r"TABLE \1 AS"),
        (r"COPY INTO VOLUME .*?FROM \((.*)\)\sFILE_FORMAT.*", r"\1"),
        (r"COPY INTO (\S+)\sFROM VOLUME \S+ (.*?)\sUSING.*", r"CREATE TABLE \1 \2"),
        (r"COPY INTO (\S+) FROM", r"CREATE TABLE \1 AS"),
        (r"read_kafka\(.*map\(\)\)", "(SELECT 1 AS value, 2 AS `timestamp`)"),
    ]:
        text = re.sub(pattern, replacement, text, flags=re.S)
    if shared := re.match(r"FROM \S+", text):
        inserts = text.split("INSERT")[1:]
        return ["INSERT" + insert.replace("WHERE", f"{shared[0]} WHERE") for insert in inserts]
    return [text]


def written_columns(statement):
    if isinstance(statement, exp.Merge):
        listed = statement.find(exp.Insert).this
        source = listed if isinstance(listed, exp.Tuple) else statement.args["using"].this
        return [column.alias_or_name for column in source.expressions]
    if isinstance(statement.this, exp.Schema):
        return [column.name for column in statement.this.expressions]
    partition = statement.find(exp.Partition)
    keys = [column.name for column in partition.find_all(exp.Column)] if partition else []
    return statement.expression.named_selects + keys


@pytest.fixture(scope="module")
def statements():
    """One run of each recurring job, with its syntax trees."""
    runs = {re.sub(r"\d+", "", job["job_text"]): job for job in JOBS}
    return [
        (job, [sqlglot.parse_one(text, "spark") for text in as_spark(job["job_text"])])
        for job in runs.values()
        if job["job_text"] and not job["job_text"].startswith("REFRESH")
    ]


def test_the_file_is_what_the_script_makes():
    assert history_csv() == CONTENT, "run: python sample_data/make_history.py"


def test_it_is_small_and_covers_thirty_whole_days():
    assert len(CONTENT) < 2_000_000
    assert str(END - timedelta(hours=1)) <= JOBS[-1]["start_time"] < str(END)
    assert last_days(30) == JOBS
    assert len({job["start_time"][:10] for job in JOBS}) == 30
    assert len({job["job_id"] for job in JOBS}) == len(JOBS)


def test_the_graph_fits_one_screen_and_has_one_cycle():
    graph = upstreams()
    first, second = CYCLE
    assert second in graph[first]
    graph[second].remove(first)
    layers = {}
    for table in TopologicalSorter(graph).static_order():
        layers[table] = max((layers[upstream] + 1 for upstream in graph.get(table, ())), default=0)
    widths = Counter(layers.values())
    assert 65 <= len(layers) <= 75
    assert 7 <= len(widths) <= 8
    assert max(widths.values()) <= 14


def test_object_lists_agree_with_the_sql(statements):
    for job, trees in statements:
        in_sql = {f"{t.db}.{t.name}" for tree in trees for t in tree.find_all(exp.Table) if t.db}
        written = {f"{t.db}.{t.name}" for tree in trees if tree.this for t in [tree.this.find(exp.Table)]}
        for column, expected in [("input_objects", in_sql - written), ("output_objects", written)]:
            tables = [name for name in names(job, column) if not name.startswith(("KAFKA.", "VOLUME."))]
            assert {name.split(".", 1)[1] for name in tables} == expected, job["job_text"]


def test_every_column_read_is_one_that_was_written(statements):
    trees = [tree for _, job_trees in statements for tree in job_trees]
    schema = defaultdict(dict)
    for name, columns in SOURCE_COLUMNS.items():
        database, table = name.split(".")
        schema[database][table] = dict.fromkeys(columns.split(), "unknown")
    for tree in trees:
        if tree.this:
            target = tree.this.find(exp.Table)
            schema[target.db][target.name] = dict.fromkeys(written_columns(tree), "unknown")
    queries = [query for tree in trees if (query := tree.find(exp.Query))]
    assert len(queries) > 60
    for query in queries:
        assert qualify(query.copy(), schema=dict(schema), dialect="spark", validate_qualify_columns=True)


@pytest.mark.parametrize(
    ("column", "pattern"),
    [
        ("input_objects", r"_\$kafka\$_[0-9a-f]{32}"),
        ("input_objects", r"_t_[0-9a-f]{32}"),
        ("output_objects", r"_t_[0-9a-f]{32}"),
        ("output_objects", "__delta__"),
        ("output_objects", r"clean\.orders,.*bad_orders"),
        ("input_objects", "system_meta_warehouse"),
        ("job_type", "COMPACTION_JOB"),
        ("status", "FAILED"),
        ("job_creator", "dashboards"),
        ("job_creator", "analytics"),
        ("job_text", "MERGE INTO"),
        ("job_text", r"DYNAMIC TABLE mart\.live_stock .* AS"),
        ("job_text", "explode"),
        ("job_text", "UNION ALL"),
    ],
)
def test_the_last_week_shows(column, pattern):
    assert any(re.search(pattern, job[column]) for job in last_days(7))


@pytest.mark.parametrize("days", [3, 15])
def test_sessions_rose_most(days):
    latest = cost_by_table(last_days(days))
    earlier = cost_by_table(last_days(2 * days)) - latest
    [(table, rise)] = (latest - earlier).most_common(1)
    assert table == "retail.core.sessions"
    assert rise > 0.7 * earlier[table]


@pytest.mark.parametrize("days", [7, 30])
def test_a_costly_branch_has_no_reads(days):
    graph = upstreams()
    pending = [*reads_by_table(last_days(days)), *(table for table in graph if table.startswith("VOLUME."))]
    unread = set(graph)
    while pending:
        if (table := pending.pop()) in unread:
            unread.remove(table)
            pending.extend(graph[table])
    branch = {"retail.ml.browsing", "retail.ml.affinity", "retail.ml.suggestions"}
    assert unread == branch | {"retail.report.old_sales"}
    costs = cost_by_table(last_days(days))
    assert sum(costs[table] for table in branch) > 0.15 * costs.total()


def test_one_table_is_rebuilt_hourly_and_another_weekly():
    week = [job for job in last_days(7) if job["status"] == "SUCCEED"]
    writes = Counter(name for job in week for name in names(job, "output_objects"))
    assert writes["retail.mart.live_stock"] == 7 * 24
    assert reads_by_table(week)["retail.mart.live_stock"] == 1
    assert writes["retail.mart.cohorts"] == 1


def test_every_column_is_defined_and_none_is_inferred(tmp_path):
    page = load(sample=True, days=30).write_html(tmp_path / "page.html")
    columns = BuiltReport(page).part("columns")
    assert columns["inferred"] == []
    details = zip(columns["names"], columns["types"], columns["descriptions"], strict=True)
    assert [name for name, data_type, text in details if name and not (data_type and text)] == []
