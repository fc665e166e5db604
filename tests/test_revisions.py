"""Reading a git revision beside the working tree, with real repositories and the real git."""

import os
import random
import re
import shutil
import subprocess
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.dbt_project import write_project
from benchmarks.review import write_scripts
from lineage_report.config import resolve_options
from lineage_report.errors import LineageError
from lineage_report.lineage import Lineage
from lineage_report.revisions import checked_out, read_both
from lineage_report.sql.runner import Runner
from lineage_report.templating import Sandbox
from tests.git import commit, git, write

SAMPLE = Path(__file__).parents[1] / "sample_data/repository"
COPY = "insert into b select x from a;\n"
DBT = {"dbt_project.yml": "name: shop\n", "models/a.sql": "select x from raw.t"}


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch, own_folder):
    root = tmp_path / "repository"
    git("init", "-b", "main", str(root))
    monkeypatch.chdir(root)
    return root


def both(*sources, base="main"):
    return tuple(replace(one, stamp={}) for one in read_both(base, resolve_options(sources=list(sources))))


def alone():
    return replace(Lineage(resolve_options(sources=["."])).snapshot(), stamp={})


def edges(snapshot):
    return {(snapshot.names[a], snapshot.names[b]) for a, b in snapshot.edges}


def test_nothing_is_written_or_run_and_no_file_is_dropped(repository, tmp_path):
    commit({"a.sql": COPY, ".gitattributes": "*.sql export-ignore filter=mark diff=mark\n"})
    write({"a.sql": "insert into b select x from c;"})
    mark = tmp_path / "mark"
    write({mark: f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n"})
    mark.chmod(0o755)
    for key in ("filter.mark.smudge", "filter.mark.clean", "diff.mark.textconv", "core.fsmonitor"):
        git("config", key, str(mark))
    for hook in ("post-checkout", "post-index-change"):
        shutil.copy(mark, f".git/hooks/{hook}")

    def state():
        return {path: (path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in repository.rglob("*")}

    before = state()
    assert list(map(edges, both())) == [{("a", "b")}, {("c", "b")}]
    assert state() == before
    assert not (tmp_path / "ran").exists()


def test_what_landed_on_main_since_is_no_change():
    commit({"a.sql": COPY})
    git("branch", "topic")
    commit({"later.sql": "insert into d select x from b"})
    git("checkout", "topic")
    commit({"README.md": "Hello"})
    old, new = both()
    assert old == new
    git("merge", "--no-commit", "main")
    old, new = both()
    assert old == new and ("b", "d") in edges(old)


@pytest.mark.parametrize("source", [".", "../etl", "../**/*.sql", "{root}/etl", "{root}/*/*.sql", "{root}"])
def test_files_have_the_same_names_on_both_sides(repository, source):
    commit({"etl/a.sql": COPY + "insert into select from;", "other/b.sql": "insert into from where;"})
    with chdir("etl"):
        old, new = both(source.format(root=repository))
    assert old == new and old.gaps


def test_from_outside_the_repository_and_with_a_source_outside_it(tmp_path):
    commit({"a.sql": COPY})
    write({tmp_path / "shared.sql": "insert into z select x from b; insert into from;"})
    with chdir(tmp_path):
        old, new = both("repository", "shared.sql")
    assert old == new and edges(old) == {("a", "b"), ("b", "z")}


def test_sources_on_one_side_only():
    commit({"gone/a.sql": COPY, "new/README.md": "Soon"})
    shutil.rmtree("gone")
    write({"new/a.sql": "insert into d select x from c"})
    assert list(map(edges, both("gone/*.sql", "new"))) == [{("a", "b")}, {("c", "d")}]
    assert list(map(edges, both("new"))) == [set(), {("c", "d")}]
    assert list(map(edges, both("gone"))) == [{("a", "b")}, set()]
    with pytest.raises(LineageError, match="No such file or folder: typo"):
        both("new", "typo")


def test_files_entries_apply_to_both_sides_and_may_move_with_their_files():
    rule = '[[files]]\npath = "%s/{schema}/{table}.sql"\n'
    commit({"lineage-report.toml": rule % "sql", "sql/mart/b.sql": "select x from raw.a"})
    assert list(map(edges, both())) == [{("raw.a", "mart.b")}] * 2
    git("mv", "sql", "etl")
    write({"lineage-report.toml": rule % "etl"})
    assert list(map(edges, both())) == [{("raw.a", "mart.b")}] * 2


def test_ignored_files_are_no_change():
    commit(DBT | {"models/b.sql": "select {{ tools.twice('x') }} as y from {{ ref('a') }}"})
    write(
        {
            ".gitignore": "dbt_packages/\nscratch/\n*.tmp.sql\n",
            "dbt_packages/tools/dbt_project.yml": "name: tools\n",
            "dbt_packages/tools/macros/twice.sql": "{% macro twice(x) %}{{ x }} * 2{% endmacro %}",
            "dbt_packages/tools/models/days.sql": "select day from raw.calendar",
            "scratch/try.sql": COPY,
            "my.tmp.sql": COPY,
        }
    )
    old, new = both()
    assert old == new and not old.gaps and "shop.days" in old.names
    with pytest.raises(LineageError, match="Git ignores these sources"):
        both("scratch")


def test_links_stay_in_the_checkout(tmp_path, repository):
    write({tmp_path / "outside.sql": "insert into private select x from y", "lib/a.txt": COPY})
    Path("in.sql").symlink_to(repository / "lib/a.txt")
    Path("out.sql").symlink_to(tmp_path / "outside.sql")
    commit({})
    Path("out.sql").unlink()
    write({"lib/a.txt": "insert into b select x from c"})
    assert list(map(edges, both())) == [{("a", "b")}, {("c", "b")}]


def test_large_files_are_copied_only_if_they_changed_and_can_be_read(repository):
    rows = "x,y\n" + "1,2\n" * 300_000
    commit({"a.sql": COPY, "same.csv": rows, "edited.csv": rows, "film.mp4": rows})
    write({"edited.csv": rows.replace("x", "z")})
    with checked_out("main", ["."]) as filling:
        top = filling.result().path_of(repository)
        assert (top / "same.csv").is_symlink() and not (top / "film.mp4").exists()
        assert (top / "edited.csv").read_text() == rows
    assert not top.exists()


def test_a_submodule_is_read_at_the_commit_that_the_base_names(tmp_path):
    git("init", str(tmp_path / "library"))
    with chdir(tmp_path / "library"):
        commit({"a.sql": COPY})
    git("-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "library"))
    commit({})
    with chdir("library"):
        commit({"a.sql": "insert into b select x from c"})
    assert list(map(edges, both())) == [{("a", "b")}, {("c", "b")}]


def test_an_unchanged_file_keeps_its_dialect():
    commit({"a.sql": 'insert into b select "x"::int as y from a;'})
    before = alone()
    write({f"{n}.sql": f"create table `t{n}` (id int auto_increment) engine=InnoDB;" for n in range(3)})
    assert before.column_edges and not alone().column_edges
    old, new = both()
    assert old.column_edges == new.column_edges


@pytest.mark.parametrize(
    "options", ["--depth=1", "--depth=1 --no-single-branch", "--single-branch", "--filter=blob:none"]
)
@pytest.mark.parametrize("base", ["origin/main", "HEAD~1"])
def test_the_command_in_the_error_mends_the_clone(repository, tmp_path, options, base):
    commit({"a.sql": COPY})
    git("checkout", "-b", "topic")
    commit({"a.sql": "insert into b select x from c"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", *options.split(), repository.as_uri(), str(tmp_path / "clone"))
    with chdir(tmp_path / "clone"):
        if (options, base) != ("--single-branch", "HEAD~1"):
            with pytest.raises(LineageError) as error:
                both(base=base)
            assert "\n" not in str(error.value)
            subprocess.run(re.search("`(.*)`", str(error.value))[1], shell=True, check=True)
        assert list(map(edges, both(base=base))) == [{("a", "b")}, {("c", "b")}]


def test_other_errors_name_the_remedy(tmp_path, monkeypatch):
    commit({"a.sql": COPY})
    for base, remedy in (("--output=x", "--base origin/main"), ("typo", "git branch --all")):
        with pytest.raises(LineageError, match=remedy):
            both(base=base)
    with chdir(tmp_path), pytest.raises(LineageError, match="git clone"):
        both()
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(LineageError, match="install git"):
        both()


def write_sample(root, *_):
    shutil.copytree(SAMPLE, root, dirs_exist_ok=True)


@pytest.mark.parametrize("generate", [write_project, write_scripts, write_sample])
@pytest.mark.parametrize("seed", range(2))
def test_the_answer_is_that_of_two_separate_reads(repository, generate, seed):
    chance = random.Random(seed)
    generate(repository, 8, chance)
    commit({})
    before = alone()
    files = sorted(repository.glob("**/*.sql"))
    files.pop(chance.randrange(len(files))).unlink()
    for path in chance.sample(files, 2):
        path.write_text("\n" + re.sub(r"(?i)\bselect\b", "select 1 as added,", path.read_text()))
    assert both() == (before, alone())


@pytest.mark.parametrize(
    "edit",
    [
        {"macros/m.sql": "{% macro pick() %}y{% endmacro %}"},
        {"macros/n.sql": "{% macro generate_alias_name(custom, node) %}t_{{ node.name }}{% endmacro %}"},
        {"dbt_project.yml": "name: shop\nvars: {names: [y]}\n"},
        {"models/a.sql": "{{ config(alias='other') }} select x, y from raw.t"},
        {"models/a.sql": "select x from raw.t"},
        {"etl/part.txt": "y"},
        {"etl/routine.sql": "create procedure p() as $$ insert into e select y from f $$ language sql;"},
    ],
)
def test_an_edit_reaches_the_unchanged_files_that_depend_on_it(edit):
    commit(
        {
            "dbt_project.yml": "name: shop\nvars: {names: [x]}\n",
            "macros/m.sql": "{% macro pick() %}x{% endmacro %}",
            "models/a.sql": "select x, y from raw.t",
            "models/b.sql": "select {{ pick() }} from {{ ref('a') }}",
            "models/c.sql": "select {{ dbt_utils.star(ref('a')) }} from {{ ref('a') }}",
            "models/d.sql": "select {{ var('names')[0] }} from {{ ref('a') }}",
            "etl/part.txt": "x",
            "etl/job.sql": "insert into g select {% include 'part.txt' %} from h; call p();",
            "etl/routine.sql": "create procedure p() as $$ insert into e select x from f $$ language sql;",
        }
    )
    before = alone()
    write(edit)
    after = alone()
    assert before != after
    assert both() == (before, after)


@pytest.mark.parametrize("generate", [write_project, write_scripts])
def test_unchanged_files_are_rendered_and_analyzed_once(repository, generate, monkeypatch):
    generate(repository, 10, random.Random(0))
    commit({})
    work = []
    for owner, name in ((Runner, "_program"), (Sandbox, "_render")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, real=real: work.append(1) or real(*given))
    alone()
    one_read = len(work)
    both()
    assert 0 < len(work) - one_read <= one_read
