"""What someone meets in their first minutes: the help, the manual, and a machine unlike ours."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main
from typer.testing import CliRunner

from lineage_report import config, load
from lineage_report.cli import app
from lineage_report.sources.kinds import URL_KINDS

ROOT = Path(__file__).parents[1]
COMMANDS = typer.main.get_command(app).commands


def help_of(*command):
    return CliRunner().invoke(app, [*command, "--help"], terminal_width=110).output


@pytest.mark.parametrize("command", [(), *zip(COMMANDS)], ids=" ".join)
def test_each_help_has_an_example_whose_flags_exist(command):
    examples = re.findall(r"^ +lineage-report (.+)", help_of(*command).partition("Example")[2], re.MULTILINE)
    assert examples
    for name, *words in map(shlex.split, examples):
        assert command in ((), (name,))
        flags = {flag for parameter in COMMANDS[name].params for flag in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= flags


def test_the_help_of_build_names_each_kind_of_url():
    text = help_of("build")
    assert [kind.name for kind in URL_KINDS if f"{kind.schemes[0]}://" not in text] == []


def test_the_manual_lists_every_config_key():
    text = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    keys = [key for table in (config._KEYS, config._REWRITE_KEYS, *config._TABLES.values()) for key in table]
    assert [key for key in keys if not re.search(rf"`\[*{key}\]*`", text)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "locale",
    [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "cp1252"}],
    ids=["ascii", "a pipe on Windows"],
)
def test_chinese_names_and_paths_need_no_utf8_locale(history, run, monkeypatch, locale):
    source = history([("库.订单", "库.销售", 1)], name="数据/历史.csv")
    for name, value in locale.items():
        monkeypatch.setenv(name, value)
    assert "库.销售" in run("impact", "订单", source, "--format", "csv").stdout


def test_short_names_that_stay_apart_get_a_note_whose_remedy_works(history):
    jobs = history([("shop.sales.orders", "shop.sales.totals", 1)])
    Path("more.sql").write_text("insert into report select id from totals", encoding="utf-8")
    apart = load(jobs, "more.sql")
    assert [note for note in apart.about["notes"] if note.startswith("1 short table name stays apart")]
    joined = load(jobs, "more.sql", database="shop", schema="sales")
    assert (apart.table_count, joined.table_count) == (4, 3)
    assert not [note for note in joined.about["notes"] if "--database" in note]
