/**
 * The Chinese for each sentence that Python writes into a report. core/sentences.js explains the notation.
 * Keep a sentence here after Python stops writing it, as older reports and history files still hold it.
 * This is a function so that a page in English does not build it.
 * @returns {Record<string, string>}
 */
export const chineseNotes = () => ({
  // Sources: their kinds, labels and scopes
  "job history": "作业历史",
  "history file": "历史文件",
  "{file}, job {id}": "{file}，作业 {id}",
  "live warehouse": "在线数仓",
  catalog: "元数据目录",
  report: "报告",
  statements: "SQL 语句",
  "database metadata": "数据库元数据",
  "table relations": "表关系",
  "table costs": "表成本",
  "SQL files": "SQL 文件",
  "Python files": "Python 文件",
  "shell scripts": "Shell 脚本",
  "DataX jobs": "DataX 作业",
  "Flink CDC pipelines": "Flink CDC 管道",
  "Databricks exports": "Databricks 导出文件",
  "BigQuery jobs": "BigQuery 作业",
  "[Snowflake|Redshift] query history": "{0} 查询历史",
  "[PostgreSQL|MySQL] log": "{0} 日志",
  "[BigQuery|Snowflake]'s catalog": "{0} 元数据目录",
  "dbt project {name}": "dbt 项目 {name}",
  "the dbt project {name}": "dbt 项目 {name}",
  "{#count} file[|s]": "{count} 个文件",
  "{#count} files under {folder}": "{folder} 下的 {count} 个文件",
  "{name} and {#count} more": "{name} 及另外 {count} 个",
  "{name} on Spark": "Spark 上的 {name}",
  "The history": "作业历史",
  "the sample": "示例数据",
  "a synthetic retail warehouse": "虚构的零售数仓",
  "the whole instance": "整个实例",
  "one workspace": "单个工作空间",
  "saved query results": "已保存的查询结果",
  "the queries of one account": "单个账户的查询",
  "the lineage that Unity Catalog recorded in one region": "Unity Catalog 在单个区域记录的血缘",
  "the jobs submitted in {project}, region {region}": "在 {project}（区域 {region}）提交的作业",
  "the jobs in {*label}": "{label} 中的作业",
  "the jobs kept in {file}": "{file} 中保存的作业",
  "the sample data kept in {file}": "{file} 中保存的示例数据",
  "the runs in {*label}": "{label} 中的运行记录",
  "the views in {*label}": "{label} 中的视图",
  "the catalog in {*label}": "{label} 中的元数据目录",
  "the statements in {*label}": "{label} 中的语句",
  "the SQL in {*label}": "{label} 中的 SQL",
  "the SQL and DataFrames in {*label}": "{label} 中的 SQL 和 DataFrame",
  "the Unity Catalog lineage in {*label}": "{label} 中的 Unity Catalog 血缘",
  "the DataX jobs in {*label}": "{label} 中的 DataX 作业",
  "the Flink CDC pipelines in {*label}": "{label} 中的 Flink CDC 管道",
  "Databricks, outside any notebook, job or pipeline": "Databricks（不属于任何 Notebook、作业或管道）",

  // Units of cost
  seconds: "秒",
  "slot hours": "槽小时",
  "slot seconds": "槽秒",
  "TiB billed": "计费 TiB",

  // Where an owner comes from
  config: "配置文件",
  "dbt group": "dbt 分组",
  "dbt team": "dbt 团队",
  "dbt owner": "dbt 负责人",
  "dbt exposure": "dbt exposure 的负责人",
  "CODEOWNERS of its definition": "定义文件的 CODEOWNERS",
  "CODEOWNERS of a writer": "写入脚本的 CODEOWNERS",
  "CODEOWNERS of a dbt source": "dbt 数据源的 CODEOWNERS",
  "team tag": "team 标签",
  "owner tag": "owner 标签",

  // Health
  "last write {#count} [days|hours|minutes] ago": "上次写入在 {count} {0:天|小时|分钟}前",
  "last write a moment ago": "刚刚写入过",
  "last job failed {#count} [days|hours|minutes] ago": "最近一次作业在 {count} {0:天|小时|分钟}前失败",
  "last job failed a moment ago": "最近一次作业刚刚失败",
  "no successful write in the history": "历史中没有成功的写入",
  "it failed in the last dbt run": "在最近一次 dbt 运行中失败",
  "usually [hourly|daily|weekly|monthly|on weekdays|every minute|several times a day]":
    "通常{0:每小时一次|每天一次|每周一次|每月一次|在工作日写入|每分钟一次|每天多次}",
  "usually every {#count} [days|hours|minutes]": "通常每 {count} {0:天|小时|分钟}一次",
  "usually {#count} days a week": "通常每周写入 {count} 天",

  // Findings
  Broken: "异常",
  "Cost rose": "成本上涨",
  "Could be stopped": "可停用",
  "Could run less often": "可降低频率",
  Changed: "变更",
  "{#count} [failing|late|stale]": "{count} 张表{0:失败|延迟|过期}",
  "The cause is not among the selected tables": "原因不在所选的表中",
  "is [failing|late|stale], and holds up {#count} table[|s]": "已{0:失败|延迟|过期}，阻塞了 {count} 张表",
  "is [failing|late|stale]: {*evidence}": "已{0:失败|延迟|过期}：{evidence}",
  "in the last {#count} [hours|days]": "最近 {count} {0:小时|天}",
  "went from {#before} to {#after} {*unit}/day": "从 {before} 变为 {after} {unit}/天",
  "[Unattributed cost|The total] went from {#before} to {#after} {*unit}/day":
    "{0:未归属成本|总成本}从 {before} 变为 {after} {unit}/天",
  "{#count} table[|s]": "{count} 张表",
  "{#cost} {*unit}/day": "{cost} {unit}/天",
  "is unread": "无人读取",
  "is unread for {#days} day[|s]": "{days} 天内无人读取",
  "costs {#cost} {*unit}/day, unread": "成本 {cost} {unit}/天，无人读取",
  "costs {#cost} {*unit}/day, unread for {#days} day[|s]": "成本 {cost} {unit}/天，{days} 天内无人读取",
  "{#count} table[|s] rebuilt more than read": "{count} 张表的重建次数多于读取次数",
  "could save up to {#cost} {*unit}/day": "最多可节省 {cost} {unit}/天",
  "was removed, but has {#count} use[|s]": "已删除，但仍有 {count} 处在使用",
  "[was removed|was modified|lost an input|is new|has a new input]":
    "{0:已删除|已修改|少了一个输入|为新增|多了一个输入}",
  "[was removed|was modified|lost an input|is new|has a new input], with {#count} downstream":
    "{0:已删除|已修改|少了一个输入|为新增|多了一个输入}，有 {count} 个下游",
  "Its effect on lineage is unknown": "对血缘的影响未知",
  "since the earlier report": "与上一份报告相比",
  "{#count} [table|column|edge|column edge][|s] [added|removed|modified]":
    "{2:新增|删除|修改} {count} {0:张表|个字段|条依赖|条字段依赖}",
  "{#count} statement[|s] changed that could not be fully read": "{count} 条有变更的语句未能完整解析",
  "{#count} tag[|s] newly inherited by a table": "{count} 个标签传播到了新的表",
  "{#count} breakage[|s]": "{count} 处破坏性变更",
  "No table, edge or column edge changed": "表、依赖和字段依赖均无变化",
  "{*changes} ({#count} table[|s] not fully compared)": "{changes}（{count} 张表未完整比较）",
  "{#count} of {#total} SQL statement[|s] could not be read.": "{total} 条 SQL 语句中有 {count} 条无法解析。",
  "{#count} of {#total} SQL statement[|s] could not be read. The main reason: {*reason}.":
    "{total} 条 SQL 语句中有 {count} 条无法解析。主要原因：{reason}。",
  "The statement cannot be parsed. If its dialect was not detected, give it with --dialect":
    "语句无法解析。如果方言识别有误，请用 --dialect 指定",

  // Changes and breakages
  "The column was removed, and SQL with a gap still names it": "字段已删除，但有缺口的 SQL 仍提到它",
  "It uses the table, and could not be fully read": "它使用了该表，但未能完整解析",
  "It reads the table, and its columns are not known": "它读取了该表，但所用字段未知",
  "The [table|column] was removed, and this still [reads|writes|uses|refers to] it":
    "{0:表|字段}已删除，但此处仍在{1:读取|写入|使用|引用}它",
  "The column was removed, and no other table in this query is known to have it":
    "字段已删除，且此查询中没有其他已知含有该字段的表",
  "The table was removed, and queries still read it": "表已删除，但仍有查询在读取它",
  "Queries read the table, and their columns are not known": "有查询读取该表，但所用字段未知",
  "Changed SQL cannot be read: {*reason}": "变更后的 SQL 无法解析：{reason}",
  "the dbt package {*name} went from {*before} to {*after}": "dbt 包 {name} 的版本从 {before} 变为 {after}",
  "the dbt package {*name} was added": "新增了 dbt 包 {name}",
  "the dbt package {*name} was removed": "删除了 dbt 包 {name}",
  "Changed code is partly read: {*reason}": "变更后的代码只解析了一部分：{reason}",
  "It may use any table, as its SQL is not known": "它的 SQL 未知，因此可能使用任何表",
  "The column edges of {#count} table[|s] are not compared, as only one side has the SQL.":
    "只有一方含有 SQL，因此未比较 {count} 张表的字段依赖。",
  "Tags are not compared, as one report is too old to say where they reach.":
    "其中一份报告版本较旧，没有标签的传播范围，因此未比较标签。",
  "Costs are not compared: the old side has {*old}, and the new {*new}.":
    "未比较成本：旧报告{old}，新报告{new}。",
  none: "没有成本",
  "them in {*unit}": "以 {unit} 计",
  "them in {*unit} without queries": "以 {unit} 计且不含查询",
  "One side covers more days. What only that side shows of {#count} table[|s] is not compared.":
    "其中一方覆盖的天数较多，因此未比较 {count} 张表仅在该方出现的内容。",
  "The expressions and filters of {#count} table[|s] are not compared, as one side is an older report or has them only from jobs.":
    "其中一方是旧版报告或仅有来自作业的信息，因此未比较 {count} 张表的表达式和过滤条件。",
  "Readers in production are not checked, as it has none of these tables. Set the database and schema that production uses.":
    "生产环境中没有这些表，因此未检查生产环境的读取方。请设置生产环境使用的数据库和 Schema。",
  "Readers in production are not checked for {#count} of the tables, as several tables there match each name. Set the database and schema that production uses.":
    "有 {count} 张表的名称在生产环境中对应多张表，因此未检查其读取方。请设置生产环境使用的数据库和 Schema。",

  // SQL that is withheld
  "Withheld: it may name a table that is left out": "已隐藏：其中可能提到被排除的表",
  "its SQL may name a table that is left out": "其 SQL 可能提到被排除的表",
  "its SQL cannot be redacted safely": "其 SQL 无法安全脱敏",
  "the source has no SQL for it": "数据源中没有它的 SQL",
  "the history file did not keep its SQL": "历史文件未保存其 SQL",
  "the older report did not keep its SQL": "旧版报告未保存其 SQL",

  // Notes about the window, jobs and costs
  "The timings in {*label} are left out, as another source has costs.":
    "其他数据源已有成本，因此未计入 {label} 中的耗时。",
  "The costs in {*label} are in {*unit}, not {*other}, so they are left out.":
    "{label} 中的成本单位是 {unit} 而不是 {other}，因此未计入。",
  "The costs in {*label} are unknown.": "{label} 中的成本未知。",
  "The daily trend is left out, as a report cannot split it by table exactly.":
    "报告无法把每日趋势精确拆分到表，因此不显示趋势。",
  "The pattern in [{section}], on line {#line} of the config, matches no table[| or column].":
    "配置文件第 {line} 行 [{section}] 中的模式没有匹配任何{0:表|表或字段}。",
  "The pattern '{pattern}' in [{section}], on line {#line} of the config, matches no table[| or column].":
    "配置文件第 {line} 行 [{section}] 中的模式“{pattern}”没有匹配任何{0:表|表或字段}。",
  "Cumulative cost, saving and unread are unknown, as a report among the sources left tables out.[| So is allocated cost.]":
    "作为数据源的报告排除了部分表，因此累计成本、可节省成本和是否无人读取均未知。{0:|分摊成本同样未知。}",
  "Some days in {file} are stored without literals, so no literal is shown.":
    "{file} 中部分日期未保存字面量，因此不显示任何字面量。",
  "The history file could not take the SQL's analyses, so it is read again next time.":
    "SQL 的分析结果未能写入历史文件，下次将重新解析。",
  "{*label} has fewer jobs than {file} for {*dates}, so the stored figures stay.":
    "{label} 在 {dates} 的作业少于 {file}，因此保留已存储的数据。",
  "{#first} to {#last}": "{first} 至 {last}",
  "Jobs left out because they have no start time: {#count}.": "{count} 个作业没有开始时间，未计入。",
  "Statements that cz-cli cut at {#count} characters are listed as gaps. Export the job history with --no-truncate to get their column lineage.":
    "被 cz-cli 截断在 {count} 个字符处的语句已列为缺口。导出作业历史时加上 --no-truncate，即可得到它们的字段血缘。",
  "Jobs in an incomplete day, which give edges but no cost: {#count}.":
    "{count} 个作业位于不完整的一天，只计依赖，不计成本。",
  "The last job in the window ran on {date}. Later days count as idle.":
    "时间范围内的最后一个作业运行于 {date}，之后的日期按空闲计算。",
  "{*label} has no run in the window.": "{label} 在时间范围内没有运行记录。",
  "{*label} covers only {#count} of the {#total} days, so the window is shorter than asked for.":
    "{label} 只覆盖 {total} 天中的 {count} 天，因此时间范围比指定的短。",
  "{*label} lacks the usual jobs of {*dates}. That time is left out of the averages, which count {#count} of {#total} days.":
    "{label} 缺少 {dates} 的常规作业。这段时间不计入平均值，平均值按 {total} 天中的 {count} 天计算。",
  "Jobs in {*label} that are dated far from all others, and do not set the window: {#count} ({*dates}). Check their times, or give --until.":
    "{label} 中有 {count} 个作业的日期与其他作业相差很远（{dates}），不用于确定时间范围。请检查其时间，或指定 --until。",
  "{*label} does not give job_text, so there is no column lineage.":
    "{label} 未提供 job_text，因此没有字段血缘。",
  "{*label} has no cru column, so its jobs have no cost.": "{label} 没有 cru 列，因此其作业没有成本。",
  "{*label} has no start_time column, so all its jobs count.":
    "{label} 没有 start_time 列，因此计入全部作业。",
  "{*label} has no event_time column, so all its events count.":
    "{label} 没有 event_time 列，因此计入全部事件。",
  "A report carries its own window, which --days and --until do not change.":
    "报告自带时间范围，--days 和 --until 不会改变它。",
  "Saved results carry their own window, which --days and --until do not change.":
    "已保存的结果自带时间范围，--days 和 --until 不会改变它。",
  "There are no durations or costs in {*label}, so its statements are only counted.":
    "{label} 中没有耗时或成本，因此只统计语句数量。",
  "There are no times in {*label}, so all of it counts as {#days} day(s). Give --days the time that it covers.":
    "{label} 中没有时间信息，因此全部按 {days} 天计算。请用 --days 指定它覆盖的天数。",
  "{file} covers {#count} databases and has no datname column, so their tables are told apart only by schema and name.":
    "{file} 涉及 {count} 个数据库但没有 datname 列，因此只能按 Schema 和表名区分各表。",
  "Rows of {file} that have no SQL, so their tables are unknown: {#count}.":
    "{file} 中有 {count} 行没有 SQL，因此无法确定它们涉及的表。",
  "Lines of {file} that could not be read: {#count}.": "{file} 中有 {count} 行无法读取。",
  "Lines of {file} that could not be read: {#count}. The first {#listed} are gaps.":
    "{file} 中有 {count} 行无法读取，前 {listed} 行已列为缺口。",
  "Damaged events in {*label}, listed as gaps: {#count}.": "{label} 中有 {count} 个事件已损坏，已列为缺口。",
  "Runs in {*label} that failed: {#count}.": "{label} 中有 {count} 次运行失败。",

  // Notes about files, names and dialects
  "Owners whose names may be people's are withheld. Add --with-users to show them, or list a team's name under [owners] in the config.":
    "可能是个人姓名的负责人已隐藏。加上 --with-users 可显示，或在配置文件的 [owners] 下列出团队名称。",
  "The SQL was read as {*dialect}, the dialect that fits it best. --dialect chooses another.":
    "SQL 按最匹配的方言 {dialect} 解析。可用 --dialect 指定其他方言。",
  "generic SQL": "通用 SQL",
  "The SQL files were read as {*dialects}. --dialect or [[files]] chooses another.":
    "SQL 文件按以下方言解析：{dialects}。可用 --dialect 或 [[files]] 指定其他方言。",
  "{dialect} ({#count} file[|s])": "{dialect}（{count} 个文件）",
  "{#count} short table [name stays|names stay] apart from longer names that end the same way. If they are the same tables, complete the short names with --database and --schema.":
    "有 {count} 个短表名未与结尾相同的长表名合并。如果它们是同一张表，请用 --database 和 --schema 补全短表名。",
  "[[files]] entry {#number} fits no file. Its path starts from the config file's folder.":
    "第 {number} 个 [[files]] 条目没有匹配任何文件。其路径相对于配置文件所在的目录。",
  "Skipped files that fit no source: {names}.": "已跳过不属于任何数据源的文件：{names}。",
  "Skipped {*counts}.[| Name an ignored or test file, or its folder, to read it.]":
    "已跳过 {counts}。{0:|如需读取被忽略的文件或测试文件，请直接指定该文件或其目录。}",
  "Skipped {*counts}. Files that fit no source: {names}.[| Name an ignored or test file, or its folder, to read it.]":
    "已跳过 {counts}。不属于任何数据源的文件：{names}。{0:|如需读取被忽略的文件或测试文件，请直接指定该文件或其目录。}",
  "{#count} file[|s] that [was|were] not read as a source: {*endings}":
    "{count} 个未作为数据源读取的文件：{endings}",
  "{#count} file[|s] that .gitignore lists: {*endings}": "{count} 个 .gitignore 中列出的文件：{endings}",
  "{#count} file[|s] of test or sample data: {*endings}": "{count} 个测试或示例数据文件：{endings}",
  "Skipped {#count} file[|s] that could not be read: {names}. Name one to see the cause.":
    "已跳过 {count} 个无法读取的文件：{names}。直接指定其中一个即可查看原因。",
  "{#count} .{ending}": "{count} 个 .{ending}",
  "{#count} [with no ending|with other endings|linked to a folder]":
    "{count} 个{0:无扩展名|其他扩展名|指向目录的链接}",
  "{#count} Python file[|s] with no SQL or DataFrames": "{count} 个不含 SQL 或 DataFrame 的 Python 文件",
  "{#count} Python file[|s] of tests": "{count} 个 Python 测试文件",
  "The exclusion '{pattern}' matches no table, so it leaves nothing out.":
    "排除规则“{pattern}”没有匹配任何表，因此未排除任何内容。",
  "A built report has no owners, so its tables are not counted as unowned.":
    "作为数据源的报告不含负责团队信息，因此其中的表不算作无负责团队。",

  // Notes that only earlier releases wrote
  "The history begins on {date}, so the window is shorter than asked for.":
    "作业历史始于 {date}，因此时间范围比指定的短。",
  "Days never collected, and left out of every figure: {#count} of {#total} ({*dates}).":
    "{total} 天中有 {count} 天从未采集（{dates}），不计入任何指标。",
  "Some days were collected without --keep-literals, so no literal is shown.":
    "部分日期采集时未指定 --keep-literals，因此不显示任何字面量。",
  "Runs in {*label} that failed, and so give no edge: {#count}.":
    "{label} 中有 {count} 次运行失败，未产生依赖。",
  "{*label} has no run in the window that did not fail.": "{label} 在时间范围内没有成功的运行。",

  // Notes about dbt
  "Skipped dbt artifacts that have no manifest.json beside them: {names}.":
    "已跳过同目录下没有 manifest.json 的 dbt 产物：{names}。",
  "The {*label} has no timings. They come from the run_results.json of `dbt build` or `dbt run`, which other commands, such as `dbt docs generate`, overwrite.":
    "{label} 没有耗时数据。耗时来自 `dbt build` 或 `dbt run` 生成的 run_results.json，而 `dbt docs generate` 等命令会覆盖该文件。",
  "The timings in the {*label} are those of one run, taken as one day's. It ran {#count} of {#total} models, seeds and snapshots.":
    "{label} 的耗时来自单次运行，按一天计算。该次运行执行了 {total} 个模型、种子和快照中的 {count} 个。",
  "No profile in the repository gives the schema of the dbt project {name}, so its name stands for it. --database and --schema give the real names.":
    "仓库中没有 profile 给出 dbt 项目 {name} 的 Schema，因此以项目名代替。可用 --database 和 --schema 指定真实名称。",
  "The dbt project in {folder} only tests the package around it, so it is left out.":
    "{folder} 中的 dbt 项目仅用于测试其所在的包，因此未计入。",

  // Notes about warehouses
  "{*label}: the catalog's {*parts} were not read. {error}":
    "{label}：未能读取元数据目录中的{parts}。{error}",
  "view definitions, columns, descriptions and labels": "视图定义、字段、描述和标签",
  "column types, descriptions and policy tags": "字段类型、描述和策略标签",
  "{*label}: the catalog gives no SQL for {#count} of the views, such as {name}.":
    "{label}：元数据目录未提供 {count} 个视图的 SQL，例如 {name}。",
  "{file} has exactly {#count} rows, where `bq query` stops unless it is given --max_rows. If it stopped there, jobs are missing.":
    "{file} 恰好有 {count} 行，这正是 `bq query` 未指定 --max_rows 时的上限。如果结果被截断，则缺少部分作业。",
  "BigQuery jobs that had not finished when they were saved, and are left out: {#count}.":
    "{count} 个 BigQuery 作业在导出时尚未完成，未计入。",
  "BigQuery's jobs used {hours} slot hours under reservations, and {size} TiB were billed on demand. The two cannot be added, so [all jobs are shown in slot hours|the first are left out of the costs].":
    "BigQuery 作业在预留模式下使用了 {hours} 槽小时，另有 {size} TiB 按需计费。两者无法相加，因此{0:所有作业都以槽小时显示|前者未计入成本}。",
  "This run's own queries were billed {size} GB, under a cap of {cap} GB.":
    "本次运行自身的查询计费 {size} GB，上限为 {cap} GB。",
  "BigQuery has later jobs that have not finished. So the window ends at {time} UTC.":
    "BigQuery 中更晚的作业尚未完成，因此时间范围截止于 {time} UTC。",
  "Snowflake's {view} lags by up to {hours} h. So the window ends at {time} UTC.":
    "Snowflake 的 {view} 最多延迟 {hours} 小时，因此时间范围截止于 {time} UTC。",
  "Cannot read SNOWFLAKE.ACCOUNT_USAGE.{view}, so {*loss}. To read it, run: {grant}":
    "无法读取 SNOWFLAKE.ACCOUNT_USAGE.{view}，因此{loss}。如需读取，请执行：{grant}",
  "tables have no descriptions, and those that no job used are missing":
    "表没有描述，且缺少未被任何作业使用的表",
  "columns have no types or descriptions": "字段没有类型和描述",
  "views have no column lineage": "视图没有字段血缘",
  "the tables under a view are known only from its SQL": "视图依赖的表只能从其 SQL 得知",
  "there are no tags": "没有标签",
  "costs are in seconds and not in credits": "成本以秒而不是 credit 计",
  "the credits of idle warehouses are missing from the total": "总成本中缺少空闲仓库消耗的 credit",
  "This account has no ACCESS_HISTORY, which needs Enterprise edition. Its lineage comes from the SQL alone.":
    "此账户没有 ACCESS_HISTORY（需要企业版），血缘仅来自 SQL。",
  "{file} is left out, as the queries have no credits to compare it with. Export QUERY_ATTRIBUTION_HISTORY too.":
    "查询中没有可供对比的 credit，因此未计入 {file}。请同时导出 QUERY_ATTRIBUTION_HISTORY。",
  "Cannot read {table}, so {*loss}. It needs USE CATALOG on system, and USE SCHEMA and SELECT on {schema}.":
    "无法读取 {table}，因此{loss}。需要 system 的 USE CATALOG 权限，以及 {schema} 的 USE SCHEMA 和 SELECT 权限。",
  "there is no column lineage": "没有字段血缘",
  "SQL warehouses' statements have no cost or status": "SQL 仓库的语句没有成本和状态",
  "there are no costs": "没有成本",
  "fewer paths are joined to their tables": "能关联到表的路径会减少",
  "Set DATABRICKS_HOST to link each edge to its notebook, job or pipeline run.":
    "设置 DATABRICKS_HOST 后，每条依赖可链接到对应的 Notebook、作业或管道运行。",
  "Databricks costs are an estimate: each warehouse-hour's DBUs are divided by task time, and each job run's or pipeline update's evenly over its events. Other usage, such as all-purpose compute, is unattributed and in no table's cost.":
    "Databricks 成本为估算值：仓库每小时的 DBU 按任务耗时分摊，每次作业运行或管道更新的 DBU 平均分摊到其事件。通用计算等其他用量属于未归属成本，不计入任何表。",
  "The lineage in {*label} has no costs. They need system.billing.usage for the same days and, for SQL warehouses, system.query.history.":
    "{label} 中的血缘没有成本。计算成本需要同期的 system.billing.usage，SQL 仓库还需要 system.query.history。",
  "The login cannot open the database {name}, so it was not read. The user needs {*privileges}":
    "当前账号无法打开数据库 {name}，因此未读取。所需权限：{privileges}",
  "{label}: The login cannot open the database {name}, so it was not read. The user needs {*privileges}.":
    "{label}：当前账号无法打开数据库 {name}，因此未读取。所需权限：{privileges}。",
  "The user may not see the SQL of this {*kind}, and needs {*privileges}":
    "当前账号无权查看此{kind}的 SQL。所需权限：{privileges}",
  "more privileges": "更高的权限",
  "the right to read the file": "文件的读取权限",
  "CONNECT[| and VIEW DEFINITION] on the database": "数据库的 CONNECT{0:| 和 VIEW DEFINITION}",
  "SELECT, SHOW VIEW, TRIGGER and EVENT on the database, and for routines SHOW_ROUTINE (MySQL) or SELECT on mysql.proc (MariaDB)":
    "数据库的 SELECT、SHOW VIEW、TRIGGER 和 EVENT；存储过程和函数还需要 SHOW_ROUTINE（MySQL）或 mysql.proc 的 SELECT（MariaDB）",
  "CREATE SESSION, SELECT on the tables and views, and DEBUG on the packages":
    "CREATE SESSION、表和视图的 SELECT，以及包的 DEBUG",

  // Gaps in what a source recorded
  "The catalog does not give the SQL of this {*kind}": "元数据目录未提供此{kind}的 SQL",
  "[view|materialized view|procedure|function|trigger|package|package body|event|rule|task|macro]":
    "{0:视图|物化视图|存储过程|函数|触发器|包|包体|事件|规则|任务|宏}",
  "Its short table names belong to several schemas: {schemas}": "其中的短表名属于多个 Schema：{schemas}",
  "Its SQL names {#count} table(s) not among its recorded inputs and outputs":
    "其 SQL 提到了 {count} 张不在已记录输入输出中的表",
  "The warehouse keeps only the start of this statement's text": "数仓只保留了此语句文本的开头部分",
  "BigQuery does not list the table that this [copy|extract] job read":
    "BigQuery 未列出此{0:复制|导出}作业读取的表",
  "Snowflake lists only some of this statement's objects, as the list was too long":
    "对象列表过长，Snowflake 只列出了此语句的部分对象",
  "The list of this statement's objects is not valid JSON. A spreadsheet may have cut it short":
    "此语句的对象列表不是有效的 JSON，可能被电子表格截断",
  "The statement is over {#count} characters": "语句超过 {count} 个字符",
  "The time or the duration is damaged": "时间或耗时已损坏",
  "A name in the statement is not in UTF-8. Convert the log to UTF-8":
    "语句中有名称不是 UTF-8 编码，请将日志转换为 UTF-8",
  "The line is damaged, or is no part of the log": "此行已损坏，或不属于日志",
  "The event lacks the field {name}": "事件缺少字段 {name}",
  "The event has text that is not UTF-8. Save the file as UTF-8":
    "事件含有非 UTF-8 文本，请将文件保存为 UTF-8",
  "The line is not valid JSON": "此行不是有效的 JSON",
  "A field of the event is not valid": "事件中有无效字段",
  "The file cannot be read as text": "文件无法按文本读取",

  // Gaps in dbt, Dataform, SQLMesh and templates
  "The JavaScript here cannot be followed": "无法分析此处的 JavaScript",
  "Dataform's settings cannot be read": "无法读取 Dataform 的设置",
  "The file cannot be read, or the JavaScript that names its table cannot be followed":
    "无法读取文件，或无法分析决定其表名的 JavaScript",
  "A ${ in the file is not closed": "文件中有未闭合的 ${",
  "No single table of the project is named {name}": "项目中没有唯一名为 {name} 的表",
  "The model has no SQL": "模型没有 SQL",
  "A hook may move data, but the manifest has no compiled SQL for it: give the project's folder":
    "某个 hook 可能会写入数据，但 manifest 中没有它编译后的 SQL：请提供项目目录",
  "The template depends on the types of columns, which only the warehouse has":
    "模板依赖列的类型，而这只有数据仓库知道",
  "In a hook: {*reason}": "在 hook 中：{reason}",
  "In the ephemeral model {name}, line {#line}: {*reason}": "在临时模型 {name} 的第 {line} 行：{reason}",
  "Its ephemeral models have over {#count} characters of SQL": "其临时模型的 SQL 超过 {count} 个字符",
  "The template calls {name}, whose answer only the warehouse has":
    "模板调用了 {name}，其结果只有数仓才能给出",
  "The template raises a compiler error": "模板抛出了编译错误",
  "The name in a [ref|source]() is known only when dbt runs": "{0}() 中的名称只有在 dbt 运行时才能确定",
  "A Python model has no SQL to give its column lineage": "Python 模型没有可用于推导字段血缘的 SQL",
  "The manifest has no compiled SQL for this model: run `dbt compile`":
    "manifest 中没有此模型编译后的 SQL，请运行 `dbt compile`",
  "The file is not valid YAML": "文件不是有效的 YAML",
  "The YAML is too large or nested too deeply": "YAML 过大或嵌套过深",
  "The file has a pattern that is not valid": "文件中有无效的模式",
  "dbt_utils.star needs the columns of one table in a join, and they are not known":
    "dbt_utils.star 需要 JOIN 中某张表的字段，但这些字段未知",
  "The SQL that {name} stands for is not known": "{name} 所代表的 SQL 未知",
  "Another {kind} is also named {name}": "另一个 {kind} 也名为 {name}",
  "The seed's header cannot be read": "无法读取种子文件的表头",
  "It refers to the model {name}, which is disabled": "引用了已禁用的模型 {name}",
  "It refers to the model {name}, which the project does not have": "引用了项目中不存在的模型 {name}",
  "It refers to the model {name}, whose package or project is not in the repository":
    "引用了模型 {name}，但其所属的包或项目不在仓库中",
  "It refers to the source {name}, which is disabled or not declared": "引用了已禁用或未声明的数据源 {name}",
  "The model's blueprints cannot be followed": "无法分析模型的 blueprints",
  "A bracket is not closed": "有括号未闭合",
  "The macro @{name} cannot be followed": "无法分析宏 @{name}",
  "Its macros repeat too often, or build too much text": "宏的重复次数过多，或生成的文本过长",
  "The template loops over {name}, which is not set, so one pass stands for all":
    "模板遍历了未设置的 {name}，因此只按一次循环分析",
  "The template includes or imports a file that is not in the repository": "模板包含或导入了不在仓库中的文件",
  "The template uses the filter {name}, which is not defined": "模板使用了未定义的过滤器 {name}",
  "The template calls {name}, which is not defined": "模板调用了未定义的 {name}",
  "The template has too many conditions on unset values to follow them all":
    "模板中依赖未设置值的条件过多，无法全部分析",
  "The template cannot be rendered: {*cause}": "模板无法渲染：{cause}",
  "it uses Jinja's {name}, which is not supported": "使用了不支持的 Jinja 语法 {name}",
  "it sets an attribute of something that is not a namespace": "给非 namespace 对象设置了属性",
  "it reaches outside the sandbox": "访问了沙箱之外的内容",
  "it builds a value that is too large": "生成的值过大",
  "it runs for too long": "运行时间过长",
  "it has over {#count} characters": "超过 {count} 个字符",
  "its Jinja syntax is not valid": "Jinja 语法无效",
  "it is nested too deeply, or a number is too long": "嵌套过深或数字过长",
  "it calls itself too deeply": "递归过深",
  "it fails with {error}": "出现 {error} 错误",
  "Its variables build a text that is too large": "其变量生成的文本过大",
  "{name} stands for a whole [clause|statement|query|list of columns], and is not set":
    "{name} 代表整个{0:子句|语句|查询|字段列表}，但未设置",

  // Gaps in pipelines, Python and shell scripts
  "The DataX job has a transformer, whose changes to values and rows are not read":
    "DataX 作业含有 transformer，未解析它对值和行的修改",
  "The DataX job is not valid JSON": "DataX 作业不是有效的 JSON",
  "The DataX job has no reader and writer that can be read": "DataX 作业没有可解析的 reader 和 writer",
  "The table that the DataX writer fills is not known": "DataX writer 写入的表未知",
  "The table that the DataX reader reads is not known": "DataX reader 读取的表未知",
  "A statement in the {key} of the DataX writer cannot be followed":
    "无法分析 DataX writer 的 {key} 中的语句",
  "The querySql of the DataX reader cannot be parsed": "无法解析 DataX reader 的 querySql",
  "The columns or the condition of the DataX reader cannot be parsed": "无法解析 DataX reader 的字段或条件",
  "The Flink CDC pipeline is not valid YAML": "Flink CDC 管道不是有效的 YAML",
  "The Flink CDC pipeline has no source tables and sink that can be read":
    "Flink CDC 管道没有可解析的源表和 sink",
  "The pipeline chooses its tables by a pattern, which tables not named here may fit":
    "管道按模式选表，此处未列出的表也可能匹配",
  "A route that names its sink table by a group of its pattern is not read":
    "未解析用模式分组来命名目标表的路由",
  "A transform of the pipeline cannot be parsed": "无法解析管道中的某个 transform",
  "The job's configuration is only known when the code runs": "作业的配置只有在代码运行时才能确定",
  "What {name} copies from is not known": "{name} 的复制来源未知",
  "The SQL file that the script names is not among the files that were read":
    "脚本指定的 SQL 文件不在已读取的文件中",
  "The SQL file that the task names is not among the files that were read":
    "任务指定的 SQL 文件不在已读取的文件中",
  "A [column|window] is only known when the code runs": "有{0:字段|窗口}只有在代码运行时才能确定",
  "A column's expression is over {#count} characters long": "某字段的表达式超过 {count} 个字符",
  "SQL is given to {name}, which is not followed": "SQL 传给了 {name}，未继续分析",
  "The frame is made or changed in Python, so its columns are not followed":
    "DataFrame 在 Python 中创建或修改，因此未追踪其字段",
  "A DataFrame's expression cannot be parsed": "无法解析 DataFrame 的表达式",
  "The DataFrame comes from code that is not followed": "DataFrame 来自未分析的代码",
  "The DataFrame is made from Python's own data": "DataFrame 由 Python 内部的数据创建",
  "This use of {name} is not followed": "未分析 {name} 的这种用法",
  "The file is not a Jupyter notebook in JSON": "文件不是 JSON 格式的 Jupyter Notebook",
  "The notebook's {language} cell is not read": "未解析 Notebook 中的 {language} 单元格",
  "The notebook's {language} cell is not SQL, so it is not read":
    "Notebook 中的 {language} 单元格不是 SQL，因此未解析",
  "The notebook's shell command is not read": "未解析 Notebook 中的 Shell 命令",
  "The Python cannot be parsed. It may be for another version":
    "无法解析 Python 代码，它可能是为其他版本编写的",
  "The columns that are set are only known when the code runs": "被赋值的字段只有在代码运行时才能确定",
  "This SQL goes to a file or to a command that is not a known client, so it is not read":
    "此 SQL 输出到文件或未知的客户端命令，因此未解析",
  "The shell syntax here could not be parsed, and may hold SQL":
    "无法解析此处的 Shell 语法，其中可能含有 SQL",
  "[Part of the SQL comes from|A table is named by|A column is named by] {*variable}, whose value the script does not fix":
    "{0:部分 SQL|表名|字段名}来自 {variable}，脚本中没有确定它的值",
  "an expression": "某个表达式",
  "The code takes more than {#count} steps to follow": "分析此代码需要超过 {count} 步",
  "No path through the code was found to this call, which may run SQL":
    "未找到通向此调用的代码路径，它可能会执行 SQL",
  "The [code|statement] is nested too deeply to follow": "{0:代码|语句}嵌套过深，无法分析",
  "The code could not be followed ({error})": "无法分析代码（{error}）",
  "The [calls are|code is|statement is] nested deeper than the limit of {#count} levels":
    "{0:调用|代码|语句}的嵌套超过 {count} 层的上限",
  "The procedure's [JavaScript|Python] cannot be parsed": "无法解析存储过程中的 {0}",
  "Snowpark's {name} is not followed": "未分析 Snowpark 的 {name}",
  "The code builds a text of over {#count} characters": "代码生成的文本超过 {count} 个字符",
  "The [SQL's text|table's location] is only known when the code runs":
    "{0:SQL 文本|表的位置}只有在代码运行时才能确定",
  "Part of the SQL comes from {name}, which is only known when the code runs":
    "部分 SQL 来自 {name}，只有在代码运行时才能确定",

  // Gaps in queries
  "the columns that {names} rename are unknown": "被 {names} 重命名的字段未知",
  "a [column|table|file]'s name is only known when the query runs":
    "{0:字段|表|文件}名只有在查询运行时才能确定",
  "{clause} counts past a * whose columns are unknown": "{clause} 的序号越过了字段未知的 *",
  "column {name} may belong to the subquery or to the query around it":
    "字段 {name} 可能属于子查询，也可能属于外层查询",
  "{name} names no table of the query": "{name} 不对应查询中的任何表",
  "the column at position {position} is unknown": "第 {position} 个字段未知",
  "* reads {tables}, whose columns are unknown": "* 读取了 {tables}，但其字段未知",
  "text in double quotes may be a column or a string; give the dialect or the table's columns":
    "双引号中的文本可能是字段，也可能是字符串；请指定方言或提供表的字段",
  "column {name} is in none of the query's tables": "字段 {name} 不在查询的任何表中",
  "column {name} is not in the subquery": "字段 {name} 不在子查询中",
  "column {name} is not in {table}": "字段 {name} 不在 {table} 中",
  "column {name} is ambiguous: more than one item of FROM may take it from {table}":
    "字段 {name} 有歧义：FROM 中有多项可能从 {table} 取得它",
  "column {name} is ambiguous: it may come from {tables}": "字段 {name} 有歧义：可能来自 {tables}",
  "column {name} is ambiguous: it may come from {first} or {second}":
    "字段 {name} 有歧义：可能来自 {first} 或 {second}",
  "column {name} is ambiguous: it may come from {first} or {second} or {rest}":
    "字段 {name} 有歧义：可能来自 {first}、{second} 或 {rest}",
  "column {name} passes through a set operation with a * whose columns are unknown":
    "字段 {name} 经过了集合运算，其中 * 的字段未知",
  "column {name} comes from a * whose columns are unknown, so it cannot be matched by position":
    "字段 {name} 来自字段未知的 *，因此无法按位置匹配",
  "what {name} reads is only known when the query runs": "{name} 读取的内容只有在查询运行时才能确定",
  "what {name} reads is not in the text": "SQL 文本中没有 {name} 读取的内容",
  "the column that {name} gives as its KEY is not in the text": "SQL 文本中没有 {name} 用作 KEY 的字段",
  "UNPIVOT reads a * whose columns are unknown": "UNPIVOT 读取了字段未知的 *",
  "the columns that COLUMNS picks are unknown": "COLUMNS 选出的字段未知",
  "queries are nested more than {#count} deep": "查询嵌套超过 {count} 层",
  "the branches of a set operation have different numbers of columns": "集合运算各分支的字段数不同",
  "a set operation matches by name a * whose columns are unknown": "集合运算按名称匹配了字段未知的 *",
  "the keys of a NATURAL JOIN are unknown, because a table's columns are":
    "某张表的字段未知，因此 NATURAL JOIN 的关联键未知",
  "the function {name} is not defined in the scripts, or its rows are unknown":
    "函数 {name} 未在脚本中定义，或其返回的行未知",
  "the columns that {name} adds to its table are unknown": "{name} 为表添加的字段未知",

  // Gaps in statements and routines
  "The statement cannot be parsed": "语句无法解析",
  "The statement cannot be parsed at its line {#line}": "语句的第 {line} 行无法解析",
  "The statement cannot be parsed: {*cause}": "语句无法解析：{cause}",
  "its condition has no end": "条件没有结束",
  "it holds a template tag, so render it first": "含有模板标记，请先渲染",
  "it is incomplete": "语句不完整",
  "a quote or comment is not closed": "引号或注释未闭合",
  "a [name|query] was expected": "缺少{0:名称|查询}",
  "a T-SQL view fills no table with TO": "T-SQL 视图不能用 TO 写入表",
  "it has neither columns nor a query": "既没有字段也没有查询",
  "its nested statement has no OUTPUT": "嵌套的语句没有 OUTPUT",
  "it both assigns variables and returns rows": "同时给变量赋值并返回行",
  "it is of an unknown kind": "语句类型未知",
  "The [script|statement] could not be analyzed ({error})": "无法分析{0:脚本|语句}（{error}）",
  "The script stopped the process that read it": "此脚本导致解析进程退出",
  "This form of ALTER is not read, and it may change what {name} holds":
    "未解析这种形式的 ALTER，它可能改变 {name} 的内容",
  "This form of {verb} is not read": "未解析这种形式的 {verb}",
  "The part of the statement that names {names}[| and others] is not read":
    "未解析语句中提到 {names} {0:|等}的部分",
  "The statement is longer than the limit of {#count} words and signs":
    "语句长度超过 {count} 个词和符号的上限",
  "The statement has more than the limit of {#count} joins": "语句的 JOIN 数量超过 {count} 个的上限",
  "The cursor's query is not in this script": "游标的查询不在此脚本中",
  "The query of the cursor that it fetches from is not known": "所读取游标的查询未知",
  "Dynamic SQL: [the statement's|its] text is only known when it runs":
    "动态 SQL：语句文本只有在运行时才能确定",
  "Dynamic SQL: there is more of it than the limit for [a script of this length|this script]":
    "动态 SQL：数量超过此脚本的上限",
  "Dynamic SQL: there is more of it, or it is nested deeper, than the limit":
    "动态 SQL：数量或嵌套层数超过上限",
  "Dynamic SQL: it runs on a linked server": "动态 SQL：在链接服务器上运行",
  "Dynamic SQL: the name that it uses is only known when it runs": "动态 SQL：所用名称只有在运行时才能确定",
  "Dynamic SQL: it changes the database with USE": "动态 SQL：用 USE 切换了数据库",
  "The statement runs dynamic SQL": "语句执行了动态 SQL",
  "The statement renames a table by dynamic SQL": "语句通过动态 SQL 重命名表",
  "The routine's body is not written in SQL": "存储过程或函数的主体不是用 SQL 编写的",
  "The [routine|package|block]'s body cannot be read": "无法解析{0:存储过程或函数|包|代码块}的主体",
  "The body of this {*kind} is not read": "未解析此{kind}的主体",
  "This dialect has no DO block": "此方言不支持 DO 块",
  "The trigger cannot be read": "无法解析触发器",
  "A [$(variable)|&variable] names one of its tables, so fill it in first":
    "有表名由 {0:$(变量)|&变量} 给出，请先替换为实际值",
  "A psql variable is part of a name in it, so fill it in first": "有名称包含 psql 变量，请先替换为实际值",
  "The statement's [query|OUTPUT clause] cannot be parsed": "无法解析语句的{0:查询| OUTPUT 子句}",
  "It inserts the rows of a command, such as DBCC, that reads no table": "插入的行来自 DBCC 等不读取表的命令",
  "It receives messages from a queue, whose senders are not known": "从队列接收消息，但发送方未知",
  "It writes to another server through {name}": "通过 {name} 写入另一台服务器",
  "The procedure {name} is not among the scripts, or is defined more than once":
    "存储过程 {name} 不在脚本中，或被多次定义",
  "The calls from here are too many or too deep to follow": "从此处发起的调用过多或过深，无法分析",
  "The columns of {tables} are unknown, so * cannot be expanded": "{tables} 的字段未知，因此无法展开 *",
  "Value {position} has no name, and the columns of {table} are unknown":
    "第 {position} 个值没有名称，且 {table} 的字段未知",
  "The loop has too many turns to follow": "循环次数过多，无法分析",
  "The package variable {name} gets its value in another routine": "包变量 {name} 的值来自另一个例程",
  "The package variable {name} is not followed into other routines": "未追踪包变量 {name} 在其他例程中的使用",
  "{name} is not a column or a known constant, so its value cannot be followed":
    "{name} 不是字段或已知常量，因此无法追踪其值",
  "No Liquibase changelog gives this file's order, so it is applied in the order of file names":
    "没有 Liquibase changelog 给出此文件的顺序，因此按文件名顺序应用",
  "Liquibase's runOrder is not followed, so the changesets are applied as they are written":
    "不支持 Liquibase 的 runOrder，因此按书写顺序应用 changeset",
  "The Liquibase changelog has changes outside SQL files, which are not read":
    "Liquibase changelog 含有 SQL 文件之外的变更，这些变更未被读取",
  "The Liquibase changelog, or a file that it includes, cannot be read":
    "无法读取 Liquibase changelog 或其包含的文件",
  "The temporary table {name} is made elsewhere": "临时表 {name} 在别处创建",
  "The table that the statement changes cannot be told": "无法确定语句修改的是哪张表",
  "An assignment cannot be read": "无法解析某个赋值",
  "The column {name} could belong to more than one of the updated tables":
    "字段 {name} 可能属于多张被更新的表",
  "The columns behind a * are unknown, so they cannot be matched by position":
    "* 对应的字段未知，因此无法按位置匹配",
  "The statement gives {#values} values for {#columns} columns":
    "语句为 {columns} 个字段提供了 {values} 个值",
  "The statement's target is not a table": "语句的目标不是表",
  "The connector names its tables or topics by a pattern, so they are shown as one":
    "连接器按模式指定表或 Topic，因此合并显示为一个",
  "The source of this table's {engine} engine is not read": "未解析此表 {engine} 引擎的来源",
  "The destination of this table's buffer engine is not read": "未解析此表 Buffer 引擎的目标",
  "A Merge table reads every table that fits a pattern, and the script may not define them all":
    "Merge 表会读取所有匹配模式的表，脚本中可能没有定义全部这些表",
  "The source of this dictionary is not read": "未解析此字典的来源",

  // Rows of Who pays that are not a group
  Total: "合计",
  "(no [owner|schema|database])": "（无{0:负责团队| Schema|数据库}）",
  "(unattributed)": "（未归属）",
  "([other|not selected|unknown])": "（{0:其他|未选中|未知}）",
  "([other|not selected] or [not selected|unknown])": "（{0:其他|未选中}或{1:未选中|未知}）",
  "(other or not selected or unknown)": "（其他、未选中或未知）",
});
