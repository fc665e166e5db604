"""A day in Unity Catalog's system tables, in their documented shape, and a connector that runs on Spark."""

import csv
import json
from types import SimpleNamespace

TOKEN = "dapi-test-only-token"
WINDOW = {"days": 1, "until": "2026-03-02"}
_LINEAGE = (
    "workspace_id string, entity_type string, entity_id string, entity_run_id string, event_id string, "
    "statement_id string, event_time timestamp, event_date date, created_by string, "
    "source_table_full_name string, source_path string, source_type string, "
    "target_table_full_name string, target_path string, target_type string, direct_access boolean"
)
SCHEMAS = {
    "access.table_lineage": _LINEAGE,
    "access.column_lineage": f"{_LINEAGE}, source_column_name string, target_column_name string",
    "query.history": (
        "statement_id string, execution_status string, compute struct<type:string,warehouse_id:string>, "
        "start_time timestamp, end_time timestamp, total_task_duration_ms bigint"
    ),
    "billing.usage": (
        "record_id string, workspace_id string, usage_start_time timestamp, usage_date date, "
        "usage_unit string, usage_quantity decimal(38,18), "
        "usage_metadata struct<warehouse_id:string,job_run_id:string,dlt_update_id:string>"
    ),
    "information_schema.tables": (
        "table_catalog string, table_schema string, table_name string, storage_path string"
    ),
}


def at(time):
    return f"2026-03-01T{time}:00.000+00:00"


def pair(event, time, source, target, entity=(None, None, None), statement=None, **more):
    row = dict(zip(("entity_type", "entity_id", "entity_run_id"), entity, strict=True))
    row |= {"workspace_id": "77", "event_id": event, "statement_id": statement, "event_time": at(time)}
    for side, name in (("source", source), ("target", target)):
        if name and "/" in name:
            row |= {f"{side}_path": name, f"{side}_type": "PATH"}
        elif name:
            row |= {f"{side}_table_full_name": f"main.s.{name}", f"{side}_type": "TABLE"}
    return row | {"event_date": "2026-03-01", "created_by": "someone@example.com"} | more


def query(statement, start, end, task_ms, status="FINISHED"):
    return {
        "statement_id": statement,
        "execution_status": status,
        "compute": {"type": "WAREHOUSE", "warehouse_id": "w1"},
        "start_time": at(start),
        "end_time": at(end),
        "total_task_duration_ms": task_ms,
    }


def usage(record, time, quantity, workspace="77", unit="DBU", **metadata):
    return {
        "record_id": record,
        "workspace_id": workspace,
        "usage_start_time": at(time),
        "usage_date": "2026-03-01",
        "usage_unit": unit,
        "usage_quantity": quantity,
        "usage_metadata": {"warehouse_id": None, "job_run_id": None, "dlt_update_id": None} | metadata,
    }


JOB, NOTEBOOK = ("JOB", "12", "900"), ("NOTEBOOK", "34", "5")
ROWS = {
    "access.table_lineage": [
        pair("e1", "01:10", "a", "x", JOB),
        pair("e1", "01:10", "b", "y", JOB, target_path="s3://lake/y"),
        pair("e2", "01:20", "x", "s3://key:secret@lake/out,1.csv?sig=secret", JOB),
        pair("e3", "02:10", "x", "z", statement="s1"),
        pair("e4", "02:20", "z", None, ("DASHBOARD_V3", "d1", None), "s2"),
        pair("e5", "02:30", "a", "never", statement="s3"),
        pair("e6", "05:00", "c", "s3://lake/y/day=1/", NOTEBOOK),
        pair("e7", "05:10", "dbfs:/Users/someone@example.com/in", "n", NOTEBOOK),
        pair("e8", "06:00", "a", "v", target_type="VIEW"),
        pair("e9", "06:00", "old", "x", event_time="2026-02-28T23:00:00.000+00:00"),
    ],
    "access.column_lineage": [
        pair("e1", "01:10", "a", "x", JOB, source_column_name="id", target_column_name="a_id"),
        pair("e4", "02:20", "z", None, source_column_name="total"),
    ],
    "query.history": [
        query("s1", "02:10", "02:11", 6000),
        query("s2", "02:20", "02:21", 2000),
        query("s3", "02:30", "02:31", 1000, "FAILED"),
        query("no-lineage", "02:30", "03:30", 2000),
    ],
    "billing.usage": [
        usage("u1", "01:00", 9, job_run_id="900"),
        usage("u2", "01:00", -9, job_run_id="900"),
        usage("u3", "01:00", 8, job_run_id="900"),
        usage("u4", "02:00", 10, warehouse_id="w1"),
        usage("u5", "03:00", 2, warehouse_id="w1"),
        usage("u6", "05:00", 5),
        usage("u7", "05:00", 100, workspace="another-region"),
        usage("u8", "05:00", 100, unit="GB"),
    ],
    "information_schema.tables": [
        {"table_catalog": "main", "table_schema": "s", "table_name": "y", "storage_path": "s3://lake/y/"}
    ],
}


def download(table, path):
    """As the SQL editor saves a result: structs as JSON, and nulls as a word."""
    names = [column.split()[0] for column in SCHEMAS[table].split(", ")]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(names)
        for row in ROWS[table]:
            cells = (row.get(name) for name in names)
            writer.writerow(cell if isinstance(cell, str) else json.dumps(cell) for cell in cells)
    return path


def connector(run):
    """`databricks.sql`, answering with `run(sql)`, which returns column names and rows."""

    class Cursor:
        def execute(self, sql):
            names, self.rows = run(sql)
            self.description = [(name,) for name in names]

        def fetchall(self):
            return self.rows

        def close(self):
            pass

    def connect(server_hostname, http_path, access_token, enable_telemetry, session_configuration):
        assert (enable_telemetry, session_configuration) == (False, {"timezone": "UTC"})
        if access_token != TOKEN:
            raise RuntimeError(f"Invalid access token {access_token}")
        return SimpleNamespace(cursor=Cursor, close=lambda: None)

    return SimpleNamespace(connect=connect)
