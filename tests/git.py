"""Makes git repositories for tests, in the working directory."""

import os
import subprocess
from pathlib import Path

from tests import parts


def git(*arguments):
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    variables = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run([parts.GIT.find(), *author, *arguments], check=True, capture_output=True, env=variables)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def commit(files):
    write(files)
    git("add", "--all")
    git("commit", "--message", "Change the files")
