"""Reads a database's catalog (its tables, views and routines) from the database or from a metadata.json."""

import re
from pathlib import Path

from lineage_report.formats.text import start_of
from lineage_report.options import Options
from lineage_report.path_labels import files_label
from lineage_report.store import Store

_START_CHARACTERS = 65_536
_CONTAINER = re.compile(r'"(?:servers|databases|queries)"\s*:\s*\[')
_OWN_KEY = re.compile(r'"(?:physicalInstance|dbVendor|databaseModel|sourceCode|tables|views)"\s*:')
_OTHER_FORMAT = re.compile(r'"(?:dbt_schema_version|eventTime|dbobjs)"\s*:')


def claims(path: Path) -> bool:
    start = start_of(path, _START_CHARACTERS).lstrip()
    found = _CONTAINER.search(start) and _OWN_KEY.search(start) and not _OTHER_FORMAT.search(start)
    return start.startswith("{") and bool(found)


def read_files(store: Store, paths: list[Path], options: Options) -> None:
    from lineage_report.sources.database.document import read_document
    from lineage_report.sources.database.facts import add_server
    from lineage_report.sources.database.model import merged

    for server in merged(server for path in paths for server in read_document(path, options.encoding)):
        add_server(store, server, files_label(paths), options)


def read_url(store: Store, url: str, options: Options) -> None:
    from lineage_report.sources.database.address import parse_address
    from lineage_report.sources.database.catalog import read_catalog
    from lineage_report.sources.database.facts import add_server

    address = parse_address(url)
    store.files += filter(None, [address.file])
    add_server(store, read_catalog(address), address.label, options)
