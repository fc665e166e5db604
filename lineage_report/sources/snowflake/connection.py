"""A session in a Snowflake account, opened by the official client from a connection in connections.toml."""

import importlib
import logging
import os
import re
import warnings
from contextlib import closing, suppress
from typing import Any

from lineage_report.errors import LineageError, UsageError, WarehouseTimeout
from lineage_report.jobs.warehouse import Answer, driver_message

# The client logs each failure unredacted, and its records would reach any handler of the root logger.
logging.getLogger("snowflake.connector").propagate = False

QUERY_TAG = "lineage-report"
TIMEOUT_SECONDS = 900
_SESSION_PARAMETERS = {
    "CLIENT_TELEMETRY_ENABLED": False,
    "CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False,
    "QUERY_TAG": QUERY_TAG,
    "STATEMENT_TIMEOUT_IN_SECONDS": TIMEOUT_SECONDS,
    "TIMEZONE": "UTC",
}
# The role in the SNOWFLAKE database that may read each view of ACCOUNT_USAGE.
_DATABASE_ROLES = {
    **dict.fromkeys(("query_history", "access_history", "tag_references"), "GOVERNANCE_VIEWER"),
    **dict.fromkeys(("query_attribution_history", "query_metering_history"), "USAGE_VIEWER"),
    "warehouse_metering_history": "USAGE_VIEWER",
    **dict.fromkeys(("object_dependencies", "tables", "views", "columns"), "OBJECT_VIEWER"),
}
_SECRET_SETTING = re.compile("password|passcode|secret|token$|pwd|private_key$", re.I)

# Snowflake's error numbers.
_NO_WAREHOUSE = 606
_TIMED_OUT = 630
_NOT_FOUND_OR_NOT_GRANTED = (2003, 2043, 3001)
_QUOTA_SPENT = 90073
_WRONG_PASSWORD = 390100
_SESSION_EXPIRED = (390110, 390111, 390112, 390113, 390114, 390115, 390195)
_TOKEN_REFUSED = (390303, 390318, 394400)
_KEY_REFUSED = (390144, *range(394300, 394307))
_ROLE_NOT_GRANTED = (390186, 390189)
_NO_SUCH_WAREHOUSE = 390201


class NotGranted(LineageError):
    """An object does not exist, or the role may not see it. Snowflake does not say which."""


class Account:
    def __init__(self, name: str | None) -> None:
        # Otherwise the client asks the cloud providers' metadata addresses where it is running.
        os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
        try:
            client = importlib.import_module("snowflake.connector")
        except ImportError:
            raise LineageError(
                'The Snowflake connector is not installed. Run `pip install ".[snowflake]"` in a clone.'
            ) from None
        self._session: Any = None
        self._columns: dict[str, set[str] | None] = {}
        name, self._settings, file = _named_connection(name)
        self._location = f"[{name}] in {file}"
        self._secrets = [str(value) for key, value in self._settings.items() if _SECRET_SETTING.search(key)]
        # Identifies the account. It has no user name or secret.
        self.account = str(self._settings.get("account") or self._settings.get("host", name)).lower()
        try:
            with warnings.catch_warnings(action="ignore"):
                self._session = client.connect(
                    connection_name=name,
                    session_parameters=self._settings.get("session_parameters", {}) | _SESSION_PARAMETERS,
                )
        except Exception as error:  # the client also raises errors that are not its own
            remedy = self._remedy(error) or f"Check {self._location}."
            raise LineageError(f"Cannot log in to Snowflake: {self._cause(error)} {remedy}") from None
        self._session.telemetry_enabled = False

    def run(self, sql: str) -> Answer:
        try:
            with warnings.catch_warnings(action="ignore"), closing(self._session.cursor()) as cursor:
                # With no parameters, the client leaves each % as it is.
                cursor.execute(sql)
                return [column[0].lower() for column in cursor.description], cursor.fetchall()
        except Exception as error:
            number = getattr(error, "errno", None)
            message = f"Snowflake refused a query: {self._cause(error)} {self._remedy(error)}".rstrip()
            if number == _TIMED_OUT:
                raise WarehouseTimeout(message) from None
            raise (NotGranted if number in _NOT_FOUND_OR_NOT_GRANTED else LineageError)(message) from None

    def columns_of(self, view: str) -> set[str] | None:
        """Return the columns of a view in ACCOUNT_USAGE, or None if it does not exist or is not granted."""
        view = view.lower()
        if view not in self._columns:
            try:
                self._columns[view] = set(
                    self.run(f"select * from snowflake.account_usage.{view} limit 0")[0]
                )
            except NotGranted:
                self._columns[view] = None
        return self._columns[view]

    def grant_for(self, view: str) -> str:
        """Return the statement that lets the session's role read a view in ACCOUNT_USAGE."""
        return f"GRANT DATABASE ROLE SNOWFLAKE.{_DATABASE_ROLES[view.lower()]} TO ROLE {self._in_use('role')}"

    def close(self) -> None:
        # A failed logout must not cost the user the results, or hide an earlier error.
        with suppress(Exception):
            self._session.close()

    def _in_use(self, setting: str) -> str:
        """Return the session's role or warehouse as SQL writes it, or else the one that was asked for."""
        name = None
        # There is no session after a failed login, and an expired one may not answer.
        with suppress(Exception):
            name = getattr(self._session, setting)
        if not name:
            return str(self._settings.get(setting) or f"<{setting}>")
        is_plain = re.fullmatch(r'[A-Z_][A-Z0-9_$]*|".*"', name)
        return str(name) if is_plain else '"' + name.replace('"', '""') + '"'

    def _cause(self, error: Exception) -> str:
        # Snowflake puts the cause of a compilation error on its second line.
        text = re.sub(r"\s*\n\s*", " ", str(error))
        return driver_message(text, filter(None, self._secrets)).rstrip(". ") + "."

    def _remedy(self, error: Exception) -> str:
        number = getattr(error, "errno", None)
        role, warehouse = self._in_use("role"), self._in_use("warehouse")
        if number == _TIMED_OUT:
            return f"Name a larger warehouse under {self._location}."
        if number == _QUOTA_SPENT:
            return "Raise the quota with: ALTER RESOURCE MONITOR <monitor> SET CREDIT_QUOTA = <credits>"
        if re.search(r"warehouse\b.* is suspended", str(error), re.I):
            return f"Run: ALTER WAREHOUSE {warehouse} RESUME"
        if number in (_NO_WAREHOUSE, _NO_SUCH_WAREHOUSE):
            # A warehouse that is misspelled or not granted leaves the session with none.
            grant = f"GRANT USAGE ON WAREHOUSE {warehouse} TO ROLE {role}"
            return f"Name an existing warehouse under {self._location}, and run: {grant}"
        if number == _WRONG_PASSWORD:
            return f"Correct the user and password under {self._location}."
        if number in _SESSION_EXPIRED:
            return "The login has expired. Run the command again to log in anew."
        if number in _TOKEN_REFUSED:
            return f"Get a new token, and put it under {self._location}."
        if number in _KEY_REFUSED:
            return (
                f"Check the account, user and private key under {self._location}, and this machine's clock."
            )
        if number in _ROLE_NOT_GRANTED:
            user = self._settings.get("user", "<user>")
            return f"Correct the role under {self._location}, or run: GRANT ROLE {role} TO USER {user}"
        return ""


def _named_connection(name: str | None) -> tuple[str, dict[str, Any], str]:
    """Return a connection's name, its settings, and the file that holds it."""
    # The client fixes these paths when it is imported, so it is asked again for the present SNOWFLAKE_HOME.
    config = importlib.import_module("snowflake.connector.config_manager")
    config_file, file = config._get_config_paths_from_core()
    manager = config.ConfigManager(
        name="CONFIG_MANAGER",
        file_path=config_file,
        _slices=[config.ConfigSlice(file, config.ConfigSliceOptions(check_permissions=True), "connections")],
    )
    manager.add_option(name="connections", default={})
    manager.add_option(name="default_connection_name", default="default")
    try:
        with warnings.catch_warnings(action="ignore"):
            connections = manager["connections"]
            name = name or str(manager["default_connection_name"])
    except Exception as error:
        # The client's message is left out, because it may quote a line that holds a password.
        files = " ".join(str(path) for path in (file, config_file) if path.exists())
        if re.search("permission|writable|owner", f"{error} {error.__cause__}", re.I):
            raise UsageError(
                f"Snowflake's client refuses the permissions of its settings. Run: chmod 600 {files}"
            ) from None
        raise UsageError(f"Snowflake's settings are not valid TOML. Correct {files}") from None
    if not isinstance(connections.get(name), dict):
        known = f"It has: {', '.join(connections)}." if connections else "Add one with `snow connection add`."
        raise UsageError(f"There is no Snowflake connection named {name} in {file}. {known}")
    return name, dict(connections[name]), str(file if file.exists() else config_file)
