"""Stores recorded lineage in a history file, and reads it back.

Each `RecordedLineage` is stored once, as JSON, with the days on which it ran. Rows are stored by the names of
their fields, so a later release can add fields. Literals, user names and the words of a gap's text are never
stored.
"""

import json
from dataclasses import asdict
from typing import Any, get_args, get_type_hints

from lineage_report.archive.file import TABLES, ArchiveFile
from lineage_report.jobs.feed import RecordedLineage, Runs
from lineage_report.resolve.privacy import scrub_value
from lineage_report.store import Facts, ListedJob, PendingScript, Store

_ROW_TYPES = {table: get_args(rows)[0] for table, rows in get_type_hints(Facts).items()}
_PRIVATE_TABLES = ("gap_names", "gap_checksums")
# Only a script from a repository has these, and it is never archived.
_FILE_FIELDS = ("gaps", "lines", "target_is_view", "has_placeholders")
_PRIVATE_FIELDS = ("user_name", "user")


def stage_lineage(store: Store, pieces: list[RecordedLineage]) -> None:
    """Put recorded lineage in the tables `new_lineage` and `new_lineage_runs`, for the history file.

    If several pieces have the same key, the latest one's lineage is kept, with the runs of them all.
    """
    filled = (piece for piece in pieces if piece.script or piece.facts != Facts())
    latest = {piece.key: piece for piece in sorted(filled, key=lambda piece: piece.last_start)}
    contents = [(piece.last_start.date(), key, _as_json(piece)) for key, piece in latest.items()]
    runs = [(each.day, piece.key, each.cost, each.last_start) for piece in pieces for each in piece.runs]
    store.stage("fetched_lineage", TABLES["lineage"], contents)
    store.stage("fetched_runs", TABLES["lineage_runs"], runs)
    store.db.execute("""
        delete from new_lineage where key in (select key from fetched_lineage);
        insert into new_lineage from fetched_lineage;
        insert into new_lineage_runs from fetched_runs
    """)


def read_lineage(store: Store, file: ArchiveFile, within: str) -> list[RecordedLineage]:
    """Return the stored lineage that has at least one run that meets the SQL condition `within`."""
    rows = store.db.execute(f"""
        select key, content, cost, last_start from {file.rows("lineage")} join (
            select key, sum(cost) as cost, max(last_start) as last_start
            from {file.rows("lineage_runs")} where {within} group by key
        ) using (key) order by key
    """)
    return [_from_json(key, json.loads(text), Runs(None, *runs)) for key, text, *runs in rows.fetchall()]


def _as_json(piece: RecordedLineage) -> str:
    facts = {
        table: [_public(row._asdict()) for row in rows]
        for table, rows in vars(piece.facts).items()
        if rows and table not in _PRIVATE_TABLES
    }
    script = piece.script and _public(asdict(piece.script))
    if script:
        from lineage_report.archive.masking import storable

        listed = ",".join((*script["job"]["inputs"], *script["job"]["outputs"]))
        script["text"] = storable(script["text"], script.get("dialect", ""), listed)
    return json.dumps({"facts": facts, "system": piece.system, "script": script})


def _public(fields: Any) -> Any:
    def scrubbed(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return _public(value)
        if isinstance(value, tuple):
            return [scrubbed("table_name", each) for each in value]
        return scrub_value(name, value) if isinstance(value, str) else value

    return {
        name: scrubbed(name, value)
        for name, value in fields.items()
        if value is not None and name not in _PRIVATE_FIELDS and name not in _FILE_FIELDS
    }


def _from_json(key: str, content: dict[str, Any], runs: Runs) -> RecordedLineage:
    rows = {table: [_ROW_TYPES[table](**row) for row in rows] for table, rows in content["facts"].items()}
    if script := content["script"]:
        job = script["job"] | {side: tuple(script["job"][side]) for side in ("inputs", "outputs")}
        script = PendingScript(**script | {"job": ListedJob(**job)})
    return RecordedLineage(key, Facts(**rows), [runs], content["system"], script)
