"""The manual's examples run, and print what the manual shows.

In a `console` block, a line that starts with `$ ` is a command, and the lines below it are its output. `...`
stands for any text, such as lines that are left out or a time. An `sh` block shows no output.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import typer.main

from lineage_report.cli import app
from tests.git import commit, git

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [
    *sorted((ROOT / "docs/guides").glob("*.md")),
    ROOT / "docs/commands.md",
    ROOT / "docs/configuration.md",
]
END = "End of the command. Exit status:"
# A slow run prints its steps, such as "Reading the SQL...". A terminal erases them.
PROGRESS = re.compile(r"^[A-Z].*\w\.\.\.\n", re.MULTILINE)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def shell_commands(page):
    return [re.sub(r" +#.*", "", line) for block in blocks(page, "sh") for line in block.splitlines()]


def run_in_one_shell(commands):
    """Return the output and the exit status of each command. `cd` and `$?` carry over to the next one."""
    script = "".join(f'{each}\nstatus=$?; echo "{END} $status"; (exit $status)\n' for each in commands)
    variables = os.environ | {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "GIT_CONFIG_GLOBAL": os.devnull,
        **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
    }
    printed = subprocess.run(
        ["bash", "-c", script],
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ).stdout
    results = re.findall(rf"(.*?){END} (\d+)\n", printed, re.DOTALL)
    assert len(results) == len(commands), printed
    return [(PROGRESS.sub("", output), int(status)) for output, status in results]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Enters a folder with the parts of a clone that commands read: the sample, and the config."""
    shutil.copytree(ROOT / "sample_data", tmp_path / "clone/sample_data")
    shutil.copy(ROOT / "pyproject.toml", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_each_command_prints_what_the_page_shows(page, clone):
    session = "".join(blocks(page, "console"))
    commands, outputs = zip(*re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE), strict=True)
    results = run_in_one_shell(commands)
    for command, shown, (printed, status), following in zip(
        commands, outputs, results, [*commands[1:], ""], strict=True
    ):
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), (
            f"$ {command}\n{printed}\nThe page shows:\n{shown}"
        )
        assert status == 0 or following == "echo $?", f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_commands_without_output_are_valid(page):
    inline = re.findall(r"`(lineage-report [^`\[|]+)`", page.read_text(encoding="utf-8"))
    known = typer.main.get_command(app).commands
    for command in (*shell_commands(page), *inline):
        if command.startswith("lineage-report "):
            _, name, *arguments = shlex.split(command.partition(" > ")[0])
            assert known[name].make_context(name, arguments).params


def test_the_readmes_commands_work_in_a_repository():
    shutil.copytree(ROOT / "sample_data/repository", ".", dirs_exist_ok=True)
    git("init")
    commit({})
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    commit({"shop/models/stg_orders.sql": "select id from {{ source('raw', 'orders') }}"})
    commands = [each for each in shell_commands(README) if re.match("lineage-report (?!.*://)", each)]
    (built, build_status), (reviewed, review_status) = run_in_one_shell(commands)
    assert (build_status, review_status) == (0, 0)
    assert "Output  table_lineage.html" in built
    assert reviewed.startswith("Breaking change")


def test_both_readmes_have_the_same_commands_and_pages():
    chinese = ROOT / "README.zh-CN.md"
    assert shell_commands(chinese) == shell_commands(README)
    links = [re.findall(r"\((docs/.*?)\)", page.read_text(encoding="utf-8")) for page in (chinese, README)]
    assert links[0] == links[1]


def test_the_python_examples_print_what_the_page_shows():
    session = "\n".join(blocks(ROOT / "docs/python.md", "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, "docs/python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert attempted and not failed
