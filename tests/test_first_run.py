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


def invoke(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result


def test_the_list_of_commands_has_each_description_in_full():
    assert (
        "..." not in CliRunner().invoke(app, ["--help"], terminal_width=60).output.partition("Commands:")[2]
    )


def test_the_summary_says_when_it_covers_one_day_by_default(history):
    source = history([("a", "b", 1, {"start_time": f"2026-12-0{day} 00:00:00"}) for day in (1, 2, 3, 4)])
    assert "One day is the default: use --days" in invoke("costs", source).stderr
    assert "--days" not in invoke("costs", source, "--days", 4).stderr
    assert "--days" not in invoke("costs", source, "--days", 1).stderr


def test_a_ranking_says_when_it_shows_only_its_first_rows(history):
    source = history([("raw.a", f"mart.t{number}", number + 1) for number in range(24)])
    result = invoke("costs", source)
    assert "the top 20 of 25 tables" in result.stderr
    assert [row.split()[0] for row in result.stdout.splitlines()[1:]] == [
        f"mart.t{23 - n}" for n in range(20)
    ]
    assert "the top" not in invoke("costs", source, "--top", 25).stderr


def test_a_total_of_all_costs_does_not_count_only_some_tables(history):
    source = history([("a.t", "b.t", 1), ("a.t", "c.t", 2)])
    totals = [
        invoke("costs", source, "--group-by", "schema", *top).stdout.splitlines()[-1].split()
        for top in ((), ("--top", 1))
    ]
    assert totals == [["Total", "3", "3.00", "3.00", "CRU"], ["Total", "3.00", "3.00", "CRU"]]


def test_an_empty_answer_is_a_sentence(history):
    assert invoke("impact", "b", history([("a", "b", 1)])).stdout == "Nothing was found in these sources.\n"


def test_python_can_switch_off_what_the_config_reveals():
    Path("a.sql").write_text("create table b as select 'private' || x as y from a")
    Path("lineage-report.toml").write_text('sources = ["a.sql"]\nkeep_literals = true\nwith_users = true')
    assert "private" in load().columns.expression[0]
    lineage = load(keep_literals=False, with_users=False)
    assert "private" not in lineage.columns.expression[0]
    assert (lineage.about["literals"], lineage.about["users"]) == (False, False)
