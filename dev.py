"""Set up and check a checkout, with nothing installed but Python.

python3 dev.py sample [BUILD OPTIONS]   install into .venv and build the sample report
python3 dev.py test [PYTEST OPTIONS]    run the tests, getting a browser if there is none
python3 dev.py lint                     run the linters and the type checkers (needs Node.js)
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Programs that pin packages which the project also uses, so each gets an environment in .venv/PROGRAM.
# For each: the variable that names an executable to use in its place, and the packages to install.
TEST_PROGRAMS = {
    # dbt-core 1.12 has a dependency that downloads from outside the package index.
    "dbt": ("LINEAGE_REPORT_DBT", ("dbt-duckdb", "dbt-core<1.12")),
    # fakesnow cannot be imported with version 5 of the connector.
    "fakesnow": ("LINEAGE_REPORT_FAKESNOW", ("fakesnow[server]~=0.12.1", "snowflake-connector-python<5")),
    # bqemulator imports numpy and pytz without declaring them. Without the other pins, pip may not find
    # versions of OpenTelemetry's packages that agree.
    "bqemulator": (
        "LINEAGE_REPORT_BQEMULATOR",
        (
            *("bqemulator~=1.3.0", "numpy", "pytz", "opentelemetry-exporter-otlp==1.46.1"),
            *("opentelemetry-instrumentation-fastapi==0.67b1", "opentelemetry-instrumentation-grpc==0.67b1"),
        ),
    ),
}
# The headless shell comes first because it opens a page in half the time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
BIOME = "@biomejs/biome@2.6.12"
TYPESCRIPT = "typescript@7.1.2"
LAUNCH_PLAYWRIGHTS_BROWSER = """
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    playwright.chromium.launch().close()
"""


def run(*command: str | Path) -> int:
    print("+", *command, file=sys.stderr, flush=True)
    return subprocess.run(command, cwd=ROOT).returncode


def succeeds_quietly(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def pip_install(python: Path, *arguments: str) -> int:
    """Install into the environment of `python`, which needs no pip of its own."""
    target = [] if python == PYTHON else ["--python", str(python)]
    return run(PYTHON, "-m", "pip", *target, "install", "--quiet", "--disable-pip-version-check", *arguments)


def make_venv() -> None:
    has_pip = PYTHON.exists() and succeeds_quietly(PYTHON, "-c", "import pip")
    if not has_pip and run(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit("Could not make .venv. On Debian and Ubuntu, install the python3-venv package.")


def install(extra: str = "", *pip_options: str) -> None:
    """Install the checkout into .venv, editable, unless that was done since pyproject.toml last changed."""
    make_venv()
    receipt = VENV / f"installed-{extra or 'base'}"
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    if pip_install(PYTHON, *pip_options, "--editable", f".[{extra}]" if extra else "."):
        sys.exit("Could not install the project: see pip's message above.")
    receipt.write_bytes(wanted)


def install_test_program(program: str) -> None:
    """Install one of TEST_PROGRAMS if it is missing. If that fails, the tests that need it skip."""
    variable, packages = TEST_PROGRAMS[program]
    python = VENV / program / PYTHON.relative_to(VENV)
    if os.environ.get(variable) or shutil.which(program, path=python.parent):
        return
    if run(sys.executable, "-m", "venv", "--clear", "--without-pip", VENV / program) == 0:
        pip_install(python, "--no-compile", *packages)


def installed_browser() -> str | None:
    """The browser to drive, or None for Playwright's own."""
    on_path = map(shutil.which, BROWSERS)
    return os.environ.get("LINEAGE_REPORT_BROWSER") or next(filter(None, on_path), None)


def has_browser() -> bool:
    # Only a launch shows that Playwright's download has the system libraries that it needs.
    return bool(installed_browser()) or succeeds_quietly(PYTHON, "-c", LAUNCH_PLAYWRIGHTS_BROWSER)


def download_browser() -> None:
    run(PYTHON, "-m", "playwright", "install", "--only-shell", "chromium")


def install_browser_with_apt() -> None:
    if sys.platform == "linux" and shutil.which("apt-get"):
        sudo = ["sudo"] if os.geteuid() != 0 and shutil.which("sudo") else []
        if run(*sudo, "apt-get", "update") == 0:
            run(*sudo, "apt-get", "install", "--yes", "--no-install-recommends", "chromium-headless-shell")


def install_browser() -> None:
    """Get a browser if there is none. If that fails, the tests that need it skip."""
    for get_browser in (download_browser, install_browser_with_apt):
        if not has_browser():
            get_browser()


def sample(options: list[str]) -> int:
    install()
    return run(PYTHON, "-m", "lineage_report", "build", "--sample", "--days", "30", *options)


def test(options: list[str]) -> int:
    # The tests import a small part of what is installed, so pip compiles nothing. Python must then save
    # its bytecode, or each of the hundreds of processes that the tests start would compile it again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    make_venv()
    with ThreadPoolExecutor() as pool:
        programs = pool.map(install_test_program, TEST_PROGRAMS)
        install("test", "--no-compile")
        install_browser()
        list(programs)
    return run(PYTHON, "-m", "pytest", "--numprocesses", "logical", *options)


def lint(options: list[str]) -> int:
    if options:
        sys.exit("lint takes no options.")
    npx = shutil.which("npx")
    if not npx:
        sys.exit("Checking the viewer needs Node.js and npm, and npx is not on PATH.")
    install("lint")
    statuses = {
        "ruff check": run(PYTHON, "-m", "ruff", "check"),
        "ruff format": run(PYTHON, "-m", "ruff", "format", "--check"),
        "mypy": run(PYTHON, "-m", "mypy", "--strict"),
        "import-linter": run(PYTHON.with_name("lint-imports"), "--no-cache"),
        "biome": run(npx, "--yes", "--package", BIOME, "biome", "check", "--error-on-warnings"),
        "tsc": run(npx, "--yes", "--package", TYPESCRIPT, "tsc", "--checkJs", "-p", "assets"),
    }
    failed = [name for name, status in statuses.items() if status]
    print(f"Failed: {', '.join(failed)}" if failed else "No linter found a fault.", file=sys.stderr)
    return 1 if failed else 0


def main(arguments: list[str]) -> int:
    if sys.getfilesystemencoding() == "ascii":
        # In such a locale, venv, pip and an editable install all fail on a folder with any other letter.
        os.environ["LC_ALL"] = "C.UTF-8"
    commands: dict[str, Callable[[list[str]], int]] = {"sample": sample, "test": test, "lint": lint}
    if not arguments or arguments[0] not in commands:
        print(__doc__, file=sys.stderr)
        return 0 if arguments in (["-h"], ["--help"]) else 2
    if sys.version_info < (3, 11):  # noqa: UP036 (nothing has checked the version yet)
        sys.exit(f"lineage-report needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    return commands[arguments[0]](arguments[1:])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
