"""`build .` in a repository: settings for some files, dialects, and the files that are skipped."""

import gzip
import os
import random
import subprocess
from pathlib import Path

import pytest

from lineage_report import load
from lineage_report.config import resolve_options
from lineage_report.errors import LineageError, UsageError
from lineage_report.sources.file_settings import settings_of
from lineage_report.sources.locate import locate_files
from tests.git import git

SQL = "insert into t (a) select a from s;"
JOBS = "start_time,input_objects,output_objects,cru\n2026-12-01 08:00,a.b.c,a.b.d,1\n"
NOISE = random.Random(1).randbytes(4000)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def notes(*sources, **options):
    return " ".join(load(*sources, **options).about["notes"])


def located(*sources):
    return sorted(path.as_posix() for path, _ in locate_files(sources))


@pytest.mark.parametrize(
    ("glob", "path", "names"),
    [
        ("sql/{database}/{schema}/{table}/query.sql", "conf/sql/a/b/c/query.sql", ("a", "b", "c")),
        ("./**/{schema}.{table}.sql", "conf/x/y/b.c.sql", (None, "b", "c")),
        ("**/{table}.sql", "conf/c.sql", (None, None, "c")),
        ("../etl/{table}/{table}.sql", "etl/c/c.sql", (None, None, "c")),
        ("../etl/{table}/{table}.sql", "etl/c/d.sql", None),
        ("*.sql", "conf/deep/c.sql", None),
        ("[!_]?.sql", "conf/_c.sql", None),
        ("hive", "conf/hive/deep/c.sql", (None, None, None)),
        ("hive", "conf/hive2/c.sql", None),
    ],
)
def test_a_glob_starts_from_the_config_file(glob, path, names):
    write({"conf/c.toml": f'[[files]]\npath = "{glob}"\ndialect = "hive"'})
    settings = settings_of(Path(path), resolve_options(Path("conf/c.toml")))
    assert (settings[1:4] if settings.dialect else None) == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[files]]\npath = "{tabel}.sql"', "not a placeholder"),
        ('[[files]]\npath = "{table.sql"', "no partner"),
        ('[[files]]\npath = "a/**.sql"', "stand alone"),
        ('[[files]]\npath = "[z-a].sql"', "character range"),
        ('[[files]]\ndialect = "hive"', "entry 1 .* needs a path"),
        ('[[files]]\npath = "a"\ndialect = "hiv"', "entry 1 .* Did you mean hive"),
        ('[files]\npath = "a"', "two pairs of brackets"),
        ('vars = "a"', "table of names and values"),
    ],
)
def test_malformed_settings_are_refused(text, message):
    write({"c.toml": text})
    with pytest.raises(UsageError, match=message):
        resolve_options(Path("c.toml"))


def test_variables_are_merged_and_the_first_entry_applies(run):
    entries = '[[files]]\npath = "*.sql"\nvars = {c = 3}\n[[files]]\npath = "b.sql"\nvars = {d = 4}'
    write({"lineage-report.toml": f'[vars]\na = 1\nb = "${{NOT_SET}}"\nc = 1\n{entries}', "a.sql": SQL})
    assert settings_of(Path("b.sql"), resolve_options(vars={"b": "2"})).vars == {"a": 1, "b": "2", "c": 3}
    assert "entry 2 fits no file" in run("build", ".", "--var", "b=x=y").stderr
    assert "env=prod" in run("build", ".", "--var", "b", status=2).stderr


def test_the_summary_counts_the_files_of_each_dialect():
    write(
        {
            "ms/a.sql": "insert into dbo.b (id) select top 1 id from dbo.a with (nolock)\nGO\n",
            "ms/deep/plain.sql": SQL,
            "hive/a.sql": "insert overwrite table d select t.x from h lateral view explode(h.`xs`) t as x",
            **{f"hive/plain{n}.sql": SQL for n in range(2)},
        }
    )
    assert "read as spark (3 files), tsql (2 files)." in notes(".")


def test_a_file_that_its_neighbours_dialect_cannot_read_gets_another():
    write({f"{n}.sql": f"create table t{n} (id bigserial, body jsonb);" for n in range(60)})
    write({"odd.sql": "insert into t (a) select top 1 a from s"})
    lineage = load(".")
    assert (lineage.edge_count, len(lineage.gaps)) == (1, 0)
    assert "postgres (60 files), tsql (1 file)" in " ".join(lineage.about["notes"])


def test_the_same_files_are_ignored_as_by_git():
    names = ["a", "gen_a", "gen_keep", "build/a", "build/keep", "x/a", "x/gen_b", "x/top", "top", "x/y/a"]
    write({f"{name}.sql": SQL for name in [*names, "x/y/gen_c", "x/build/a", "x/z/a", "x/z/b", "x/z/w/b"]})
    write({".gitignore": "gen_*\r\n!gen_keep.sql\nbuild/\n!build/keep.sql\n/top.sql\n!\nbad\\\n"})
    write({"x/.gitignore": "!gen_b.sql\ny/a.sql\n", "x/z/.gitignore": "*\n!*/\n!b.sql\n"})
    git("init")
    command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore", "*.sql"]
    kept = sorted(subprocess.check_output(command, text=True).split())
    assert located(".") == kept
    assert located("x") == [name for name in kept if name.startswith("x/")]
    assert f" {15 - len(kept)} files that .gitignore lists" in notes(".")
    assert located("build", "gen_a.sql") == ["build/a.sql", "build/keep.sql", "gen_a.sql"]


def test_installed_packages_are_not_walked():
    folders = ["env", "conda", "web/node_modules/x", "lib/site-packages", ".git"]
    write({"a.sql": SQL, "env/pyvenv.cfg": "", "conda/conda-meta/history": ""})
    write({f"{folder}/b.sql": SQL for folder in folders})
    assert located(".") == ["a.sql"]
    assert "Skipped" not in notes(".")


def test_no_odd_file_stops_the_run_or_adds_a_table():
    unreadable = {
        "b.sql": NOISE,
        "b.sh": NOISE,
        "b.parquet": "PAR1",
        "b.xlsx": "x",
        "b.csv.gz": "x",
        "e.csv": "",
    }
    others = {
        "empty.sql": "",
        "searches.csv": 'query,time\nred shoes,1\n"unclosed,2,3\n',
        "rivers.csv": "name,upstream\nRhine,Aare\n",
        "twice.csv": "a,a\n1,2\n",
        "list.json": "[1, 2]",
        "tsconfig.json": '// comment\n{"a": 1,}',
        "cut.json": '{"query": "select a from b ", "time": ',
        "tests/fixtures/job_history.csv": JOBS,
        "seeds/questions.csv": "query\ninsert into x select * from y\n",
    }
    write({"a.sql": SQL, **unreadable, **others})
    Path("broken.sql").symlink_to("nowhere")
    Path("loop.sql").symlink_to("loop.sql")
    Path("up").symlink_to(".")
    os.mkfifo("pipe.sql")
    lineage = load(".")
    assert (lineage.table_count, lineage.about["jobs"]) == (2, None)
    note = next(note for note in lineage.about["notes"] if "could not be read" in note)
    assert all(name in note for name in [*unreadable, "broken.sql", "loop.sql", "pipe.sql"])
    assert load("tests/fixtures").about["jobs"]["total"] == 1


@pytest.mark.parametrize(
    "files",
    [
        {"day_1.csv": JOBS, "day_2.csv": ""},
        {"day_1.csv": JOBS, "day_2.csv": "<html>Sign in</html>\0"},
        {"a.csv": "ERROR CZLH-42000: no such table"},
        {"a.csv": "start_time,input_objects\n2026-12-01,a\n"},
        {"a.csv.gz": gzip.compress((JOBS * 50).encode())[:-12]},
        {"job_history.parquet": "PAR1"},
        {"postgresql.log.gz": "x"},
    ],
)
def test_a_damaged_history_is_still_an_error(files):
    write({"a.sql": SQL, **files})
    with pytest.raises(LineageError, match=list(files)[-1]):
        load(".")


def test_a_script_past_a_limit_is_an_error_only_if_named():
    write({"a.sql": SQL, "deep.sh": "psql -c " + '"$(echo ' * 3000 + "x" + ')"' * 3000})
    assert "could not be read: deep.sh" in notes(".")
    with pytest.raises(LineageError, match=r"deep\.sh"):
        load("deep.sh")


def test_sql_in_test_folders_is_read_only_if_it_is_named_or_is_all_the_code():
    fixture = "insert into fake select id from made_up"
    write({"src/tests/fixtures/a.sql": fixture, "src/testdata/run.sh": f"psql -c '{fixture}'"})
    assert load("src").edge_count == 1
    write({"src/etl/a.sql": SQL, "src/seeds/load.sql": "insert into regions select id from raw_regions"})
    lineage = load("src")
    assert lineage.edge_count == 2 and "fake" not in set(lineage.tables.table_name)
    assert any("2 files of test or sample data: 1 .sh, 1 .sql" in note for note in lineage.about["notes"])
    assert load("src", "src/tests").edge_count == 3
