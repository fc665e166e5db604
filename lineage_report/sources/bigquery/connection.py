"""Runs queries in one BigQuery project and region, through the `bigquery` extra, under a cap on bytes."""

import importlib
import logging
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from lineage_report.errors import LineageError, UsageError, WarehouseTimeout
from lineage_report.jobs.warehouse import Answer, driver_message

log = logging.getLogger(__name__)

GB = 2**30
# BigQuery bills at least this for a query on INFORMATION_SCHEMA.
MINIMUM_BILLED = 10 * 2**20
QUERY_SECONDS = 600
_REQUEST_SECONDS = 120
_PAGE_ROWS = 50_000
# Older projects have their domain in front, as in `example.com:sales`.
_PROJECT_ID = re.compile(r"(?:[a-z0-9][a-z0-9.-]*:)?[a-z][a-z0-9-]{0,28}[a-z0-9]")
_REGION = re.compile(r"[a-z]+(?:-[a-z0-9]+)*")
_LOG_IN = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS to a key file."


def region_name(given: str) -> str:
    """Return a region as INFORMATION_SCHEMA spells it after `region-`, such as `us` for `region-US`."""
    region = given.lower().removeprefix("region-")
    if not _REGION.fullmatch(region):
        raise UsageError(f"{given!r} is not a BigQuery region. Give one such as us, eu or europe-west2.")
    return region


class Project:
    """A connection to `project`. Its queries are jobs of `billing_project`, by default the same project."""

    def __init__(self, project: str, region: str, max_gb: float, billing_project: str | None = None) -> None:
        self.project = _project_id(project)
        self.billing_project = _project_id(billing_project or project)
        self.region = region_name(region)
        if not 0 < max_gb < math.inf:
            raise UsageError(f"max_gb must be a number above 0, not {max_gb:g}.")
        self.max_gb = max_gb
        self.billed_bytes = 0
        self._credentials: Any = None
        # With no handler, Python prints a library's warnings to stderr.
        for name in ("google", "urllib3"):
            if not logging.getLogger(name).handlers:
                logging.getLogger(name).addHandler(logging.NullHandler())
        with self._explained():
            try:
                self._bigquery = importlib.import_module("google.cloud.bigquery")
            except ImportError:
                raise LineageError(
                    'The BigQuery client is not installed. Run `pip install ".[bigquery]"` in a clone.'
                ) from None
            auth = importlib.import_module("google.auth")
            self._credentials, _ = auth.default(scopes=self._bigquery.Client.SCOPE)
            # The client sends no telemetry. Its OpenTelemetry spans go nowhere unless a program exports them.
            self._client = self._bigquery.Client(
                project=self.billing_project,
                credentials=self._credentials,
                location=self.region.upper() if self.region in ("us", "eu") else self.region,
            )
            self._retry = self._bigquery.DEFAULT_RETRY.with_timeout(_REQUEST_SECONDS)

    def view(self, name: str) -> str:
        """The quoted name of a regional INFORMATION_SCHEMA view, such as JOBS."""
        return f"`{self.project}`.`region-{self.region}`.INFORMATION_SCHEMA.{name}"

    def estimate(self, sql: str) -> int:
        """The bytes that a query would scan. Asking is free."""
        with self._explained(sql):
            return int(self._start(sql, dry_run=True).total_bytes_processed or 0)

    def columns_of(self, view: str) -> set[str]:
        """The top-level columns of a view, given as `JOBS` or by its quoted name. Asking is free."""
        sql = f"select * from {view if '`' in view else self.view(view)}"
        with self._explained(sql):
            return {column.name.lower() for column in self._start(sql, dry_run=True).schema}

    def run(self, sql: str) -> Answer:
        scanned = max(self.estimate(sql), MINIMUM_BILLED)
        left = int(self.max_gb * GB) - self.billed_bytes
        if scanned > left:
            raise self._over_cap(f"{scanned / GB:,.2f} GB")
        log.info(
            "The next BigQuery query will scan %.2f GB of the %.2f GB left under max_gb=%g.",
            *(scanned / GB, left / GB, self.max_gb),
            extra={"must_be_seen": True},
        )
        with self._explained(sql):
            job = self._start(sql, maximum_bytes_billed=left, job_timeout_ms=QUERY_SECONDS * 1000)
            try:
                result = job.result(page_size=_PAGE_ROWS, retry=self._retry, job_retry=None)
            except Exception as error:
                # BigQuery may bill a job that it stopped, up to all that the job would have scanned.
                if _is_timeout(error):
                    self.billed_bytes += job.total_bytes_billed or scanned
                raise
            self.billed_bytes += job.total_bytes_billed or 0
            # A slice is the row's own tuple, whereas `values()` makes a deep copy.
            rows: list[Sequence[object]] = [row[:] for row in result]
            return [column.name.lower() for column in result.schema], rows

    def close(self) -> None:
        self._client.close()

    def _start(self, sql: str, **settings: object) -> Any:
        config = self._bigquery.QueryJobConfig(labels={"tool": "lineage-report"}, **settings)
        # A job that the client restarted by itself would be billed without being counted.
        return self._client.query(
            sql, job_config=config, retry=self._retry, timeout=_REQUEST_SECONDS, job_retry=None
        )

    def _over_cap(self, amount: str) -> LineageError:
        return LineageError(
            f"The next BigQuery query would scan {amount}, and {self.billed_bytes / GB:,.2f} GB of this "
            f"run's cap of {self.max_gb:g} GB is used. Raise the cap with ?max_gb=N at the end of the URL, "
            "or ask for fewer --days."
        )

    @contextmanager
    def _explained(self, sql: str = "") -> Iterator[None]:
        """Silence the client's warnings, and turn its errors into one line with the cause and the remedy."""
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except LineageError:
            raise
        except Exception as error:  # the client lets the errors of its HTTP and login libraries through
            raise self._explain(error, sql) from None

    def _explain(self, error: Exception, sql: str) -> LineageError:
        reason, text = _reason_and_message(error)
        secrets = (getattr(self._credentials, name, None) for name in ("token", "refresh_token"))
        said = driver_message(text, [each for each in secrets if isinstance(each, str)])
        said = said.rstrip(".")
        kind, status = type(error).__name__, getattr(error, "code", None)
        if kind == "DefaultCredentialsError" or not self._credentials:
            # The library's own message may quote the key file.
            return LineageError(f"BigQuery found no usable Application Default Credentials. {_LOG_IN}")
        if kind in ("RefreshError", "ReauthFailError") or status == 401:
            return LineageError(f"The Google login has expired or was refused ({said}). {_LOG_IN}")
        if _is_timeout(error):
            return WarehouseTimeout(f"BigQuery gave up on the query: {said}.")
        if reason == "bytesBilledLimitExceeded":
            return self._over_cap("more than is left")
        if reason == "accessNotConfigured" or re.search("has not (been used in|enabled BigQuery)", text):
            return LineageError(
                f"The BigQuery API is off, or the project does not exist ({said}). "
                f"Run `gcloud services enable bigquery.googleapis.com --project={self.billing_project}`."
            )
        if re.search("Not found: Project|Invalid project ID|Cannot parse .* as CloudRegion", text):
            return UsageError(
                f"BigQuery knows no such project ({said}). `gcloud projects list` gives the IDs."
            )
        if reason == "accessDenied" and "VPC Service Controls" not in text:
            return self._missing_role(text, said, sql)
        if reason in ("invalid", "notFound") and re.search("location|region", text, re.I):
            return UsageError(
                f"BigQuery cannot read {self.project} in the region {self.region} ({said}). "
                f"`bq ls --format=prettyjson --project_id={self.project}` gives each dataset's location."
            )
        if kind in ("RetryError", "TransportError", "ConnectionError"):
            return LineageError(f"Cannot reach BigQuery: {said}. Check the network and HTTPS_PROXY.")
        return LineageError(f"BigQuery could not run a query: {said}.")

    def _missing_role(self, text: str, said: str, sql: str) -> LineageError:
        if "bigquery.jobs.create" in text:
            project, role = self.billing_project, "roles/bigquery.jobUser"
        elif "INFORMATION_SCHEMA.JOBS" in sql:
            project, role = self.project, "roles/bigquery.resourceViewer"
        else:
            project, role = self.project, "roles/bigquery.metadataViewer"
        account = getattr(self._credentials, "service_account_email", "")
        member = f"serviceAccount:{account}" if "@" in account else "user:YOUR_EMAIL"
        return LineageError(
            f"The login needs the role {role} on the project {project} ({said}). An administrator can run "
            f"`gcloud projects add-iam-policy-binding {project} --member={member} --role={role}`."
        )


def _project_id(given: str) -> str:
    if not _PROJECT_ID.fullmatch(given.lower()):
        raise UsageError(f"{given!r} is not a Google Cloud project ID. `gcloud projects list` gives the IDs.")
    return given.lower()


def _reason_and_message(error: Exception) -> tuple[str, str]:
    """BigQuery's own reason code and message, without the request's URL that the client adds."""
    for detail in getattr(error, "errors", None) or ():
        if isinstance(detail, dict):
            return detail.get("reason", ""), detail.get("message", "")
    return "", str(error.args[0]) if error.args else type(error).__name__


def _is_timeout(error: Exception) -> bool:
    """Whether the query may succeed over a shorter time. A job that someone cancelled is also `stopped`."""
    reason, text = _reason_and_message(error)
    too_much = reason in ("timeout", "resourcesExceeded", "responseTooLarge", "billingTierLimitExceeded")
    return too_much or (reason == "stopped" and "timed out" in text)
