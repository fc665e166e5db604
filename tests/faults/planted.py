"""Sources with markup, a formula or a secret in each field that their author controls."""

import csv
import json
from pathlib import Path

MARKUP = "=1+1<img src=x onerror=window.ran=1>\x1b[2J'&amp;|]"
SECRET = "hunter2hunter2"
TABLE = f"{MARKUP}.s.</script>{MARKUP}"
URL = f"https://me:{SECRET}@example.invalid/a?token={SECRET}"


def plant():
    """Writes them, and a config, in the current folder. Returns their names."""
    sql = f"""create table w.s.made as select "{MARKUP}", '{SECRET}' as b from w.s.start; -- {SECRET}\n"""
    Path(f"{MARKUP}.sql").write_text(f"{sql}selec '{SECRET}' from (;\nselect '{SECRET}", "utf-8")
    with Path("jobs.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["job_id", "start_time", "cru", "input_objects", "output_objects", "job_text"])
        text = f"insert into `{TABLE}` select '{SECRET}' as `{MARKUP}` from w.s.start /* {SECRET} */"
        for day in range(1, 5):
            rows.writerow([f"{MARKUP}{day}", f"2026-12-0{day} 12:00:00", 1, "w.s.start", TABLE, text])
    model = {"resource_type": "model", "name": MARKUP, "schema": "s", "description": MARKUP}
    model |= {"compiled_code": f"select '{SECRET}' as a", "original_file_path": MARKUP}
    model |= {"relation_name": f'"s"."{MARKUP}"'}
    model["columns"] = {MARKUP: {"description": MARKUP, "data_type": MARKUP}}
    exposure = {"resource_type": "exposure", "description": MARKUP, "depends_on": {"nodes": ["m"]}}
    version = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    manifest = {
        "metadata": {"dbt_schema_version": version, "project_name": MARKUP, "adapter_type": "postgres"},
        "nodes": {"m": model},
        "exposures": {MARKUP: exposure | {"url": URL}, "e": exposure | {"url": "javascript:window.ran=1"}},
    }
    Path("manifest.json").write_text(json.dumps(manifest))
    facets = {"documentation": {"description": MARKUP}, "schema": {"fields": [{"name": MARKUP}]}}
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2026-12-04T11:00:00Z",
        "run": {"runId": "1", "facets": {"errorMessage": {"message": SECRET}}},
        "job": {"namespace": URL, "name": MARKUP, "facets": {"sql": {"query": sql}}},
        "inputs": [
            {"namespace": f"postgres://me:{SECRET}@db:5432", "name": f"d.s.{MARKUP}", "facets": facets},
            {"namespace": f"s3://key:{SECRET}@bucket", "name": f"/path?X-Amz-Signature={SECRET}"},
            {"namespace": f"jdbc:sqlserver://db;password={SECRET}", "name": "d.s.t"},
        ],
        "outputs": [{"namespace": URL, "name": MARKUP}],
    }
    Path("events.jsonl").write_text(json.dumps(event) + "\n")
    Path("lineage-report.toml").write_text(f"price = 2\ncurrency = {json.dumps(MARKUP)}\n")
    return ["jobs.csv", f"{MARKUP}.sql", "manifest.json", "events.jsonl"]
