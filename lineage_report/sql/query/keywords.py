"""Lists of words that differ between dialects, such as keywords that sqlglot parses as column names."""

from functools import lru_cache

from lineage_report.sql.names import Names
from lineage_report.sql.words import words

# Dialects in which a select list can use an alias that it has just defined.
LATERAL_ALIASES = words(
    "snowflake redshift duckdb spark clickhouse teradata exasol starrocks dremio clickzetta generic"
)
ALIASES_BEFORE_COLUMNS = words("clickhouse")
ALIASES_IN_WHERE = words("snowflake redshift duckdb clickhouse teradata exasol")
# Dialects in which `a.b` may be a field of the column `a`.
DOTTED_STRUCTS = words("hive bigquery duckdb presto athena clickhouse redshift starrocks doris drill dremio")
# Dialects in which a table's alias can be used as a value, meaning its whole row.
ROW_VALUES = words("postgres bigquery duckdb")
# Functions that are commonly called with a whole row, under sqlglot's names for them.
ROW_FUNCTIONS = words("row_to_json to_json to_jsonb json_format j_s_o_n_array_agg jsonb_agg hstore")
RECURSIVE_WITHOUT_KEYWORD = words("tsql oracle snowflake sqlite exasol generic")
# Dialects in which `*` leaves a USING column in its place, rather than listing it first.
USING_KEEPS_POSITION = words("duckdb sqlite clickhouse")
# Dialects in which `a, b JOIN c` joins only b to c.
COMMA_BINDS_LAST = words("postgres oracle mysql duckdb presto athena")

_PSEUDO_COLUMNS = {
    "oracle": words(
        "rownum rowid level ora_rowscn user uid sysdate systimestamp connect_by_isleaf connect_by_iscycle "
        "sqlcode sqlerrm sessiontimezone dbtimezone"
    ),
    "exasol": words("rownum rowid level sysdate systimestamp"),
    "postgres": words("ctid xmin xmax cmin cmax tableoid user current_role current_schema current_catalog"),
    "redshift": words("sysdate current_user_id"),
    "bigquery": words("_partitiontime _partitiondate _table_suffix _file_name"),
    "snowflake": words(
        "metadata$action metadata$isupdate metadata$row_id metadata$filename metadata$file_row_number "
        "metadata$file_last_modified metadata$start_scan_time metadata$file_content_key"
    ),
    "tsql": words("$action $identity $rowguid system_user user"),
    "hive": words("input__file__name block__offset__inside__file grouping__id _metadata"),
    "sqlite": words("rowid _rowid_"),
    "duckdb": words("rowid"),
    "mysql": words("utc_date utc_time utc_timestamp"),
    "teradata": words("user date time session"),
}
_EVERYWHERE = words(
    "default current_date current_time current_timestamp current_user session_user localtime localtimestamp"
)
_HIERARCHY = words("level connect_by_isleaf connect_by_iscycle")
ALL_PSEUDO_COLUMNS = _EVERYWHERE.union(*_PSEUDO_COLUMNS.values())

# Functions whose name in the syntax tree is the name that was written, as sqlglot has no synonyms for them.
FUNCTIONS_WITH_ONE_NAME = words("row_number rank dense_rank ntile lag lead count sum min max avg array_agg")
SEQUENCE_VALUES = words("nextval currval")
DATE_PARTS = words(
    "year yy yyyy quarter qq q month mm m dayofyear dy y day dd d week wk ww weekday dw hour hh minute mi n "
    "second ss s millisecond ms microsecond mcs nanosecond ns iso_week isowk isoww isoweek isoyear "
    "tzoffset tz epoch dow doy dayofweek years months weeks days hours minutes seconds "
    "yr yrs qtr qtrs mon mons hr hrs min mins sec secs"
)
DATE_PART_FIRST = words(
    "dateadd datediff datediff_big datename datepart date_part datetrunc date_trunc date_bucket date_diff "
    "timeadd timediff timestampadd timestampdiff"
)
_WEEKDAYS = words("monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun")
_NORMAL_FORMS = words("nfc nfd nfkc nfkd")
_FORMAT_KINDS = words("date time datetime timestamp")
# Keyword arguments that sqlglot parses as columns, such as MONTH in `trunc(d, MONTH)`. Each function maps to
# the argument's position, the possible keywords, and the dialects that have them.
KEYWORD_ARGUMENTS = {
    # Leave out one-letter date parts: the `d` in `trunc(x, d)` could be a column with a number of digits.
    **dict.fromkeys(("trunc", "truncate"), (1, DATE_PARTS - words("q m y d n s"), ("snowflake",))),
    **dict.fromkeys(("next_day", "previous_day"), (1, _WEEKDAYS, ("snowflake",))),
    "extract": (0, DATE_PARTS, ("redshift",)),
    "normalize": (1, _NORMAL_FORMS, ("bigquery",)),
    "get_format": (0, _FORMAT_KINDS, ("mysql",)),
}
# Methods of SQL Server's xml, hierarchyid and spatial columns, such as `doc.value(…)`.
COLUMN_METHODS = words(
    "value query exist nodes modify write tostring getancestor getdescendant getlevel getreparentedvalue "
    "isdescendantof makevalid reduce stastext stasbinary stdistance stintersects stintersection stcontains "
    "stwithin stbuffer starea stlength stunion stcentroid stenvelope stisvalid stequals"
)


def is_pseudo_column(name: str, names: Names, in_hierarchy: bool) -> bool:
    return name in _pseudo_columns(names) or (in_hierarchy and name in _HIERARCHY)


@lru_cache(maxsize=64)
def _pseudo_columns(names: Names) -> frozenset[str]:
    return _EVERYWHERE.union(
        *(pseudo for dialect, pseudo in _PSEUDO_COLUMNS.items() if names.is_like(dialect))
    )
