"""The optional programs that tests need: where to find each, how to get it, and what a run skipped."""

import glob
import os
import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

APT = "sudo apt-get install"
DEV = "python3 dev.py test"


@dataclass(frozen=True)
class Part:
    name: str
    # The command that gets it, run in the checkout on Debian.
    command: str
    programs: tuple[str, ...] = ()
    # A variable that may name the program.
    variable: str = ""
    # Folders that come before PATH. Each may be a glob, and is relative to the virtual environment.
    folders: tuple[str, ...] = ()
    on_path: bool = True

    def find(self):
        """Return the program's path. Without the program, the test skips."""
        if named := os.environ.get(self.variable):
            return named
        patterns = (str(Path(glob.escape(sys.prefix), folder)) for folder in self.folders)
        folders = [found for pattern in patterns for found in sorted(glob.glob(pattern), reverse=True)]  # noqa: PTH207
        path = os.pathsep.join(folders + (os.get_exec_path() if self.on_path else []))
        found = (shutil.which(program, path=path) for program in self.programs)
        return next(filter(None, found), None) or self.missing()

    def missing(self):
        """Skip the test. In CI, which must run every test, fail it."""
        reason = f"{self.name} is missing. To get it: {self.command}"
        if os.environ.get("CI"):
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)


def _from_conda(name, package, program, variable, on_path=True):
    command = f"micromamba create -y -p ./.venv/{package} -c conda-forge {package}"
    return Part(name, command, (program,), variable, (f"{package}/bin",), on_path)


def _from_dev(program):
    folders = (f"{program}/{Path(sys.executable).parent.name}",)
    return Part(program, DEV, (program,), f"LINEAGE_REPORT_{program.upper()}", folders, on_path=False)


CHROMIUM = Part("Chromium", f"{APT} chromium-headless-shell")
FIREFOX = Part("Firefox", f"{APT} firefox-esr", ("firefox-esr", "firefox"), "LINEAGE_REPORT_FIREFOX")
CURL = Part("curl", f"{APT} curl", ("curl",))
GIT = Part("git", f"{APT} git", ("git",))
JAVA = Part("Java", f"{APT} default-jre-headless", ("java",), "JAVA_HOME")
JQ = Part("jq", f"{APT} jq", ("jq",))
MARIADB = Part("MariaDB", f"{APT} mariadb-server", ("mariadbd",), folders=("/usr/sbin",))
NGINX = Part("nginx", f"{APT} nginx-light", ("nginx",), folders=("/usr/sbin",))
POSTGRESQL = Part("PostgreSQL", f"{APT} postgresql", ("initdb",), folders=("/usr/lib/postgresql/*/bin",))

GECKODRIVER = _from_conda("geckodriver", "geckodriver", "geckodriver", "LINEAGE_REPORT_GECKODRIVER")
# The `mysqld` on PATH is often MariaDB.
MYSQL = _from_conda("MySQL", "mysql-server", "mysqld", "LINEAGE_REPORT_MYSQLD", on_path=False)
SEAWEEDFS = _from_conda("SeaweedFS", "seaweedfs", "weed", "LINEAGE_REPORT_WEED")

BQEMULATOR = _from_dev("bqemulator")
DBT = _from_dev("dbt")
FAKESNOW = _from_dev("fakesnow")


def skipped_summary(reports):
    """Return lines that say how many tests each reason skipped, given pytest's reports of the skips."""
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in reports)
    if not reasons:
        return ["No test was skipped."]
    return [
        f"Skipped {_tests(reasons.total())}:",
        *(f"  {_tests(count):>10}: {reason}" for reason, count in reasons.most_common()),
    ]


def _tests(count):
    return f"{count} test{'s' * (count != 1)}"
