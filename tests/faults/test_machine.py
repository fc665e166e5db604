"""A full disk, too little memory, signals and closed pipes: a plain ending, and the last report whole."""

import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import fsspec
import pytest

from lineage_report.publish.destinations import Destination

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and /proc")

LOG_LINE = (
    "2026-12-01 00:00:00.000 UTC [7] LOG:  duration: 1.0 ms  statement: insert into a select * from b;\n"
)
LAST = "the last report"


@pytest.fixture
def start(tmp_path):
    """Starts the command in a process group of its own, after some Python that sets the scene."""
    (tmp_path / "temp").mkdir()
    (tmp_path / "table_lineage.html").write_text(LAST)

    processes = []

    def start_(*arguments, before="", **more):
        code = f"import resource, os\n{before}\nfrom lineage_report.cli import main\nmain()"
        process = subprocess.Popen(
            [sys.executable, "-B", "-c", code, *map(str, arguments)],
            env=os.environ | {"TMPDIR": str(tmp_path / "temp")},
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **more,
        )
        processes.append(process)
        return process

    yield start_
    for process in processes:
        process.kill()


def ended(process, status):
    said = process.communicate(timeout=20)[1]
    assert "Traceback" not in said and "Exception ignored" not in said, said
    assert process.returncode == status, said
    assert Path("table_lineage.html").read_text() == LAST
    assert [*Path("temp").iterdir(), *Path().rglob(".lineage-report-*")] == []
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    return said


def cap(name, size):
    return f"resource.setrlimit(resource.RLIMIT_{name}, ({size}, {size}))"


def duckdb_with(**settings):
    return (
        "import duckdb; connect = duckdb.connect\n"
        f"duckdb.connect = lambda *a, config={{}}, **k: connect(*a, config=config | {settings}, **k)"
    )


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


@pytest.mark.parametrize("source", ["job_history.csv", "--sample", "server.log"])
def test_a_full_disk(start, history, source):
    history([("a.b.c", "a.b.d", 1)])
    Path("server.log").write_text(LOG_LINE * 1000)
    assert "Make room" in ended(start("build", source, before=cap("FSIZE", 20_000)), 1)


@pytest.mark.parametrize(
    "command",
    [
        ("publish", "a.sql", "--to", "site"),
        ("build", "job_history.csv", "--history", "days.duckdb"),
        ("export", "a.sql", "-o", "out"),
        ("parse", "-f", "a.sql", "-o", "out.json"),
        ("init",),
    ],
    ids=lambda command: command[0],
)
def test_a_full_disk_is_one_line_and_leaves_no_part_of_a_file(start, history, command):
    history([("a.b.c", "a.b.d", 1)])
    Path("a.sql").write_text("insert into a select x from b")
    before = set(Path().iterdir())
    said = ended(start(*command, before=cap("FSIZE", 100)), 1)
    (line,) = (line for line in said.splitlines() if not line.endswith("..."))
    assert line.startswith("Error: ") and line.count("File too large") == 1
    left = {path for path in Path().rglob("*") if path.is_file() and path.suffix not in (".log", ".lock")}
    assert left <= before


def test_no_temporary_folder(start):
    assert "temporary directory" in ended(start("build", "--sample", before=cap("FSIZE", 0)), 1)


def test_a_folder_that_cannot_be_made(start, history):
    process = start("build", history([("a", "b", 1)]), "-o", "table_lineage.html/page.html")
    assert "Cannot write" in ended(process, 1)


def test_output_that_cannot_be_delivered(start):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in ended(start("query", "table_cost", stdout=full), 1)
    reader, writer = os.pipe()
    os.close(reader)
    assert ended(start("query", "table_cost", stdout=writer), 1) == ""
    os.close(writer)


def test_duckdb_out_of_memory(start, history):
    process = start("build", history([("a", "b", 1)]), before=duckdb_with(memory_limit="2MB"))
    assert "out of memory" in ended(process, 1)


def test_an_exploding_job_is_refused_under_a_cap(start, history):
    inputs, outputs = (",".join(f"a.{side}.t{n}" for n in range(10_000)) for side in "io")
    process = start(
        "build", history([(inputs, outputs, 1)]), before=f"{cap('DATA', 10**9)}; {cap('CPU', 20)}"
    )
    assert "100,000,000 edges" in ended(process, 1)


def test_an_endless_log_line_is_refused_under_a_cap(start):
    Path("server.log.gz").write_bytes(gzip.compress(LOG_LINE.encode()) + gzip.compress(b"x" * 10**7) * 400)
    process = start("build", "server.log.gz", before=f"{cap('DATA', 10**9)}; {cap('CPU', 20)}")
    assert "which is the limit" in ended(process, 1)


@pytest.mark.parametrize("option", [(), ("--sample", "--config")])
def test_deep_nesting_is_refused_under_a_cap(start, option):
    name, lead = ("deep.toml", "a = ") if option else ("deep.json", "")
    Path(name).write_text(lead + "[" * 200_000 + "]" * 200_000)
    process = start("build", *option, name, before=f"{cap('DATA', 10**9)}; {cap('CPU', 20)}")
    assert ended(process, 1).splitlines()[-1].startswith("Error: ")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_scan(start, history, number):
    endless_scan = (
        "from lineage_report.jobs import export as files\n"
        "def scan(*_):\n"
        "    open('scanning', 'w').close()\n"
        "    return 'select count(*) from range(10000000000000) as jobs(n) where hash(n) = 1'\n"
        "files.JobExport._scan_query = scan"
    )
    process = start("build", history([("a", "b", 1)]), before=endless_scan)
    wait_until(Path("scanning").exists, process)
    time.sleep(0.2)
    os.killpg(process.pid, number)
    ended(process, 128 + number)


def workers_of(process, ready):
    """A worker is ready once it ignores Ctrl-C."""
    children = subprocess.getoutput(f"cat /proc/{process.pid}/task/*/children 2>/dev/null").split()
    states = [Path("/proc", child, "status") for child in children]
    return [s for s in states if not ready or int(s.read_text().split("SigIgn:")[1].split()[0], 16) & 2]


@pytest.mark.parametrize("ready", [False, True])
def test_ctrl_c_among_sql_workers(start, ready):
    for file in range(2):
        lines = (f"insert into t{file}_{n} select a + b as c from s{n} where d > e;" for n in range(8000))
        Path(f"{file}.sql").write_text("\n".join(lines))
    two_cores = "os.sched_getaffinity = lambda _: {0, 1}"
    process = start("build", "0.sql", "1.sql", "--dialect", "postgres", before=two_cores)
    wait_until(lambda: len(workers_of(process, ready)) == 2, process)
    workers = workers_of(process, ready)
    time.sleep(0.1)
    os.killpg(process.pid, signal.SIGINT)
    ended(process, 130)
    assert not any(worker.exists() for worker in workers)


def test_a_killed_publish_leaves_the_site_whole_and_its_draft_is_cleared(start, run, history):
    publish = ("publish", history([("a", "b", 1)]), "--to", "site")
    run(*publish)
    pages = {page: page.read_bytes() for page in Path("site").rglob("*.html")}
    killed = start(*publish, before="os.fsync = lambda _: os.kill(os.getpid(), 9)")
    killed.communicate()
    assert killed.returncode == -signal.SIGKILL
    assert {page: page.read_bytes() for page in Path("site").rglob("*.html")} == pages
    (draft,) = Path("site").rglob(".lineage-report-*")
    old = draft.with_name(".lineage-report-1700000000-abcd")
    old.mkdir()
    (old / "draft-0").touch()
    run(*publish)
    assert list(Path("site").rglob(".lineage-report-*")) == [draft]


def test_a_remote_sites_old_drafts_are_cleared(tmp_path):
    (tmp_path / "job").mkdir()
    for name in (".lineage-report-1700000000-abcd", ".lineage-report-notes"):
        (tmp_path / "job" / name).write_text("x")
    site = Destination(fsspec.filesystem("file"), str(tmp_path))
    site.write("job/latest.html", "page")
    assert sorted(site.entries("job")) == [".lineage-report-notes", "latest.html"]
