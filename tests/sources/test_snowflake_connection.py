import os
import sys
from contextlib import closing
from datetime import UTC, datetime

import duckdb
import pytest

from lineage_report.errors import LineageError, UsageError, WarehouseTimeout
from lineage_report.sources.snowflake.connection import Account
from tests.standins.snowflake_server import PASSWORD
from tests.standins.snowflake_views import VIEWS, columns_of


@pytest.fixture
def account(snowflake):
    with closing(Account(None)) as account:
        yield account


def failure(action, kind=LineageError):
    with pytest.raises(kind) as caught:
        action()
    message = str(caught.value)
    assert "\n" not in message and PASSWORD not in message
    return message


def test_a_session_is_tagged_and_sends_only_the_queries(snowflake):
    with closing(Account("standin")) as account:
        assert account.run("select '100%% %s' as Share") == (["share"], [("100%% %s",)])
    assert account.account == "standin"
    (login,) = snowflake.seen("logins")
    assert login["parameters"]["QUERY_TAG"] == "lineage-report"
    assert int(login["parameters"]["STATEMENT_TIMEOUT_IN_SECONDS"]) == 900
    assert snowflake.seen("queries") == ["select '100%% %s' as Share"]
    assert snowflake.seen("telemetry") == []


def test_cloud_probing_is_off_before_the_login(snowflake, monkeypatch):
    variable, at_login = "SNOWFLAKE_DISABLE_PLATFORM_DETECTION", []

    def connect(**_):
        at_login.append(os.environ.get(variable))
        raise OSError("No login in this test")

    monkeypatch.setattr("snowflake.connector.connect", connect)
    monkeypatch.delenv(variable)
    failure(lambda: Account(None))
    assert at_login == ["true"]


def test_columns_and_grants_of_the_views(snowflake, account):
    snowflake.revoke("access_history")
    for view in VIEWS:
        assert account.columns_of(view) == (None if view == "access_history" else set(columns_of(view)))
        assert account.grant_for(view).endswith("_VIEWER TO ROLE REPORTER")
    assert account.columns_of("no_such_view") is None


def test_rows_and_parquet_files_come_back(snowflake, account, tmp_path):
    start, path = datetime(2027, 1, 1, 5, tzinfo=UTC), tmp_path / "jobs.parquet"
    row = {"query_id": "a", "query_start_time": start, "objects_modified": [{"objectName": "D.S.T"}]}
    snowflake.fill("access_history", [row])
    assert account.run("""
        select query_start_time, written.value:"objectName"::string as name
        from snowflake.account_usage.access_history, lateral flatten(objects_modified) as written
    """)[1] == [(start, "D.S.T")]
    duckdb.execute(f"copy (select range::varchar as query_id from range(1000)) to '{path}'")
    snowflake.fill("query_history", path)
    assert len(account.run("select query_id from snowflake.account_usage.query_history")[1]) == 1000


@pytest.mark.parametrize(
    ("code", "cause", "kind", "remedy"),
    [
        (630, "Statement reached its statement or warehouse timeout", WarehouseTimeout, "larger warehouse"),
        (606, "No active warehouse selected", LineageError, "USAGE ON WAREHOUSE REPORTING TO ROLE REPORTER"),
        (606, "Warehouse 'REPORTING' is suspended", LineageError, "ALTER WAREHOUSE REPORTING RESUME"),
        (390114, "Authentication token has expired", LineageError, "log in anew"),
        (904, "SQL compilation error:\ninvalid identifier 'X'", LineageError, "invalid identifier 'X'"),
    ],
)
def test_a_refused_query_names_the_remedy(snowflake, account, capfd, code, cause, kind, remedy):
    snowflake.refuse("select 1", code, cause)
    assert remedy in failure(lambda: account.run("select 1"), kind)
    assert capfd.readouterr().err == ""


def test_a_wrong_password(snowflake):
    snowflake.configure(password="another-secret")
    message = failure(lambda: Account("standin"))
    assert "Correct the user and password under [standin]" in message and "another-secret" not in message


def test_an_expired_token(snowflake):
    snowflake.refuse("<login>", 390318, f"OAuth access token expired. {PASSWORD}")
    assert "Get a new token" in failure(lambda: Account("standin"))


def test_an_unknown_connection(snowflake):
    assert "It has: standin." in failure(lambda: Account("other"), UsageError)


def test_settings_that_others_can_change(snowflake):
    snowflake.connections_file.chmod(0o666)
    assert f"chmod 600 {snowflake.connections_file}" in failure(lambda: Account("standin"), UsageError)


def test_settings_that_are_not_toml(snowflake):
    snowflake.connections_file.write_text(f"[standin]\npassword = {PASSWORD}\n")
    assert "not valid TOML" in failure(lambda: Account("standin"), UsageError)


def test_a_missing_client(snowflake, monkeypatch):
    monkeypatch.setitem(sys.modules, "snowflake.connector", None)
    assert ".[snowflake]" in failure(lambda: Account(None))
