"""Which rows of a job history are copies of one job, in SQL that both DuckDB and Spark run.

Copies share an id, and do not name different workspaces. They list the same objects, though one that caught
its job unfinished may list fewer. They start at the same time, with three exceptions: one file may round the
time, a job that was still waiting has no time or an earlier one, and overlapping files may disagree about the
time of an id that each uses for one job only.
"""

from lineage_report.jobs.statuses import UNFINISHED, WAITING

# SQL expressions over a row of `jobs`, used to recognize copies of one job and to choose which to keep.
COPY_KEYS = {
    "id": "nullif(trim(job_id), '')",
    "workspace": "coalesce(trim(workspace), '')",
    "inputs": "coalesce(input_objects, '')",
    "outputs": "coalesce(output_objects, '')",
    "cost": "cost",
    "status": "coalesce(upper(trim(status)), '')",
}
TIME_COLUMNS = ("start_time", "end_time")
WORKSPACE_COLUMNS = ("workspace_name", "workspace", "workspace_id")
# A millisecond, a second and a minute, in microseconds.
_ROUNDINGS = "(values (1000), (1000000), (60000000)) as steps(step)"
# A pattern for one name in a list of objects, whatever brackets and quotes the list has.
LISTED_NAME = r"""'[^]\x5b{},\x22\x27\s]+'"""


def copies_query(keys: str, dialect: str) -> str:
    """Return a SELECT that lists the rows that repeat a job, as `file, row_key, keeps_one`.

    `keeps_one` is true if one copy of the row is to be kept. Of a job's copies, the most expensive is kept.

    `keys` is a FROM clause with `file`, `overlap_group` (shared by files that overlap), `row_key` (shared by
    equal rows), `id`, `workspace`, `started` (microseconds), `inputs`, `outputs`, `cost` and `status` (upper
    case). Texts are empty rather than null.
    """
    compatible = f"""
        a.id = b.id and (a.workspace = b.workspace or a.workspace = '' or b.workspace = '')
        and ({_covers("a", "b", dialect)} and (b.may_be_partial or {_covers("b", "a", dialect)})
             or a.may_be_partial and {_covers("b", "a", dialect)})
    """
    pair = "a.ordinal as one, b.ordinal as other"
    return f"""
        with counted as (
            select file, overlap_group, row_key, id, workspace, started, inputs, outputs, cost, status,
                   count(*) as copies, status in {UNFINISHED} as unfinished
            from {keys}
            group by file, overlap_group, row_key, id, workspace, started, inputs, outputs, cost, status
        ), ranked as (
            select *, unfinished or status = '' as may_be_partial,
                   coalesce(min(if(unfinished, null, started)) over in_file
                            < max(if(unfinished, null, started)) over in_file, false) as reused,
                   row_number() over (
                       partition by id order by cost desc nulls last, unfinished,
                       length(inputs) + length(outputs) desc, started is null, status desc, file desc, row_key
                   ) as ordinal
            from counted window in_file as (partition by file, id, workspace)
        ), compared as (
            select *,
                   ordinal = min(ordinal) over (partition by id, workspace, started, inputs, outputs)
                       as is_best
            from ranked
        ), jobs as (
            select * from compared where is_best
        ), rounded as (
            select *, (started + half * step / 2) - (started + half * step / 2) % step as rounded_start
            from jobs cross join {_ROUNDINGS} cross join (values (0), (1)) as halves(half)
        ), pairs as (
            select a.id, {pair} from jobs a join jobs b on a.started = b.started and {compatible}
            union all
            select a.id, {pair} from jobs a join rounded b
            on a.started = b.rounded_start and a.file <> b.file and {compatible}
            union all
            select a.id, {pair}
            from (select * from jobs where not reused) a join (select * from jobs where not reused) b
            on a.overlap_group = b.overlap_group and (a.file <> b.file or a.unfinished and not b.unfinished)
               and {compatible}
            union all
            select a.id, {pair}
            from (select * from jobs where started is null or status in {WAITING}) a join jobs b
            on a.ordinal > b.ordinal and coalesce(a.started <= b.started, true) and {compatible}
        ), beaten as (
            select distinct id, greatest(one, other) as ordinal, true as is_beaten
            from pairs where one <> other
        )
        select file, row_key, is_best and is_beaten is null as keeps_one
        from compared left join beaten using (id, ordinal)
        where copies > 1 or not is_best or is_beaten
    """


def _covers(row: str, other: str, dialect: str) -> str:
    """Return SQL that tests whether `row` lists every input and output of `other`, in any list format."""
    name = LISTED_NAME if dialect == "duckdb" else f"r{LISTED_NAME}"
    test = "list_has_all({0}, {1})" if dialect == "duckdb" else "size(array_except({1}, {0})) = 0"
    return " and ".join(
        test.format(*(f"regexp_extract_all(lower({each}.{side}), {name}, 0)" for each in (row, other)))
        for side in ("inputs", "outputs")
    )
