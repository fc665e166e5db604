"""Jobs that one history file lists more than once, as when overlapping exports are joined end to end."""

from lineage_report.errors import LineageError
from lineage_report.sources.tabular import Table, read_errors
from lineage_report.store import Store

# Ids are compared this many at a time, which bounds the memory that it takes.
_IDS_AT_ONCE = 4_000_000


def job_id(table: Table) -> str:
    return f"nullif(trim({table.text('job_id')}), '')"


def without_repeats(store: Store, table: Table, cost: str) -> str:
    """The file's rows, with only the dearest copy of a job, as another may have caught it running."""
    if "job_id" not in table.columns or not _may_repeat(store, table):
        return table.relation
    key = job_id(table)
    store.db.execute("create temp table if not exists repeated_ids (id varchar)")
    with read_errors([table]):
        store.db.execute(
            f"insert into repeated_ids select {key} as id from {table.relation} "
            "where id is not null group by id having count(*) > 1"
        )
    (rounded,) = store.row(r"select min(id) from repeated_ids where id similar to '\d[.,]\d+[eE][+]\d+'")
    if rounded:
        raise LineageError(
            f"{table.path} has job ids that a spreadsheet has rounded, such as {rounded}, so its jobs "
            "cannot be told apart. Use the file as it was exported, or remove the job_id column."
        )
    return f"""(
        from {table.relation} anti join repeated_ids on id = {key}
        union all
        select * exclude (id, cost)
        from (select *, {key} as id, {cost} as cost from {table.relation}) as copies
        semi join repeated_ids using (id)
        qualify row_number() over (partition by id order by cost desc nulls last, copies desc) = 1
    )"""


def _may_repeat(store: Store, table: Table) -> bool:
    """Reads only the ids, and keeps only their hashes."""
    ids = table.text("job_id")
    with read_errors([table]):
        ((count,),) = store.db.execute(f"""
            create or replace temp table id_hashes as
            select hash(if(id like ' %' or id like '% ', trim(id), id)) as hashed
            from (select {ids} as id from {table.relation}) where id is not null
        """).fetchall()
    slices = count // _IDS_AT_ONCE + 1
    repeats = "select count(*) > count(distinct hashed) from id_hashes"
    found = any(store.row(f"{repeats} where hashed % {slices} = {part}")[0] for part in range(slices))
    store.db.execute("drop table id_hashes")
    return found
