"""The `parse` command, which prints the column lineage of a T-SQL file as JSON."""

import os
import re
import shutil
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Annotated

import typer

from lineage_report.cli.shared import ENCODING, refuse_to_overwrite_history
from lineage_report.options import check_encoding

_BYTES_IN_MEMORY = 5_000_000


def parse(
    filepath: Annotated[Path, typer.Option("--filepath", "-f", help="The T-SQL file to read.")],
    output_filepath: Annotated[
        Path | None, typer.Option("--output-filepath", "-o", help="Write the JSON here, not to stdout.")
    ] = None,
    database: Annotated[str, typer.Option("--database", "-d", help="For names without one.")] = "master",
    schema: Annotated[str, typer.Option("--schema", "-s", help="For names without one.")] = "dbo",
    compress: Annotated[
        bool, typer.Option("--compress", "-c", help="List only tables' columns as sources.")
    ] = False,
    linked_server: Annotated[
        bool, typer.Option("--linked-server", "-l", help="Read a linked server's $system as system.")
    ] = False,
    encoding: Annotated[str | None, ENCODING] = None,
) -> None:
    """Print the column lineage of a T-SQL file as SQLQueryLineage's JSON.

    With SOURCE_HOST, SOURCE_PORT, SOURCE_USER and SOURCE_PASS set, SQL Server is asked for the columns that
    the file leaves unclear.

    \b
    Example:
      lineage-report parse --filepath load_orders.sql --database Sales -o load_orders.json
    """
    from lineage_report.formats.text import read_text
    from lineage_report.report.atomic import replacing
    from lineage_report.sqlquerylineage.events import EventWriter, parse_events
    from lineage_report.sqlquerylineage.server import sql_server

    refuse_to_overwrite_history(output_filepath)
    check_encoding(encoding)
    text = read_text(filepath, encoding)
    if linked_server:
        text = re.sub(r"\$(?=system\b)", "", text, flags=re.I)
    server = sql_server(os.environ)
    # Nothing is printed until the document is complete, so that an error leaves no half of it.
    with SpooledTemporaryFile(_BYTES_IN_MEMORY) as document:
        writer = EventWriter(document)
        try:
            gaps = parse_events(text, database, schema, compress, server, writer.add).gaps
        finally:
            if server:
                server.close()
        writer.finish()
        document.seek(0)
        if output_filepath:
            with replacing([output_filepath], [filepath]) as (draft,), draft.open("wb") as file:
                shutil.copyfileobj(document, file)
        else:
            for chunk in iter(partial(document.read, _BYTES_IN_MEMORY), b""):
                typer.echo(chunk.decode("ascii"), nl=False)
    for line, reason in gaps:
        typer.echo(f"{filepath}:{line}: {reason}", err=True)
