"""The `init` command, which writes a starter config file."""

import os
from pathlib import Path
from typing import Annotated

import typer

from lineage_report.errors import LineageError

_STARTER = """\
# One job for lineage-report. Run it with: lineage-report publish --config THIS_FILE
# Flags win over this file, and paths start from its folder.
# Keep secrets out of it: ${NAME} in any text is taken from the environment.

# What to read. Put your own sources in place of the sample.
sample = true
# sources = ["clickzetta://prod", "etl/", "postgresql://reader:${DB_PASSWORD}@db/shop"]

# How many days of jobs to read, and the time zone for times that do not state one.
days = 7
# timezone = "Asia/Shanghai"

# The tables to keep, and to leave out.
# select = ["prod.*"]
# exclude = ["*.sandbox.*"]

# What one unit of cost is worth.
# price = 1.24
# currency = "USD"

[publish]
# A folder, s3://bucket/path or sftp://user@host/path.
to = "site"
# The job's folder on the site. Several jobs can share one site.
name = "nightly"
# Remove all but this job's newest runs. Without it, every run stays.
# keep = 90

# For an S3-compatible server. Without keys, the usual AWS variables and files are used.
# endpoint = "https://oss-cn-hangzhou.aliyuncs.com"
# access_key = "${OSS_ACCESS_KEY_ID}"
# secret_key = "${OSS_ACCESS_KEY_SECRET}"
"""


def init(
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="The config file to write.")] = Path(
        "lineage-report.toml"
    ),
) -> None:
    """Write a commented config file to start from.

    \b
    Example:
      lineage-report init
    """
    from lineage_report.report.atomic import write_text

    if os.path.lexists(file):
        raise LineageError(f"{file} exists already. Edit it, or give init another name.")
    write_text(file, _STARTER)
    typer.echo(f"Wrote {file}. Edit it, then run: lineage-report publish --config {file}", err=True)
