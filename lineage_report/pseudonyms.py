"""Gives the users in paths such as /home/ann/x a label that nobody can trace back by guessing names.

`scrub` puts a plain hash in place of a user's name. That hash is the same everywhere, so history files and
warehouse queries use it. Before any output is made, it is hashed again with a secret key.
"""

import hmac
import os
import re
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from lineage_report.scrub import scrub

KEY_VARIABLE = "LINEAGE_REPORT_KEY"
# A plain hash has six digits and a label has eight, so a label is never hashed again.
_PLAIN_HASH = re.compile(r"(?<=[/\\]~)[0-9a-f]{6}(?!\w)")
LABEL = re.compile(r"(?<=[/\\]~)[0-9a-f]{8}(?!\w)")


def public_text(text: str, *, keep_users: bool = False) -> str:
    """Return the text as an output may show it: scrubbed, and with a label for each user in a path."""
    return with_labels(scrub(text, keep_users=keep_users))


def with_labels(text: str) -> str:
    return _PLAIN_HASH.sub(lambda found: hmac.digest(_key(), found[0].encode(), "sha256").hex()[:8], text)


def _key() -> bytes:
    return os.fsencode(os.environ.get(KEY_VARIABLE, "")) or _saved_key(os.environ.get("XDG_STATE_HOME"))


@cache
def _saved_key(state_folder: str | None) -> bytes:
    """Return this user's key, which is made on first use. If it cannot be saved, it lasts for this run."""
    key = secrets.token_hex().encode()
    # `expanduser` raises RuntimeError if there is no home folder.
    with suppress(OSError, RuntimeError):
        path = Path(state_folder or "~/.local/state", "lineage-report", "key").expanduser()
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            # Only its owner can read the file. Of two runs that start together, the first one's key stays.
            with NamedTemporaryFile(dir=path.parent, buffering=0) as file, suppress(FileExistsError):
                file.write(key)
                path.hardlink_to(file.name)
        return path.read_bytes().strip() or key
    return key
