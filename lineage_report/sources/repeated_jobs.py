"""Jobs that one history file lists more than once, as when overlapping exports are joined end to end."""

from lineage_report.errors import LineageError
from lineage_report.sources.tabular import Table, read_errors
from lineage_report.store import Store

# Ids are compared this many at a time, which bounds the memory that it takes.
_IDS_AT_ONCE = 8_000_000


def job_id(table: Table) -> str:
    return f"nullif(trim({table.text('job_id')}), '')"


def without_repeats(store: Store, table: Table, cost: str, start: str) -> str:
    """The file's rows, with only the dearest copy of a job, as another may have caught it running.

    Rows that share an id but start on different days are different jobs, as when a scheduler reuses ids.
    """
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
        select * exclude (id, cost, day)
        from (select *, {key} as id, {cost} as cost, ({start})::date as day from {table.relation}) as copies
        semi join repeated_ids using (id)
        qualify row_number() over (partition by id, day order by cost desc nulls last, copies desc) = 1
    )"""


def id_hash(table: Table) -> str:
    if "job_id" not in table.columns:
        return "null::ubigint"
    text = table.text("job_id")
    padded = f"contains({text}, ' ')"
    return f"case when {padded} then hash(trim({text})) when {text} is not null then hash({text}) end"


def collecting_ids(job_groups: str) -> str:
    """The step that groups `jobs`, with each group's `id_hashes`. That saves a second pass over a CSV."""
    import sqlglot

    query = sqlglot.parse_one(job_groups, dialect="duckdb")
    for select in list(query.find_all(sqlglot.exp.Select)):
        select.select("list(id_hash) as id_hashes" if select is query else "id_hash", copy=False)
    return query.sql("duckdb")


def any_repeat(store: Store, hashes: str) -> bool:
    """Whether a SELECT of `id_hash` gives a value twice."""
    (count,) = store.row(f"create or replace temp table id_hashes as {hashes}")
    slices = count // _IDS_AT_ONCE + 1
    repeats = "select count(id_hash) > count(distinct id_hash) from id_hashes"
    found = any(store.row(f"{repeats} where id_hash % {slices} = {part}")[0] for part in range(slices))
    store.db.execute("drop table id_hashes")
    return found
