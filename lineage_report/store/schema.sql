-- Every table that more than one module uses. Python reads its lists of columns from this file,
-- so keep to one column on each line. Times are in UTC.

------------------------------------------------------------------------------------------------------
-- Facts: what the sources say. rows.py has a row type for each table. These columns recur:
--
--   source           The index of a source in `Store.sources`.
--   statement        The number of a row of `statements`.
--   table_name       A table, spelled as its source spells it. `upstream` is a table that feeds it.
--   system           The engine and server that hold `table_name`, such as postgres@db1:5432.
--                    Null means the source's own system. `upstream_system` is the same for `upstream`.
------------------------------------------------------------------------------------------------------

-- Table-level lineage. A row with no upstream only says that the table exists.
create table edges (
    source integer,
    table_name varchar,
    upstream varchar,
    -- 'run': a job was seen to make the edge. 'failed': every such job failed.
    -- 'view': it is part of a view's definition. 'script': it is only written in SQL.
    evidence varchar,
    system varchar,
    upstream_system varchar
);

-- Costs and job counts, as totals. `dml` is about jobs that write the table, `query` about those that
-- only read. A null figure is one that the source cannot know.
create table costs (
    source integer,
    table_name varchar, -- Null for the cost of jobs that belong to no table.
    job_day date, -- Null if the row covers the whole window of its source.
    dml_cost double, -- The full cost of the jobs, even of those that also write other tables.
    dml_job_cnt double,
    query_cost double,
    query_job_cnt double,
    dml_share double, -- The cost, with each job split among its tables, so that shares add up.
    query_share double,
    write_cnt double, -- The jobs that write it, without compactions.
    read_cnt double, -- Queries, and jobs that write only scratch tables.
    failed_cnt double,
    last_write timestamp,
    last_read timestamp,
    dml_unpriced_cnt double, -- How many of the jobs have an empty cost.
    query_unpriced_cnt double,
    period timestamp, -- The start of the window's 24-hour period in which these jobs count.
    week_before double, -- The table's cost a week before `period`. Such a row has no other figure.
    system varchar
);

-- The attributes of a table.
create table objects (
    source integer,
    table_name varchar,
    kind varchar, -- Such as 'view' or 'dashboard'. Null for an ordinary table.
    description varchar,
    link varchar,
    system varchar,
    model_name varchar, -- Its name in dbt, if the table is called something else.
    folder varchar, -- Its folder in a dbt project, such as `models/staging/stripe`.
    settings varchar -- How dbt builds it, with one `name: value` on each line. Only `diff` shows them.
);

-- The columns of a table, from its definition.
create table table_columns (
    source integer,
    table_name varchar,
    column_name varchar,
    ordinal integer, -- From 0. Null if the order is unknown, and the list then never expands a `*`.
    data_type varchar,
    description varchar,
    -- 'generated': an INSERT by position skips it. 'invisible': `*` skips it too.
    -- 'partial': it comes from a list that may lack other columns.
    kind varchar,
    system varchar
);

-- What SQL files say about a table or a column. It adds no table, and a catalog's details win over it.
create table declarations (
    source integer,
    table_name varchar,
    column_name varchar, -- Empty for the table itself.
    display_name varchar, -- The table's or column's name, in the letter case in which it is written.
    data_type varchar,
    description varchar,
    system varchar
);

-- Columns that a built report shows for a table, which may have more.
create table mentioned_columns (
    source integer,
    table_name varchar,
    column_name varchar,
    ordinal integer,
    inferred boolean, -- Its lineage rests on a guess at the columns of an undefined table.
    data_type varchar,
    description varchar,
    system varchar
);

-- The tags and labels that are set on a table or a column itself.
create table tags (
    source integer,
    table_name varchar,
    column_name varchar, -- Null for a tag of the table.
    name varchar,
    value varchar, -- Null for a plain tag.
    system varchar,
    -- Only a built report gives these. 'data' and 'withheld' are as in `all_tags`. 'masked' is a row of
    -- `masked_columns`, and 'passed' one of `stated_tag_edges`, from the upstream column.
    kind varchar,
    upstream varchar,
    upstream_column varchar,
    upstream_system varchar
);

-- Each owner that a source states for a table. analysis/owners.py chooses one.
create table owners (
    source integer,
    table_name varchar,
    owner varchar,
    origin varchar, -- One of `ORIGINS` in analysis/owners.py.
    is_person boolean, -- Null if the source does not tell a person from a team.
    system varchar
);

-- What a source says of a table's own jobs (jobs/health.py). It may cover time outside the window.
create table table_health (
    source integer,
    table_name varchar,
    status varchar, -- 'failing', 'late' or 'ok', and from a built report also 'stale'. Null if unknown.
    evidence varchar, -- Such as 'last write 3 days ago; usually daily'.
    since timestamp, -- A write after this time, in any source, ends the failure or the delay.
    last_write timestamp,
    judged_at timestamp,
    is_scheduled boolean, -- It is failing or late and has a schedule, so it is shown even with no job in the window.
    upstream varchar, -- These three come only from a built report. This is its nearest root cause.
    is_root boolean,
    holds_up integer,
    system varchar,
    upstream_system varchar
);

-- Edges from jobs before the window too: those into failing and late tables, and those of the last write of
-- a table that has none in the window. They only serve to find root causes and stale tables.
create table health_edges (
    source integer,
    table_name varchar,
    upstream varchar,
    system varchar,
    upstream_system varchar
);

-- Whatever makes edges: a SQL statement, a notebook or a job's run.
create table statements (
    statement integer,
    source integer,
    location varchar, -- Its file or job. A statement with no location is never shown.
    line integer,
    routine varchar, -- The procedure, function or trigger that it is part of.
    text varchar, -- Already redacted.
    cost double, -- A total over the window of its source.
    link varchar,
    user_name varchar, -- Who ran it. Outputs have this only with --with-users.
    -- Why `text` is null, as in docs/page-data.md. Null means 'not in source'. Ignored if there is a text.
    why_no_text varchar
);

-- The tables that each statement reads or writes.
create table statement_tables (
    statement integer,
    table_name varchar,
    written boolean,
    system varchar
);

-- The edges that each statement makes.
create table statement_edges (
    statement integer,
    table_name varchar,
    upstream varchar,
    system varchar,
    upstream_system varchar
);

-- Column-level lineage.
create table column_edges (
    statement integer,
    table_name varchar,
    column_name varchar, -- Empty for the table's rows as a whole, as when a WHERE filters them.
    upstream varchar,
    upstream_column varchar,
    kind varchar, -- 'direct' if the value flows, 'indirect' if it only filters, joins or groups.
    expression varchar, -- Already redacted. Empty for a plain copy, and null if unknown.
    inferred boolean,
    system varchar,
    upstream_system varchar,
    -- 'copied', 'renamed', 'computed' or 'aggregated', over all its steps. Null if indirect or unknown.
    -- Each UNION branch or MERGE clause that fills the column from the upstream column has its own row.
    transform varchar,
    -- Its last step in `column_steps`. The edge's steps are those on a path from there to the upstream column.
    -- Null if the column is only copied, or is computed in the final select alone.
    step integer,
    line integer, -- The first and last line of its expression in the file. Null if unknown.
    last_line integer,
    text_line integer, -- The same lines in the statement's redacted text, from 1.
    last_text_line integer
);

-- The expressions behind the columns that a statement writes, without plain copies. A statement has each
-- step once, however many of its columns or paths share it.
create table column_steps (
    statement integer, -- The statement that writes the persistent table.
    step integer, -- From 0 within that statement. A step's inputs have lower numbers.
    kind varchar, -- 'cte', 'subquery', 'temporary table', 'variable', 'branch' or 'select'.
    name varchar, -- Of the CTE, subquery, table or variable, or the branch's number. It may be empty.
    column_name varchar, -- Empty if the value has no name.
    expression varchar, -- Already redacted. Null if it cannot be redacted safely.
    transform varchar, -- 'renamed', 'computed' or 'aggregated', for this step alone.
    earlier_statement integer, -- Its row of `earlier_statements`. Null if it is in `statement` itself.
    line integer, -- See `column_edges` for these four.
    last_line integer,
    text_line integer,
    last_text_line integer,
    literals varchar -- A hash of the expression's literals, never published. Null unless it is from a file.
);

-- The values that each step reads: either another step of the same statement, or a table's column.
create table step_inputs (
    statement integer,
    step integer,
    input_step integer,
    table_name varchar,
    column_name varchar,
    system varchar
);

-- The statements that filled the temporary tables and variables that a statement's columns or filters come
-- from, even by a plain copy. Their text may name tables that `statement_tables` does not list for it.
create table earlier_statements (
    statement integer,
    earlier_statement integer, -- From 0 within `statement`, in the order in which they ran.
    location varchar, -- Null if it is that of `statement`.
    line integer,
    routine varchar,
    text varchar, -- Already redacted.
    why_no_text varchar -- See `statements`. Here null means 'not redactable'.
);

-- Hashes of the syntax trees behind each column that a statement writes, through all its steps. Layout,
-- comments, letter case and the names of aliases do not alter them. SQL from runs is hashed without literals.
create table column_digests (
    statement integer,
    table_name varchar,
    column_name varchar, -- Empty for the table's rows: its sources, joins, filters and grouping.
    digest varchar, -- Long, and never published.
    checksum varchar, -- Published, and too short to confirm a guess at a literal. Null if unknown.
    -- Already redacted. For the rows, their filters and joins on one line. For a column that no edge
    -- explains, such as a constant, its expression. Otherwise null.
    expression varchar,
    line integer,
    system varchar,
    -- As in `column_steps`, for the column's expression in the final select. The rows have one hash for each
    -- of their filters and joins, with a space between them.
    literals varchar
);

-- Each part of a statement whose lineage could not be found.
create table gaps (
    statement integer,
    line integer,
    reason varchar
);

-- What a statement depends on without making an edge. See `uses` in docs/page-data.md.
create table uses (
    statement integer,
    table_name varchar, -- Null if it may be any table.
    column_name varchar, -- '*' if it may be any column, and empty for the table's rows.
    kind varchar, -- 'read', 'write', 'exposure' or 'gap'.
    reason varchar,
    system varchar
);

-- Each word that may name a table in a statement with a gap. It may come from a literal, so it is never shown.
create table gap_names (
    statement integer,
    name varchar
);

-- Hashes of the unredacted text of a statement with a gap, so that `diff` sees any change to it.
create table gap_checksums (
    statement integer,
    digest varchar, -- Long, and never published.
    checksum varchar -- Published, and too short to confirm a guess at a literal.
);

-- The per-day figures of the last built report that was read as a source. Its columns are those of `tables`.
create table report_figures (
    table_name varchar,
    dml_cost double,
    dml_job_cnt double,
    query_cost double,
    query_job_cnt double,
    dml_share double,
    query_share double,
    write_cnt double,
    read_cnt double,
    failed_cnt double,
    last_write timestamp,
    last_read timestamp,
    cumulative_cost double,
    saving double,
    unread boolean,
    allocated_cost double
);

------------------------------------------------------------------------------------------------------
-- Jobs: what one feed returns for a span of time, before jobs/ applies the window. The next feed
-- fills these tables again. The queries in jobs/queries return their columns in this order.
------------------------------------------------------------------------------------------------------

-- The jobs that started in each hour. An hour may have several rows.
create table job_hours (
    first_job timestamp,
    last_job timestamp,
    jobs double,
    cost double
);

-- The edges along which jobs ran.
create table job_edges (
    job_day date, -- Null unless the days were asked for, for a history file.
    table_name varchar,
    upstream varchar,
    last_run timestamp,
    last_success timestamp -- Null if every run failed.
);

-- Totals for each table and slot of time. The figures are those of `costs`.
create table job_costs (
    table_name varchar, -- Null in the rows that count all jobs, and hold the cost of those with no table.
    -- The start of the part of a day in which the jobs began. A day is cut at midnight, at the time when
    -- the window's periods begin, and into quarters of an hour just before that time.
    slot timestamp,
    dml_cost double,
    dml_job_cnt double,
    query_cost double,
    query_job_cnt double,
    dml_share double,
    query_share double,
    write_cnt double,
    read_cnt double,
    failed_cnt double,
    last_write timestamp,
    last_read timestamp,
    dml_unpriced_cnt double,
    query_unpriced_cnt double,
    all_jobs double,
    failed_jobs double,
    compaction_jobs double,
    unpriced_jobs double,
    first_dml timestamp, -- When the first job that wrote the table began.
    first_query timestamp,
    first_job timestamp,
    last_job timestamp,
    first_write timestamp, -- As `last_write`, these two leave out compactions.
    last_failure timestamp
);

-- Each table's writes in each slot, over all the history that was read for its health.
create table job_writes (
    table_name varchar,
    system varchar,
    first_write timestamp, -- Null if every job failed.
    last_write timestamp,
    writes double,
    last_failure timestamp,
    is_unordered boolean -- It has a failure whose time is unknown.
);

-- The edges of the same jobs.
create table job_inputs (
    table_name varchar,
    upstream varchar,
    last_success timestamp
);

-- The last run of each distinct statement that writes a table.
create table job_statements (
    job_day date,
    inputs varchar, -- The job's list of objects, as the warehouse gave it.
    outputs varchar,
    fingerprint varchar, -- The same for runs whose SQL differs only in literals and comments.
    job_text varchar,
    job_label varchar, -- Such as 'job 17'.
    job_user varchar,
    cost double, -- Of all its runs.
    last_start timestamp,
    is_failed integer -- 1 if every run failed.
);

-- The tables whose jobs run on a schedule. See jobs/schedules.py. Lengths of time are in microseconds.
create table job_schedules (
    table_name varchar,
    series varchar, -- 'dml' for the jobs that write it, 'query' for its queries, 'all' for the count of all jobs.
    shift bigint, -- How much earlier than the window's periods its own periods begin.
    runs double, -- Its runs in each period. Null if that number is not always the same.
    first_run bigint, -- How long after the start of one of the window's periods its first run is due.
    is_sure boolean -- Whether enough periods agree to rule out chance.
);

------------------------------------------------------------------------------------------------------
-- Later steps never change the facts. Each has its own version of every fact table, with the same columns.
-- That is a view until the step has something to change, and `Store.derive` then makes it a table.
------------------------------------------------------------------------------------------------------

-- The facts without secrets and user names (resolve/privacy.py).
create schema scrubbed;
create view scrubbed.edges as from main.edges;
create view scrubbed.costs as from main.costs;
create view scrubbed.objects as from main.objects;
create view scrubbed.table_columns as from main.table_columns;
create view scrubbed.declarations as from main.declarations;
create view scrubbed.mentioned_columns as from main.mentioned_columns;
create view scrubbed.tags as from main.tags;
create view scrubbed.owners as from main.owners;
create view scrubbed.table_health as from main.table_health;
create view scrubbed.health_edges as from main.health_edges;
create view scrubbed.statements as from main.statements;
create view scrubbed.statement_tables as from main.statement_tables;
create view scrubbed.statement_edges as from main.statement_edges;
create view scrubbed.column_edges as from main.column_edges;
create view scrubbed.column_steps as from main.column_steps;
create view scrubbed.step_inputs as from main.step_inputs;
create view scrubbed.earlier_statements as from main.earlier_statements;
create view scrubbed.column_digests as from main.column_digests;
create view scrubbed.gaps as from main.gaps;
create view scrubbed.uses as from main.uses;
create view scrubbed.gap_names as from main.gap_names;
create view scrubbed.gap_checksums as from main.gap_checksums;

-- The scrubbed facts with one name for each table (resolve/identity.py). analysis/ and report/ read only these.
create schema resolved;
create view resolved.edges as from scrubbed.edges;
create view resolved.costs as from scrubbed.costs;
create view resolved.objects as from scrubbed.objects;
create view resolved.table_columns as from scrubbed.table_columns;
create view resolved.declarations as from scrubbed.declarations;
create view resolved.mentioned_columns as from scrubbed.mentioned_columns;
create view resolved.tags as from scrubbed.tags;
create view resolved.owners as from scrubbed.owners;
create view resolved.table_health as from scrubbed.table_health;
create view resolved.health_edges as from scrubbed.health_edges;
create view resolved.statements as from scrubbed.statements;
create view resolved.statement_tables as from scrubbed.statement_tables;
create view resolved.statement_edges as from scrubbed.statement_edges;
create view resolved.column_edges as from scrubbed.column_edges;
create view resolved.column_steps as from scrubbed.column_steps;
create view resolved.step_inputs as from scrubbed.step_inputs;
create view resolved.earlier_statements as from scrubbed.earlier_statements;
create view resolved.column_digests as from scrubbed.column_digests;
create view resolved.gaps as from scrubbed.gaps;
create view resolved.uses as from scrubbed.uses;
create view resolved.gap_names as from scrubbed.gap_names;
create view resolved.gap_checksums as from scrubbed.gap_checksums;

------------------------------------------------------------------------------------------------------
-- Results: what analysis/ fills. `all_*` hold the whole graph, and the others only what --select and
-- --exclude leave of it. Figures are per day. These columns recur:
--
--   node             A table's number in the whole graph. `column_node` is the same for a column.
--   id, table_id     A table's number in the report. `column_id` is the same for a column.
------------------------------------------------------------------------------------------------------

-- How each source counts in the figures (analysis/coverage.py).
create table source_weights (
    source integer,
    source_kind varchar,
    weight double, -- Multiplies its totals to give per-day figures. Null if it has no costs that count.
    is_priced boolean -- False if its costs are unknown or in another unit. Its job counts still count.
);

-- The rows of `costs` that count, without any cost in another unit.
create view counted_costs as
select * replace (
    if(is_priced, dml_cost, null) as dml_cost, if(is_priced, query_cost, null) as query_cost,
    if(is_priced, dml_share, null) as dml_share, if(is_priced, query_share, null) as query_share
)
from resolved.costs join source_weights using (source) where weight is not null;

-- Every table, numbered by name (analysis/figures.py). See `costs` for the figures.
create table all_tables (
    node integer,
    table_name varchar,
    kind varchar, -- 'table', 'view', 'kafka', 'volume', 'path' or 'dashboard'.
    owner varchar, -- Null if it has none. See analysis/owners.py.
    dml_cost double,
    dml_job_cnt double,
    query_cost double,
    query_job_cnt double,
    dml_share double,
    query_share double,
    write_cnt double,
    read_cnt double,
    failed_cnt double,
    last_write timestamp,
    last_read timestamp
);

-- The owners that are people, and not teams.
create table people (
    owner varchar
);

-- Every edge, once.
create table all_relations (
    upstream_node integer,
    node integer,
    declared boolean, -- Only a script has it, although some source shows what really ran.
    failing boolean -- Every job that made it failed.
);

-- Each table whose status is known (analysis/health.py). See `table_health`.
create table all_health (
    node integer,
    status varchar,
    evidence varchar,
    since timestamp,
    is_root boolean, -- It is failing or late, and no such table is upstream of it.
    holds_up integer, -- How many tables are downstream of it. Null if it is ok.
    cause_node integer -- Its nearest root cause.
);

-- The selected tables. Their figures come from the whole graph.
create table tables (
    id integer,
    node integer,
    table_name varchar,
    kind varchar,
    owner varchar, -- Null if it has none. See analysis/owners.py.
    dml_cost double,
    dml_job_cnt double,
    query_cost double,
    query_job_cnt double,
    dml_share double,
    query_share double,
    write_cnt double,
    read_cnt double,
    failed_cnt double,
    last_write timestamp,
    last_read timestamp,
    cumulative_cost double, -- The dml_share of the table and of everything upstream.
    saving double, -- The dml_share of the table and of every table that serves only it.
    status varchar, -- 'failing', 'late', 'stale' or 'ok'. Null if the sources cannot tell.
    unread boolean, -- It is written, but nobody reads it or anything downstream of it.
    allocated_cost double, -- Its query_share, and the dml_share that it keeps (analysis/allocation.py).
    own_cost double -- See `own_cost` in measures.py.
);

-- The edges between selected tables.
create table relations (
    table_id integer,
    upstream_id integer,
    table_name varchar,
    upstream varchar,
    declared boolean,
    failing boolean
);

-- What was spent, for trends. These are totals, not per-day figures, and an unknown cost is 0.
create view daily_costs as
select id, -- Null if the table is not selected, or if the cost belongs to no table.
       table_name, job_day, period, week_before,
       coalesce(costs.dml_share, 0) as dml, coalesce(costs.query_share, 0) as query, dml + query as cost,
       coalesce(costs.dml_job_cnt, 0) + coalesce(costs.query_job_cnt, 0) as jobs,
       coalesce(dml_unpriced_cnt, 0) + coalesce(query_unpriced_cnt, 0) as unpriced
from counted_costs as costs left join tables using (table_name);

-- Every column that any source mentions, once (analysis/columns.py).
create table all_columns (
    column_node integer,
    node integer,
    column_name varchar, -- Empty for the table's rows as a whole.
    lower_name varchar,
    inferred boolean,
    data_type varchar,
    description varchar,
    display_name varchar -- Null if it is the same as `column_name`.
);

-- Every column edge, once for each statement, UNION branch or MERGE clause that makes it.
create table all_column_edges (
    statement integer,
    column_node integer,
    upstream_column_node integer,
    kind varchar,
    expression varchar,
    transform varchar,
    step integer,
    line integer,
    last_line integer,
    text_line integer,
    last_text_line integer
);

-- The columns of the selected tables.
create table shown_columns (
    column_id integer,
    column_node integer,
    table_id integer,
    table_name varchar,
    column_name varchar,
    inferred boolean,
    data_type varchar,
    description varchar,
    display_name varchar -- Null if it is the same as `column_name`.
);

-- The edges between those columns, once each.
create table shown_column_edges (
    column_id integer,
    upstream_id integer, -- A `column_id`.
    kind varchar,
    expression varchar, -- Those of all its hops, joined by '; '. Null if they are unknown or withheld.
    transform varchar -- Those of all its hops, joined in the same way.
);

-- The hops of those edges: each way in which one is made. See `column_edges` (analysis/steps.py).
create table shown_hops (
    column_id integer,
    upstream_id integer, -- A `column_id`.
    kind varchar,
    statement integer,
    expression varchar, -- Null if it is unknown or withheld.
    transform varchar,
    step integer,
    line integer,
    last_line integer,
    text_line integer,
    last_text_line integer
);

-- The steps of the statements that have a hop and are not withheld. See `column_steps`.
create table shown_steps (
    statement integer,
    step integer,
    kind varchar,
    name varchar,
    column_name varchar,
    expression varchar,
    transform varchar,
    earlier_statement integer,
    line integer,
    last_line integer,
    text_line integer,
    last_text_line integer,
    input_steps integer[],
    input_columns integer[] -- Each is a `column_id`.
);

-- The `earlier_statements` of the statements that are not withheld.
create table shown_earlier_statements (
    statement integer,
    earlier_statement integer,
    location varchar,
    line integer,
    routine varchar,
    text varchar,
    why_no_text varchar -- Null if it has a text.
);

-- The `column_digests` of the selected tables. Of those that are alike, only the first statement's is kept.
create table shown_digests (
    statement integer,
    table_id integer,
    table_name varchar,
    column_name varchar,
    digest varchar, -- Never published.
    checksum varchar,
    expression varchar,
    location varchar,
    line integer
);

-- The rows of `shown_column_edges` by name, as they are exported.
create view column_lineage as
select fed.table_name, fed.column_name, feeding.table_name as upstream,
       feeding.column_name as upstream_column, kind, expression, transform
from shown_column_edges
join shown_columns as fed using (column_id)
join shown_columns as feeding on feeding.column_id = upstream_id;

-- The tags that are set on each table and column, once each (analysis/tags.py).
create table all_tags (
    node integer,
    column_node integer, -- Null for a tag of the table.
    name varchar,
    value varchar,
    -- 'data': it describes the data, so a table's columns inherit it. 'label': a table's tag that does not.
    -- 'withheld': a built report says that the column inherits the tag from a table that it leaves out.
    kind varchar
);

-- The steps that a built report says a tag took, where its column edges alone cannot tell.
create table stated_tag_edges (
    upstream_column_node integer,
    column_node integer,
    name varchar,
    value varchar
);

-- The columns at which a tag stops.
create table masked_columns (
    node integer,
    column_node integer,
    name varchar
);

-- The tags that the selected columns inherit and do not have themselves (analysis/tag_flow.py).
create table inherited_tags (
    table_id integer,
    column_id integer,
    name varchar,
    value varchar,
    from_column_id integer, -- The nearest selected column on its path. Null if it has none before it.
    through_hidden boolean, -- Tables that are not selected come just before it on the path.
    origin_column_id integer, -- Where the path starts. Null if that is not selected.
    distance integer
);

-- The tags of the selected tables and of their columns.
create table shown_tags (
    table_id integer,
    column_id integer, -- Null for a tag of the table.
    name varchar,
    value varchar
);

-- Own and inherited tags as one text for each table or column, such as `pii;team=sales`.
create view tag_lists as
select table_id, column_id,
       string_agg(escaped, ';' order by name, value nulls first) filter (is_own) as tags,
       string_agg(escaped, ';' order by name, value nulls first) filter (not is_own) as inherited_tags
from (
    select *, regexp_replace(concat_ws('=', name, value), '[;\\]', '\\\0', 'g') as escaped
    from (select *, true as is_own from shown_tags union all by name select *, false as is_own from inherited_tags)
)
group by all;

-- The details of the selected tables that have any.
create table table_details (
    id integer,
    display_name varchar, -- Null if it is the same as `table_name`.
    description varchar,
    link varchar
);

-- The selected tables with their tags, as they are exported.
create view tagged_tables as
select tables.*, tags, description, coalesce(display_name, table_name) as display_name
from tables left join table_details using (id)
left join (from tag_lists where column_id is null) on table_id = id;

-- Their columns, as they are exported.
create view tagged_columns as
select table_name, column_name, data_type as type, description, tags, inherited_tags,
       coalesce(display_name, column_name) as display_name
from shown_columns left join tag_lists using (column_id) where column_name <> '';

-- Every statement, with only what an output may say about it.
create table output_statements (
    statement integer,
    withheld boolean, -- It may name a table that is not selected, so it has no text, routine or link.
    shown boolean, -- False if it has no location, or is withheld and writes no selected table.
    location varchar, -- The kind of its source, if it is withheld.
    line integer,
    routine varchar,
    text varchar,
    why_no_text varchar, -- Null if it has a text.
    cost double,
    link varchar,
    user_name varchar,
    written integer[] -- The ids of the selected tables that it writes.
);

-- The gaps of the shown statements, stored with the most expensive first.
create table shown_gaps (
    source varchar, -- Here, the location and the user as one label.
    line integer,
    reason varchar,
    statement varchar, -- Here, the statement's text.
    cost double,
    written integer[],
    location varchar,
    user_name varchar,
    checksum varchar
);

-- The uses of the selected tables, with those that gaps may hide (analysis/uses.py). See `uses`.
create table shown_uses (
    statement integer,
    table_id integer,
    table_name varchar,
    column_name varchar,
    kind varchar,
    source varchar, -- Here, the statement's location.
    line integer,
    routine varchar,
    reason varchar
);
