"""A stand-in for BigQuery: bqemulator runs the SQL, behind a front that adds what the emulator lacks.

The front serves the job calls of the REST API and a token endpoint. It points the regional
INFORMATION_SCHEMA views at tables that tests fill, counts bytes, and answers with errors on request.
Import the fixtures `bigquery` and `bigquery_server` into a test module to use it.
"""

import json
import re
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import duckdb
import pytest

from tests import parts
from tests.servers import free_port, wait_for_port

PROJECT = "acme-prod"
TOKEN = "test-only-access-token"
MINIMUM_BILLED = 10 * 2**20
PAGE_ROWS = 50_000


def _strings(*names):
    return dict.fromkeys(names, "STRING")


_TABLE = _strings("project_id", "dataset_id", "table_id")
_NAME = _strings("table_catalog", "table_schema", "table_name")
# The documented columns that matter here. A dict is a record, and a list is a repeated field.
VIEWS = {
    "JOBS": {
        **dict.fromkeys(("creation_time", "start_time", "end_time"), "TIMESTAMP"),
        **_strings("project_id", "user_email", "job_id", "parent_job_id", "job_type", "statement_type"),
        **_strings("priority", "query", "state", "reservation_id", "edition", "transaction_id"),
        **dict.fromkeys(("total_bytes_processed", "total_bytes_billed", "total_slot_ms"), "INTEGER"),
        "cache_hit": "BOOLEAN",
        "error_result": _strings("reason", "location", "debug_info", "message"),
        "destination_table": _TABLE,
        "referenced_tables": [_TABLE],
        "referenced_logical_views": [_TABLE],
        "labels": [_strings("key", "value")],
        "session_info": _strings("session_id"),
        "query_info": {"query_hashes": _strings("normalized_literals")},
    },
    "TABLES": {**_NAME, **_strings("table_type", "ddl")},
    "VIEWS": {**_NAME, **_strings("view_definition", "use_standard_sql")},
    "TABLE_OPTIONS": {**_NAME, **_strings("option_name", "option_type", "option_value")},
    "COLUMNS": {
        **_NAME,
        **_strings("column_name", "data_type", "is_hidden", "is_system_defined"),
        "ordinal_position": "INTEGER",
    },
    "COLUMN_FIELD_PATHS": {
        **_NAME,
        **_strings("column_name", "field_path", "data_type", "description"),
        "policy_tags": ["STRING"],
    },
}
# The HTTP status and the reason follow BigQuery's "Error messages" page.
ERRORS = {
    "jobs.create": (
        403,
        "accessDenied",
        f"Access Denied: Project {PROJECT}: User does not have bigquery.jobs.create permission in project "
        f"{PROJECT}.",
    ),
    "denied": (
        403,
        "accessDenied",
        "Access Denied: Table {table}: User does not have permission to query table {table}, or perhaps it "
        "does not exist.",
    ),
    "disabled": (
        403,
        "accessNotConfigured",
        f"BigQuery API has not been used in project {PROJECT} before or it is disabled.",
    ),
    "timeout": (400, "stopped", "Job execution was cancelled: Job timed out after 10 min 0 sec"),
    "resourcesExceeded": (400, "resourcesExceeded", "Resources exceeded during query execution."),
    "responseTooLarge": (403, "responseTooLarge", "Response too large to return."),
}
_VIEW = re.compile(r"(?:`?([\w:.-]+)`?\.)?`region-([\w-]+)`\.INFORMATION_SCHEMA\.(\w+)", re.I)
# The emulator downloads DuckDB's spatial extension as it starts. No test needs it, or may use the network.
_LAUNCHER = """
from bqemulator.cli import main
from bqemulator.storage.engine import DuckDBEngine
DuckDBEngine._load_spatial = lambda self: self._connection.execute("set autoinstall_known_extensions = false")
main()
"""


class Refusal(Exception):
    """An error answer, with its HTTP status, reason and message."""


@dataclass
class Query:
    sql: str
    dry_run: bool
    configuration: dict
    location: str
    project: str
    rows: int = 0
    answer_bytes: int = 0


def _duckdb_type(kind):
    if isinstance(kind, list):
        return f"{_duckdb_type(kind[0])}[]"
    if isinstance(kind, dict):
        return "struct({})".format(", ".join(f'"{name}" {_duckdb_type(k)}' for name, k in kind.items()))
    return {"INTEGER": "bigint", "TIMESTAMP": "timestamptz"}.get(kind, kind)


def _field(name, kind):
    if isinstance(kind, list):
        return {**_field(name, kind[0]), "mode": "REPEATED"}
    if isinstance(kind, dict):
        return {"name": name, "type": "RECORD", "fields": [_field(*each) for each in kind.items()]}
    return {"name": name, "type": kind}


class BigQuery:
    project = PROJECT
    region = "us"

    def __init__(self, emulator_port, folder):
        self._port, self._folder, self._filled = emulator_port, folder, set(VIEWS)
        self.environment = {}
        self._emulator("datasets", {"datasetReference": {"projectId": PROJECT, "datasetId": "standin"}})
        self._tables, self._loads = {}, 0
        self.reset()

    def reset(self):
        self.queries, self._jobs, self._failures = [], {}, []
        self.bytes_per_query = MINIMUM_BILLED
        self.login_expired = False
        for view in list(self._filled):
            self.fill(view, [])
        self._filled.clear()

    def fill(self, view, rows, without=()):
        """Replace a view's rows with dicts or a Parquet file. Absent columns are null, or empty arrays.

        The view then lacks the columns in `without`.
        """
        columns = {name: kind for name, kind in VIEWS[view].items() if name not in without}
        types = {name: _duckdb_type(kind) for name, kind in columns.items()}
        self._loads += 1
        table = f"{view.lower()}_{self._loads}"
        parquet = self._folder / "bucket" / "rows.parquet"
        with duckdb.connect() as db:
            db.execute("set TimeZone = 'UTC'")
            if isinstance(rows, Path):
                given = db.read_parquet(str(rows))
            else:
                path = self._folder / "rows.json"
                with path.open("w") as file:
                    file.writelines(json.dumps(row, default=str) + "\n" for row in rows)
                given = db.sql(f"from read_json('{path}', columns = {types}, format = 'newline_delimited')")
            selects = []
            for name, kind in types.items():
                value = f'"{name}"::{kind}' if name in given.columns else f"null::{kind}"
                selects.append((f"coalesce({value}, [])" if kind.endswith("[]") else value) + f' as "{name}"')
            given.select(", ".join(selects)).write_parquet(str(parquet))
        reference = {"projectId": PROJECT, "datasetId": "standin", "tableId": table}
        schema = {"fields": [_field(*each) for each in columns.items()]}
        self._emulator("datasets/standin/tables", {"tableReference": reference, "schema": schema})
        load = {"destinationTable": reference, "sourceUris": ["gs://bucket/rows.parquet"]}
        self._emulator("jobs", {"configuration": {"load": {**load, "sourceFormat": "PARQUET"}}})
        if view in self._tables:
            self._emulator(f"datasets/standin/tables/{self._tables[view]}", None, "DELETE")
        self._tables[view] = table
        self._filled.add(view)

    def fill_jobs(self, rows, without=()):
        self.fill("JOBS", rows, without)

    def fail(self, error, when="", times=None):
        """Answer with one of ERRORS to the queries that contain `when`, or for which `when(sql)` is true."""
        self._failures.append({"error": error, "when": when, "times": times})

    def run(self, sql):
        """Run SQL unrecorded, and return the rows as dicts of the values that the real client gives."""
        from google.cloud.bigquery import SchemaField
        from google.cloud.bigquery._helpers import _rows_from_json

        answer = self._execute(sql, self.region)
        schema = [SchemaField.from_api_repr(each) for each in answer.get("schema", {}).get("fields", [])]
        return [dict(row.items()) for row in _rows_from_json(answer.get("rows", []), schema)]

    @property
    def downloaded_bytes(self):
        return sum(query.answer_bytes for query in self.queries)

    def _emulator(self, path, body, method="POST"):
        connection = HTTPConnection("127.0.0.1", self._port)
        try:
            headers = {"Content-Type": "application/json"}
            connection.request(method, f"/bigquery/v2/projects/{PROJECT}/{path}", json.dumps(body), headers)
            answer = json.loads(connection.getresponse().read() or "{}")
        finally:
            connection.close()
        error = answer.get("error") or answer.get("status", {}).get("errorResult")
        if error := error or next(iter(answer.get("errors", [])), None):
            raise Refusal(400, "invalidQuery", error["message"])
        return answer

    def _execute(self, sql, location):
        def table(match):
            project, region, view = match[1] or PROJECT, match[2].lower(), match[3].upper()
            if project != PROJECT:
                raise Refusal(404, "notFound", f"Not found: Project {project}")
            if region != location.lower():
                raise Refusal(404, "notFound", f"Not found: Table {match[0]} was not found in {location}")
            name = f"`{PROJECT}.standin.{self._tables[view.removesuffix('_BY_PROJECT')]}`"
            # Another region is valid, and has nothing of this project.
            return name if region == self.region else f"(select * from {name} where false)"

        request = {"query": _VIEW.sub(table, sql), "useLegacySql": False, "maxResults": 10**9}
        return self._emulator("queries", {**request, "useQueryCache": False})

    def _raise_failures(self, query):
        for failure in self._failures:
            when, (status, reason, message) = failure["when"], ERRORS[failure["error"]]
            # A dry run checks access, but cannot run out of time or memory.
            if failure["times"] == 0 or (query.dry_run and not reason.startswith("access")):
                continue
            if when(query.sql) if callable(when) else when in query.sql:
                failure["times"] = failure["times"] and failure["times"] - 1
                view = _VIEW.search(query.sql)
                table = f"{view[1]}:region-{view[2]}.INFORMATION_SCHEMA.{view[3]}" if view else ""
                raise Refusal(status, reason, message.format(table=table))

    def _insert_job(self, project, job):
        settings, reference = job["configuration"], job["jobReference"]
        sql, location = settings["query"]["query"], reference.get("location", "US")
        query = Query(sql, bool(settings.get("dryRun")), settings, location, project)
        self.queries.append(query)
        if not project.startswith("acme-"):
            raise Refusal(404, "notFound", f"Not found: Project {project}")
        if not re.fullmatch(r"us|eu|(us|europe|asia)-[a-z]+\d", location.lower()):
            raise Refusal(400, "invalid", f"Invalid value for location: {location} is not a valid value")
        scanned = self.bytes_per_query(sql) if callable(self.bytes_per_query) else self.bytes_per_query
        statistics = {"totalBytesProcessed": str(scanned)}
        job |= {"status": {"state": "DONE"}, "statistics": {"query": statistics}}
        if query.dry_run:
            self._raise_failures(query)
            statistics["schema"] = self._execute(f"select * from (\n{sql}\n) limit 0", location)["schema"]
            return job
        answer = None
        try:
            self._raise_failures(query)
            billed, limit = max(scanned, MINIMUM_BILLED), int(settings["query"].get("maximumBytesBilled", 0))
            if 0 < limit < billed:
                message = f"Query exceeded limit for bytes billed: {limit}. {billed} or higher required."
                raise Refusal(400, "bytesBilledLimitExceeded", message)
            answer = self._execute(sql, location)
            statistics["totalBytesBilled"] = str(billed)
            query.rows = len(answer.get("rows", []))
        except Refusal as refusal:
            error = {"reason": refusal.args[1], "message": refusal.args[2]}
            job["status"] |= {"errorResult": error, "errors": [error]}
        self._jobs[reference["jobId"]] = job, query, answer
        return job

    def respond(self, url, body):
        """The JSON text that answers one request to the front."""
        parts = urlsplit(url)
        _, project, kind, *rest = parts.path.removeprefix("/bigquery/v2/").split("/")
        if not rest:
            return json.dumps(self._insert_job(project, json.loads(body)))
        job, query, answer = self._jobs[rest[0]]
        if kind == "jobs":
            return json.dumps(job)
        if answer is None:
            raise Refusal(400, *job["status"]["errorResult"].values())
        given = dict(parse_qsl(parts.query))
        start = int(given.get("pageToken", 0))
        end = start + min(int(given.get("maxResults", PAGE_ROWS)), PAGE_ROWS)
        page = {"jobReference": job["jobReference"], "jobComplete": True, "totalRows": str(query.rows)}
        page |= {"schema": answer["schema"], "rows": answer.get("rows", [])[start:end]}
        text = json.dumps(page | ({"pageToken": str(end)} if end < query.rows else {}))
        query.answer_bytes += len(text)
        return text


class _Front(BaseHTTPRequestHandler):
    def do_POST(self):
        standin, status = self.server.standin, 200
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            if self.path == "/token" and standin.login_expired:
                status, text = 400, '{"error": "invalid_grant", "error_description": "Token has expired."}'
            elif self.path == "/token":
                text = json.dumps({"access_token": TOKEN, "expires_in": 3600})
            elif self.headers.get("Authorization") != f"Bearer {TOKEN}":
                raise Refusal(401, "authError", "Request had invalid authentication credentials.")
            else:
                text = standin.respond(self.path, body)
        except Refusal as refusal:
            status, reason, message = refusal.args
            errors = [{"reason": reason, "message": message}]
            text = json.dumps({"error": {"code": status, "message": message, "errors": errors}})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


def _login(folder, url):
    """Write a service account's key, and return the environment that keeps the client on loopback."""
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "client_email": f"lineage@{PROJECT}.iam.gserviceaccount.com"}
    account |= {"project_id": PROJECT, "private_key": key.decode(), "token_uri": f"{url}/token"}
    (folder / "key.json").write_text(json.dumps(account))
    return {
        "BIGQUERY_EMULATOR_HOST": url,
        "GOOGLE_APPLICATION_CREDENTIALS": str(folder / "key.json"),
        "CLOUDSDK_CONFIG": str(folder / "no-gcloud"),
        # google-auth reads these three when it is imported.
        "NO_GCE_CHECK": "true",
        "GCE_METADATA_HOST": urlsplit(url).netloc,
        "GCE_METADATA_IP": urlsplit(url).netloc,
        "GOOGLE_SDK_EXPERIMENTAL_PYTHON_REGIONAL_ACCESS_BOUNDARY_LOOKUP_ENABLED": "false",
        "GOOGLE_AUTH_TRUST_BOUNDARY_ENABLED": "false",
        "GOOGLE_API_USE_CLIENT_CERTIFICATE": "false",
        "no_proxy": "127.0.0.1",
    }


@contextmanager
def serve(folder):
    """Start the emulator and its front. Set the result's `environment` before the client is imported."""
    python = Path(parts.BQEMULATOR.find()).with_name("python")
    (folder / "bucket").mkdir(parents=True)
    port = free_port()
    off = ("METRICS_ENABLED", "TRACING_ENABLED", "ENABLE_FORMAT_EXTENSIONS")
    settings = {f"BQEMU_{name}": "false" for name in off} | {"BQEMU_GCS_LOCAL_ROOT": str(folder)}
    command = [python, "-c", _LAUNCHER, "start", "--rest-host=127.0.0.1", f"--rest-port={port}"]
    command += ["--grpc-host=127.0.0.1", "--grpc-port=0", "--log-level=error"]
    log = folder / "emulator.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=settings, cwd=folder, stdout=output, stderr=output) as process,
        ThreadingHTTPServer(("127.0.0.1", 0), _Front) as front,
    ):
        threading.Thread(target=front.serve_forever, daemon=True).start()
        try:
            wait_for_port(port, process, log)
            front.standin = BigQuery(port, folder)
            front.standin.environment = _login(folder, f"http://127.0.0.1:{front.server_port}")
            yield front.standin
        finally:
            process.kill()
            front.shutdown()


@pytest.fixture(scope="session")
def bigquery_server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("bigquery")) as standin:
        yield standin


@pytest.fixture
def bigquery(bigquery_server, monkeypatch):
    """The stand-in with empty views, and this process's environment pointed at it."""
    for name, value in bigquery_server.environment.items():
        monkeypatch.setenv(name, value)
    bigquery_server.reset()
    return bigquery_server
