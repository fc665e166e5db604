"""The connection to ClickZetta, against the stand-in cz-cli and the stand-in connector."""

import json
import sys

import pytest

from lineage_report.errors import LineageError, UsageError, WarehouseTimeout
from lineage_report.options import Options
from lineage_report.sources.clickzetta import cli, cli_available, connect, open_url
from lineage_report.sources.clickzetta.address import Address, parse_url
from lineage_report.sources.clickzetta.failures import explain
from lineage_report.store import Store
from tests.standins.clickzetta_engine import PASSWORD, PAT, USERNAME
from tests.standins.clickzetta_site import Site

both_ways = pytest.mark.parametrize("via", ["cli", "connector"])
COUNT = "select count(*) as jobs from information_schema.job_history"
LONG_NAME = "shop.订单." + "x" * 4000


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path, monkeypatch)
    job = {"start_time": "2026-03-01 23:30:00", "input_objects": LONG_NAME}
    site.write_history([job] * 150 + [job | {"workspace_name": "finance"}])
    return site


def run(url, sql=COUNT):
    warehouse = connect(url)
    try:
        columns, rows = warehouse.run(sql)
        return columns, [tuple(row) for row in rows]
    finally:
        warehouse.close()


def failure(url, sql=COUNT):
    with pytest.raises(LineageError) as caught:
        run(url, sql)
    message = str(caught.value)
    assert type(caught.value) is LineageError
    assert len(message) < 450 and "\n" not in message
    assert PASSWORD not in message and PAT not in message
    return message


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("clickzetta://", Address(None, False, None, 300)),
        ("clickzetta://Prod/", Address("Prod", False, None, 300)),
        ("clickzetta://my%20shop?scope=workspace", Address("my shop", False, None, 300)),
        ("clickzetta://?Scope=Instance&via=connector&timeout=20", Address(None, True, "connector", 20)),
    ],
)
def test_url(url, address):
    assert parse_url(url) == address


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("ann:hunter2@acme.invalid/shop", "never a host, user name or password"),
        ("ann:hunter2", "never a host"),
        ("ann:hunter2?x/#@acme.invalid", "never a host"),
        ("prod?password=hunter2", "never a host"),
        ("prod?scope=instance&magic_token=hunter2", "never a host"),
        ("prod?hunter2", "unknown option"),
        ("prod?scop=hunter2", "unknown option 'scop'"),
        ("prod?scope=hunter2", "workspace or instance"),
        ("prod?via=cli&via=connector", "via once"),
        ("prod?timeout=0", "whole number of seconds"),
        ("prod/hunter2", "does not name a profile"),
        ("--write", "does not name a profile"),
        ("a%00b", "does not name a profile"),
    ],
)
def test_bad_url_is_refused_without_echo(rest, cause):
    with pytest.raises(UsageError, match=cause) as caught:
        connect(f"clickzetta://{rest}")
    assert "hunter2" not in str(caught.value)


@both_ways
def test_result_is_whole_and_in_utc(site, via):
    sql = """-- it's one statement; really
        select input_objects as Names, cast(start_time as string) as at, null as nothing, ';?${x}' as signs
        from information_schema.job_history"""
    columns, rows = run(f"clickzetta://prod?via={via}", sql)
    assert columns == ["names", "at", "nothing", "signs"]
    assert rows == [(LONG_NAME, "2026-03-01 23:30:00", None, ";?${x}")] * 150


def test_standin_has_the_traps_that_the_connection_avoids(site):
    plain = site.cz_cli("sql", "select job_id from information_schema.job_history")
    assert (plain.returncode, json.loads(plain.stdout)["error"]["code"]) == (1, "LIMIT_REQUIRED")
    sql = (
        "select input_objects, start_time, 'x' as hotel, null, '' from information_schema.job_history limit 1"
    )
    row = site.cz_cli("sql", "--format", "csv", "--no-header", sql).stdout
    assert row == f'{LONG_NAME[:3000]},2026-03-02T07:30:00,******,NULL,""\n'
    assert site.cz_cli("sql", "--format", "csv", "drop table t").stdout.startswith("ERROR WRITE_NOT_ALLOWED")


def test_command_line_holds_no_secret_or_sql(site):
    assert run("clickzetta://token?timeout=20") == (["jobs"], [(150,)])
    (call,) = site.calls()
    line = " ".join(call["argv"])
    assert "--timeout 20" in line and "--profile token" in line
    assert not any(text in line for text in (PAT, "select", "--write"))
    assert not call["self_update"]


def test_connector_is_used_without_cz_cli(site):
    assert cli_available()
    site.cli.unlink()
    assert not cli_available()
    assert run("clickzetta://?timeout=20") == (["jobs"], [(150,)])
    assert site.calls()[0]["hints"] == {"cz.sql.timezone": "UTC", "sdk.job.timeout": 20}
    assert "cz-cli is not on PATH" in failure("clickzetta://?via=cli")


def test_neither_way_is_installed(site, monkeypatch):
    site.cli.unlink()
    monkeypatch.setitem(sys.modules, "clickzetta", None)
    assert 'pip install ".[clickzetta]"` in a clone, or put cz-cli on PATH' in failure("clickzetta://")


def test_scope_and_label(site):
    one, every = (
        open_url(Store(), f"clickzetta://prod{query}", Options()) for query in ("", "?scope=instance")
    )
    assert (one.source.label, one.source.scope) == ("ClickZetta", "one workspace")
    assert one.engine.history == "information_schema.job_history"
    assert (every.source.scope, every.engine.history) == ("the whole instance", f"sys.{one.engine.history}")


@both_ways
def test_url_beats_environment_beats_default_profile(site, via):
    site.set(CZ_PROFILE="finance", CZ_FORMAT="csv")
    assert run(f"clickzetta://?via={via}")[1] == [(1,)]
    assert run(f"clickzetta://prod?via={via}")[1] == [(150,)]


def test_connector_needs_only_the_environment(site):
    site.profiles.unlink()
    assert "set CZ_SERVICE, CZ_INSTANCE, CZ_WORKSPACE" in failure("clickzetta://?via=connector")
    site.set(CZ_SERVICE="warehouse.invalid", CZ_INSTANCE="acme", CZ_WORKSPACE="finance")
    site.set(CZ_USERNAME=USERNAME, CZ_PASSWORD=PASSWORD)
    assert run("clickzetta://?via=connector")[1] == [(1,)]
    assert "cz-cli setup" in failure("clickzetta://?via=cli")


def test_connector_cannot_use_a_token(site):
    assert "Use cz-cli, or set CZ_USERNAME" in failure("clickzetta://token?via=connector")


@pytest.mark.parametrize("text", [f"[profiles.prod]\npassword = {PASSWORD}", "profiles = 3"])
def test_broken_profiles_file(site, text):
    site.profiles.write_text(text)
    assert "profiles.toml" in failure("clickzetta://?via=connector")


@both_ways
@pytest.mark.parametrize(
    ("profile", "fault", "words"),
    [
        ("typo?", "", "ClickZetta profile 'typo'"),
        ("anonymous?", "", "credentials"),
        ("prod?", "login", "login to ClickZetta failed"),
        ("prod?", "network", "Cannot reach ClickZetta"),
        ("prod?", "privilege", "workspace_admin"),
        ("prod?scope=instance&", "privilege", "instance_admin"),
    ],
)
def test_failure_names_its_cause(site, via, profile, fault, words):
    site.set(STANDIN_FAULT=fault)
    assert words in failure(f"clickzetta://{profile}via={via}")


def test_failed_query_gives_the_warehouses_words(site):
    assert "no_such_column" in failure("clickzetta://?via=connector", "select no_such_column")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("cut", "JSON is cut short"),
        ("miscount", "counted 1 rows but printed 0"),
        ("notice", "Results truncated"),
        ("cancelled", "cancelled"),
        ("banner", "something other than a query result"),
    ],
)
def test_partial_result_is_refused(site, fault, words):
    site.set(STANDIN_FAULT=fault)
    assert words in failure("clickzetta://")


def test_rows_of_older_releases(site):
    site.set(STANDIN_FAULT="object-rows")
    assert run("clickzetta://", "select 1 as B, 'x' as a") == (["b", "a"], [(1, "x")])


def test_crashed_cz_cli(site):
    site.cli.write_text("#!/bin/sh\necho 'out of memory' >&2\nexit 9\n")
    assert "status 9: out of memory" in failure("clickzetta://")


@pytest.mark.parametrize(("via", "fault"), [("cli", "timeout"), ("cli", "hang"), ("connector", "timeout")])
def test_timeout(site, monkeypatch, via, fault):
    if fault == "hang":
        monkeypatch.setattr(cli, "GRACE_SECONDS", 0)
    site.set(STANDIN_FAULT=fault)
    with pytest.raises(WarehouseTimeout, match="timeout=SECONDS"):
        run(f"clickzetta://?via={via}&timeout=1")


@pytest.mark.parametrize(
    ("report", "is_timeout"),
    [
        ("AUTH_ERROR: Job 20260401123 timed out after 300000ms", True),
        ("CZLH-60010: killed", True),
        ("Exception: clickzetta sql job timeout, job_id: 1, timeout: 300 seconds, killed by sdk", True),
        ("CONNECTION_ERROR: The operation timed out.", False),
        ("RequestException: Get job:1 result failed: Read timed out.", False),
    ],
)
def test_only_a_jobs_timeout_asks_for_smaller_slices(site, report, is_timeout):
    assert isinstance(explain(report, parse_url("clickzetta://")), WarehouseTimeout) == is_timeout


def test_signed_urls_and_tokens_are_cleared(site):
    report = 'GET https://files.invalid/r?Expires=1&Signature=hunter2 gave {"token": "hunter2"}'
    assert "hunter2" not in str(explain(report, parse_url("clickzetta://")))
