"""Each engine's driver and catalog queries.

In a query, `{wanted}` stands for the schema filters, and `{views:X}` and `{procedures:X}` for the filters on
the name X. Every row starts with a database, a schema and a name. What follows is, for
- `columns`: the type and comment of the table, then a column's name, type, comment and kind, in their order;
- `definitions`: a type and SQL, which is null if a privilege is missing and empty if it is encrypted;
- `pieces`: a type and a piece of SQL, to be joined in order;
- `show_create`: a type, and whether the user may ask SHOW CREATE for the SQL.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Vendor:
    title: str
    # The SQL expressions for the database's and the schema's name, which the filters are compared with.
    database: str | None
    schema: str | None
    columns: tuple[str, ...]
    definitions: tuple[str, ...]
    pieces: tuple[str, ...] = ()
    show_create: tuple[str, ...] = ()
    # Set for an engine that needs a connection for each database: the database to connect to first, and a
    # query that lists all databases in a column called `name`.
    first_database: str | None = None
    databases: str | None = None
    setup: tuple[str, ...] = ()
    driver: str = ""
    port: int | None = None
    timeout_argument: str = "connect_timeout"
    privileges: str = "the right to read the file"


def _postgres_own(catalog: str, oid: str) -> str:
    return f"""n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' AND {{wanted}} AND NOT EXISTS (
        SELECT 1 FROM pg_depend e WHERE e.classid = '{catalog}'::regclass AND e.objid = {oid}
            AND e.deptype = 'e'
    )"""


_PG_CLASS = "pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
_PG_OWN = _postgres_own("pg_class", "c.oid")
_PG_TYPE = "CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' ELSE 'table' END"
_POSTGRESQL = Vendor(
    "PostgreSQL",
    "current_database()",
    "n.nspname",
    columns=(
        f"""SELECT current_database(), n.nspname, c.relname, {_PG_TYPE}, t.description,
               a.attname, format_type(a.atttypid, a.atttypmod), d.description, NULL
        FROM {_PG_CLASS}
        LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        LEFT JOIN pg_description t ON t.objoid = c.oid AND t.classoid = c.tableoid AND t.objsubid = 0
        LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = c.tableoid AND d.objsubid = a.attnum
        WHERE (c.relkind IN ('r', 'p', 'f') OR c.relkind IN ('v', 'm') AND {{views:c.relname}}) AND {_PG_OWN}
        ORDER BY n.nspname, c.relname, a.attnum""",
    ),
    definitions=(
        f"""SELECT current_database(), n.nspname, c.relname, {_PG_TYPE}, pg_get_viewdef(c.oid, true)
        FROM {_PG_CLASS} WHERE c.relkind IN ('v', 'm') AND {{views:c.relname}} AND {_PG_OWN}""",
        f"""SELECT current_database(), n.nspname, p.proname,
               CASE p.prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, pg_get_functiondef(p.oid)
        FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
        WHERE p.prokind IN ('f', 'p') AND l.lanname NOT IN ('c', 'internal') AND {{procedures:p.proname}}
          AND {_postgres_own("pg_proc", "p.oid")}""",
        f"""SELECT current_database(), n.nspname, t.tgname, 'trigger', pg_get_triggerdef(t.oid)
        FROM {_PG_CLASS} JOIN pg_trigger t ON t.tgrelid = c.oid WHERE NOT t.tgisinternal AND {_PG_OWN}""",
        f"""SELECT current_database(), n.nspname, r.rulename, 'rule', pg_get_ruledef(r.oid)
        FROM {_PG_CLASS} JOIN pg_rewrite r ON r.ev_class = c.oid WHERE r.rulename <> '_RETURN'
            AND {_PG_OWN}""",
    ),
    first_database="postgres",
    databases="""SELECT name FROM (SELECT datname AS name FROM pg_database WHERE datallowconn
        AND NOT datistemplate AND datname NOT IN ('rdsadmin', 'cloudsqladmin', 'azure_maintenance')) d""",
    # With no schema on the path, the server writes every name in full.
    setup=(
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "SET LOCAL search_path = pg_catalog",
        "SET LOCAL jit = off",
    ),
    driver="psycopg",
    port=5432,
    privileges="CONNECT on the database",
)

_MY_OWN = "db NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema') AND {wanted}"
_MY_TABLE = """SELECT table_schema AS db, table_name AS name, table_comment AS note,
    CASE table_type WHEN 'VIEW' THEN 'view' ELSE 'table' END AS kind FROM information_schema.tables"""


_MYSQL = Vendor(
    "MySQL",
    "db",
    None,
    # Tables and columns have separate queries, because MariaDB joins its information_schema row by row.
    columns=(
        f"""SELECT db, '', name, kind, IF(kind = 'view', '', note), NULL, NULL, NULL, NULL
        FROM ({_MY_TABLE}) t WHERE {_MY_OWN} AND (kind = 'table' OR {{views:name}}) ORDER BY db, name""",
        f"""SELECT db, '', table_name, NULL, NULL, column_name, column_type, column_comment,
               IF(extra LIKE '%INVISIBLE%', 'invisible', NULL)
        FROM (SELECT table_schema AS db, table_name, column_name, column_type, column_comment, extra,
            ordinal_position
              FROM information_schema.columns) c
        WHERE {_MY_OWN} ORDER BY ordinal_position""",
    ),
    definitions=(
        f"""SELECT db, '', table_name, 'view', NULLIF(view_definition, '')
        FROM (SELECT table_schema AS db, table_name, view_definition FROM information_schema.views) v
        WHERE {_MY_OWN} AND {{views:table_name}}""",
    ),
    # These need SHOW CREATE, as information_schema drops the escapes from their strings.
    show_create=(
        f"""SELECT db, '', routine_name, LOWER(routine_type), routine_definition IS NOT NULL
        FROM (SELECT routine_schema AS db, r.* FROM information_schema.routines r) r
        WHERE {_MY_OWN} AND routine_type IN ('PROCEDURE', 'FUNCTION') AND {{procedures:routine_name}}""",
        f"""SELECT db, '', trigger_name, 'trigger', action_statement IS NOT NULL
        FROM (SELECT trigger_schema AS db, t.* FROM information_schema.triggers t) t WHERE {_MY_OWN}""",
        f"""SELECT db, '', event_name, 'event', TRUE
        FROM (SELECT event_schema AS db, event_name FROM information_schema.events) e WHERE {_MY_OWN}""",
    ),
    setup=("START TRANSACTION READ ONLY",),
    driver="pymysql",
    port=3306,
    privileges="SELECT, SHOW VIEW, TRIGGER and EVENT on the database, and for routines "
    "SHOW_ROUTINE (MySQL) or SELECT on mysql.proc (MariaDB)",
)

_MS_OBJECT = "sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id"
_MS_COMMENT = "{0}.class = 1 AND {0}.name = 'MS_Description' AND {0}.major_id = o.object_id AND {0}.minor_id"
_MSSQL = Vendor(
    "SQL Server",
    "DB_NAME()",
    "s.name",
    columns=(
        f"""SELECT DB_NAME(), s.name, o.name, CASE o.type WHEN 'V' THEN 'view' ELSE 'table' END,
               CAST(t.value AS nvarchar(4000)), c.name,
               CONCAT(y.name, CASE
                   WHEN y.name IN ('decimal', 'numeric') THEN CONCAT('(', c.precision, ',', c.scale, ')')
                   WHEN y.name IN ('varchar', 'nvarchar', 'varbinary') AND c.max_length = -1 THEN '(max)'
                   WHEN y.name IN ('nchar', 'nvarchar') THEN CONCAT('(', c.max_length / 2, ')')
                   WHEN y.name IN ('char', 'varchar', 'binary', 'varbinary')
                       THEN CONCAT('(', c.max_length, ')')
               END), CAST(d.value AS nvarchar(4000)),
               CASE WHEN COLUMNPROPERTY(c.object_id, c.name, 'IsHidden') = 1 THEN 'invisible'
                    WHEN o.type = 'U' AND (c.is_identity = 1 OR c.is_computed = 1) THEN 'generated' END
        FROM {_MS_OBJECT} JOIN sys.columns c ON c.object_id = o.object_id
        LEFT JOIN sys.types y ON y.user_type_id = c.user_type_id
        LEFT JOIN sys.extended_properties t ON {_MS_COMMENT.format("t")} = 0
        LEFT JOIN sys.extended_properties d ON {_MS_COMMENT.format("d")} = c.column_id
        WHERE o.is_ms_shipped = 0 AND (o.type = 'U' OR o.type = 'V' AND {{views:o.name}}) AND {{wanted}}
        ORDER BY s.name, o.name, c.column_id""",
    ),
    definitions=(
        f"""SELECT DB_NAME(), s.name, o.name,
               CASE WHEN o.type = 'V' THEN 'view' WHEN o.type IN ('P', 'PC') THEN 'procedure'
                   WHEN o.type IN ('TR', 'TA') THEN 'trigger' ELSE 'function' END,
               CASE WHEN OBJECTPROPERTY(o.object_id, 'IsEncrypted') = 1 OR o.type IN ('PC', 'TA', 'FT')
                   THEN '' ELSE m.definition END
        FROM {_MS_OBJECT} LEFT JOIN sys.sql_modules m ON m.object_id = o.object_id
        WHERE o.is_ms_shipped = 0 AND {{wanted}}
            AND (o.type IN ('TR', 'TA') OR o.type = 'V' AND {{views:o.name}}
                OR o.type IN ('P', 'PC', 'FN', 'IF', 'TF', 'FT') AND {{procedures:o.name}})""",
        """SELECT DB_NAME(), s.name, o.name, 'synonym',
               CONCAT('CREATE SYNONYM ', QUOTENAME(s.name), '.', QUOTENAME(o.name), ' FOR ',
                   o.base_object_name)
        FROM sys.synonyms o JOIN sys.schemas s ON s.schema_id = o.schema_id WHERE {wanted}""",
    ),
    first_database="master",
    databases="SELECT name FROM (SELECT name FROM sys.databases WHERE database_id > 4 AND state = 0) d",
    driver="pymssql",
    port=1433,
    timeout_argument="login_timeout",
    privileges="CONNECT and VIEW DEFINITION on the database",
)

_ORACLE_OWN = "o.owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N') AND {wanted}"
_ORACLE = Vendor(
    "Oracle",
    None,
    "o.owner",
    columns=(
        f"""SELECT NULL, o.owner, o.table_name,
               CASE WHEN m.mview_name IS NULL THEN LOWER(o.table_type) ELSE 'materialized view' END,
               COALESCE(m.comments, o.comments), c.column_name,
               c.data_type || CASE
                   WHEN c.char_length > 0 THEN '(' || c.char_length || ')'
                   WHEN c.data_type = 'NUMBER' AND c.data_precision IS NOT NULL
                   THEN '(' || c.data_precision || ',' || c.data_scale || ')'
               END, d.comments, CASE WHEN c.column_id IS NULL THEN 'invisible' END
        FROM (
            SELECT owner, table_name, MAX(table_type) AS table_type, MAX(comments) AS comments FROM (
                SELECT owner, table_name, table_type, comments FROM all_tab_comments
                UNION ALL SELECT owner, mview_name, 'VIEW', NULL FROM all_mviews
            ) GROUP BY owner, table_name
        ) o
        JOIN all_tab_columns c ON c.owner = o.owner AND c.table_name = o.table_name
        LEFT JOIN all_mview_comments m ON m.owner = o.owner AND m.mview_name = o.table_name
        LEFT JOIN all_col_comments d
            ON d.owner = c.owner AND d.table_name = c.table_name AND d.column_name = c.column_name
        WHERE {_ORACLE_OWN} AND o.table_name NOT LIKE 'BIN$%'
            AND (o.table_type = 'TABLE' OR {{views:o.table_name}})
        ORDER BY o.owner, o.table_name, c.column_id""",
    ),
    # The SQL of views is of type LONG, which allows no union and no expression.
    definitions=(
        f"""SELECT NULL, o.owner, o.view_name, 'view', o.text FROM all_views o
        WHERE {_ORACLE_OWN} AND {{views:o.view_name}}""",
        f"""SELECT NULL, o.owner, o.mview_name, 'materialized view', o.query FROM all_mviews o
        WHERE {_ORACLE_OWN} AND {{views:o.mview_name}}""",
        f"""SELECT NULL, o.owner, o.synonym_name, 'synonym',
               'CREATE SYNONYM "' || o.synonym_name || '" FOR "' || o.table_owner || '"."'
                   || o.table_name || '"'
        FROM all_synonyms o WHERE {_ORACLE_OWN} AND o.db_link IS NULL""",
    ),
    pieces=(
        f"""SELECT NULL, o.owner, o.name, LOWER(o.type), o.text FROM (
            SELECT owner, name, type, line, text FROM all_source
            UNION ALL SELECT a.owner, a.object_name, a.object_type, 1, NULL FROM all_objects a
            WHERE NOT EXISTS (SELECT 1 FROM all_source s
                WHERE s.owner = a.owner AND s.name = a.object_name AND s.type = a.object_type)
        ) o
        WHERE {_ORACLE_OWN} AND (o.type = 'TRIGGER'
            OR o.type IN ('PROCEDURE', 'FUNCTION', 'PACKAGE', 'PACKAGE BODY') AND {{procedures:o.name}})
        ORDER BY o.owner, o.name, o.type, o.line""",
    ),
    setup=("SET TRANSACTION READ ONLY",),
    driver="oracledb",
    port=1521,
    timeout_argument="tcp_connect_timeout",
    privileges="CREATE SESSION, SELECT on the tables and views, and DEBUG on the packages",
)

_LITE_OWN = "m.name NOT LIKE 'sqlite!_%' ESCAPE '!' AND (m.type <> 'view' OR {views:m.name})"
_SQLITE = Vendor(
    "SQLite",
    None,
    None,
    columns=(
        f"""SELECT '', '', m.name, m.type, '', c.name, c.type, '', CASE WHEN c.hidden > 1 THEN 'generated' END
        FROM sqlite_master m JOIN pragma_table_xinfo(m.name) c
        WHERE m.type IN ('table', 'view') AND c.hidden <> 1 AND {_LITE_OWN} ORDER BY m.name, c.cid""",
    ),
    definitions=(
        f"""SELECT '', '', m.name, m.type, m.sql FROM sqlite_master m
        WHERE m.type IN ('view', 'trigger') AND {_LITE_OWN}""",
    ),
)

_DUCK_OWN = "database_name = current_database() AND NOT o.internal AND {wanted}"
_DUCKDB = Vendor(
    "DuckDB",
    "database_name",
    "schema_name",
    columns=(
        f"""SELECT database_name, schema_name, table_name, kind, o.comment, column_name, data_type, c.comment,
               CASE WHEN is_generated THEN 'generated' END
        FROM (
            SELECT database_name, schema_name, table_name, 'table' AS kind, comment, internal
                FROM duckdb_tables()
            UNION ALL SELECT database_name, schema_name, view_name, 'view', comment, internal
                FROM duckdb_views()
        ) o LEFT JOIN duckdb_columns() c USING (database_name, schema_name, table_name)
        WHERE {_DUCK_OWN} AND (kind = 'table' OR {{views:table_name}})
        ORDER BY schema_name, table_name, column_index""",
    ),
    definitions=(
        f"""SELECT database_name, schema_name, view_name, 'view', sql FROM duckdb_views() o
        WHERE {_DUCK_OWN} AND {{views:view_name}}""",
    ),
)

# The keys are SQLAlchemy's names for the engines. metadata.json and the pip extras use the same names.
VENDORS = {
    "postgresql": _POSTGRESQL,
    "mysql": _MYSQL,
    "mssql": _MSSQL,
    "oracle": _ORACLE,
    "sqlite": _SQLITE,
    "duckdb": _DUCKDB,
}
ALIASES = {"postgres": "postgresql", "mariadb": "mysql", "sqlserver": "mssql", "azuresql": "mssql"}
