"""Guesses the dialect of SQL from its typical words and symbols, such as NOLOCK for T-SQL.

It imports no sqlglot dialect, because importing them all is slow.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lineage_report.sql.quote_patterns import COMMENT, STRING

_SPARK = "spark databricks clickzetta hive"
# Their DDL looks alike, so a marker that either shares with Spark counts for both.
_DORIS = "starrocks doris"
_POSTGRES = "postgres redshift duckdb"

# Each row has a weight, some dialects and the markers that count for them. A marker is a word (`nolock`), two
# words in a row (`copy~into`), a call (`len(`) or the name of one of the patterns below (`<go>`).
_MARKERS = (
    (9, "clickzetta", "vcluster virtual_cluster read_kafka( table~stream from~volume into~volume"),
    (9, "clickzetta", "refresh~interval refresh~dynamic user~volume table~volume __change_type"),
    (4, "clickzetta snowflake", "dynamic~table create~pipe replace~pipe"),
    (2, "clickzetta snowflake databricks", "copy~into"),
    (6, "tsql", "<go> <temp> nocount nolock create~proc alter~proc begin~try begin~tran sp_executesql"),
    (6, "tsql", "raiserror( @@rowcount @@error @@fetch_status object_id( scope_identity( <declare>"),
    (3, "tsql", "<bracket> dbo nvarchar( datetime2 uniqueidentifier nonclustered output~inserted"),
    (3, "tsql", "output~deleted cross~apply outer~apply select~top exec xml~path isnull( newid("),
    (2, "tsql redshift snowflake", "getdate( dateadd( charindex( len("),
    (2, "tsql mysql", "<variable>"),
    (3, "tsql", "from~inserted from~deleted join~inserted join~deleted key~clustered <named_first>"),
    (2, "tsql snowflake", "<default_schema>"),
    (1, "tsql bigquery mysql", "<insert_without_into>"),
    (6, "postgres", "from~stdin"),
    (3, "postgres", "to_jsonb( row_to_json( jsonb_build_object( json_build_object( returns~void"),
    (3, "mysql", "create~event on~schedule"),
    (5, "oracle", "<trigger_row>"),
    (6, "snowflake", "as~caller as~owner"),
    (2, "snowflake", "<session_variable>"),
    (3, "spark databricks", "set~spark"),
    (3, "hive", "set~hive select~transform"),
    (2, "clickhouse", "<final>"),
    (1, "snowflake redshift tsql", "<date_part>"),
    (1, "bigquery", "<bare_unnest>"),
    (6, "postgres", "plpgsql returns~trigger returns~setof jsonb bigserial search_path pg_catalog"),
    (4, "postgres", "serial owner~to create~extension bytea regclass unlogged raise~notice from~only"),
    (2, "postgres duckdb", "distinct~on generate_series( jsonb_array_elements( jsonb_each( timestamptz"),
    (2, "postgres duckdb sqlite", "on~conflict returning"),
    (2, f"{_POSTGRES} snowflake databricks", "<cast> ilike"),
    (2, "postgres snowflake redshift", "<dollars>"),
    (9, "redshift", "distkey distkey( sortkey sortkey( diststyle iam_role unload( schema~binding"),
    (6, "mysql", "<delimiter> auto_increment innodb duplicate~key insert~ignore straight_join definer"),
    (3, "mysql", "group_concat( str_to_date( curdate( unsigned longtext load~data <replace> <update_join>"),
    (2, f"{_SPARK} {_DORIS} mysql bigquery clickhouse", "<backtick>"),
    (6, "oracle", "varchar2( varchar2 package~body dbms_output rownum pls_integer <slash> <outer_join>"),
    (3, "oracle", "from~dual connect~by sysdate bulk~collect nocopy sys_refcursor"),
    (2, "oracle snowflake", "number( minus~select insert~all insert~first nvl2( decode( execute~immediate"),
    (2, "oracle postgres", "<anchored_type> elsif end~loop"),
    (6, "snowflake", "lateral~flatten flatten~input table~flatten iff( transient swap~with target_lag"),
    (6, "snowflake", "object_construct( create~stage replace~stage <stage> copy~grants identifier("),
    (3, "snowflake", "timestamp_ntz timestamp_ltz use~warehouse create~task replace~task create~stream"),
    (2, "snowflake databricks", "<json_path> variant clone parse_json("),
    (1, "snowflake bigquery duckdb databricks teradata", "qualify"),
    (6, "bigquery", "<project> int64 float64 safe_cast( safe_divide( _table_suffix _partitiontime"),
    (4, "bigquery", "as~struct with~offset generate_array( generate_date_array( format_date( countif("),
    (2, "bigquery databricks", "<star_except>"),
    (1, "bigquery trino postgres duckdb", "unnest("),
    (4, _SPARK, "stored~as tblproperties( distribute~by row~format"),
    (4, f"{_SPARK} {_DORIS}", "lateral~view insert~overwrite explode( posexplode( get_json_object("),
    (4, f"{_SPARK} {_DORIS}", "collect_list( collect_set( named_struct("),
    (3, f"{_SPARK} {_DORIS}", "left~anti left~semi"),
    (3, _SPARK, "partitioned~by using~parquet cache~table sort~by <placeholder>"),
    (6, "snowflake", "overwrite~into"),
    (6, "databricks", "using~delta zorder streaming~table live~table deep~clone shallow~clone read_files("),
    (6, "databricks", "apply~changes auto~cdc create~flow"),
    (6, "duckdb", "read_parquet( read_csv( read_csv_auto( read_json_auto( list_transform( create~macro"),
    (3, "duckdb", "by~name columns( asof~join positional~join hugeint"),
    (3, "duckdb snowflake", "<star_exclude>"),
    (4, "trino", "approx_distinct( json_extract_scalar( arbitrary( date_parse( format_datetime("),
    (2, "trino postgres", "with~ordinality"),
    (9, "clickhouse", "mergetree mergetree( replacingmergetree( array~join prewhere lowcardinality( uint64"),
    (4, "clickhouse", "todate( todatetime( tostring( toyyyymm( arrayjoin( uniqexact( argmax( sumif("),
    (6, "sqlite", "autoincrement without~rowid sqlite_master or~ignore insert~or"),
    (9, "teradata", "multiset~table volatile~table primary~index collect~statistics <sel>"),
    (9, "flink", "<statement_set> watermark~for proctime( descriptor( <connector>"),
    (9, "flink", "<quoted_setting> <catalog_options> tumble_start( tumble_end( hop_start( default_database"),
    (4, "flink", "lateral~table metadata~from metadata~virtual to_timestamp_ltz("),
    (6, "hive", "skewed~by uniontype <map_reduce>"),
    (9, "starrocks doris", "replication_num buckets~properties <olap> <key_model> with~label"),
    (9, "starrocks doris", "routine~load load~label bitmap_union bitmap_union( hll_union <delete_partition>"),
    (4, "starrocks doris", "largeint to_bitmap( hll_hash( temporary~partition <join_hint>"),
    (9, "doris", "datev2 datetimev2 decimalv3( build~immediate build~deferred explode_split("),
    (3, "doris", "explode_json_array_json( explode_json_array_string( explode_numbers("),
    (9, "starrocks", "refresh~async submit~task"),
)
# Each row has a marker's name, a word or sign that the pattern needs, and the pattern. Searching is slow, so
# a pattern is tried only on text that has its word or sign.
_PATTERNS = (
    ("go", "go", r"\n[ \t]*go[ \t]*\r?\n"),
    ("temp", "#", r"#(?<=[ \t(]#)(?:(?<=from #)|(?<=into #)|(?<=join #)|(?<=table #)|(?<=update #))"),
    ("declare", "declare", r"declare\s+@"),
    ("bracket", "[", r"\]\.\[|\[(?:(?<=from \[|into \[|join \[)|(?<=\w\.\[)|(?<= as \[|in \(\[))[^\W\d]"),
    ("variable", "@", r"@(?<![\w@]@)\w"),
    ("cast", ":", r"::\w"),
    ("dollars", "$", r"\$(?<!\w\$)\w*\$"),
    ("delimiter", "delimiter", r"\ndelimiter\s"),
    ("replace", "replace", r"\nreplace\s+into\b"),
    ("update_join", "update", r"update\s+[\w.`]+\s+(?:as\s+)?(?:\w+\s+)?(?:inner\s+|left\s+)?join\b"),
    ("backtick", "`", r"`"),
    ("slash", "/", r"\n/[ \t]*\r?\n"),
    ("outer_join", "+", r"\(\+\)"),
    ("anchored_type", "%", r"%(?:row)?type\b"),
    ("stage", "@", r"@(?:(?<=from @)[\w.]+/|(?<=from @)\w+\.|[~%])|copy\s+into\s+(?:[\w.]+\s+from\s+)?@"),
    ("json_path", ":", r":(?<=\w:)[a-z_\"]"),
    ("project", "`", r"`(?<![\w`]`)[\w-]+\.[\w-]+\.[\w*-]+`"),
    ("project", "-", r"from\s+\w+-[\w-]+\.\w"),
    ("star_except", "except", r"\*\s*except\s*\((?!\s*select)"),
    ("star_except", "replace", r"\*\s*replace\s*\((?!\s*select)"),
    ("star_exclude", "exclude", r"\*\s*exclude\b"),
    ("star_exclude", "rename", r"\*\s*rename\b"),
    ("placeholder", "$", r"\$\{"),
    ("named_first", "select", r"select\s++\w++\s*+=[^=>]"),
    ("default_schema", ".", r"\.\.(?<=[a-z\]]\.\.)[a-z\[]"),
    ("insert_without_into", "insert", r"\ninsert\s+(?!(?:into|overwrite|all|first|or|values|when)\b)\w"),
    ("trigger_row", ":", r":(?<!::)(?:new|old)\."),
    *(("trigger_row", word, rf"if\s+{word}\b") for word in ("updating", "inserting", "deleting")),
    ("session_variable", "$", r"\$(?<=[ (=,]\$)[a-z_]\w*+(?!\$)"),
    ("final", "final", r"from\s+[\w.]+\s+(?:as\s+)?\w+\s+final\b"),
    ("date_part", "datediff", r"datediff\(\s*(?:year|month|week|day|hour|minute|second)\s*,"),
    ("bare_unnest", "unnest", r"(?:join|\w,)\s+unnest\([\w.]+\)(?!\s*(?:as\s+)?\w+\s*\(|\s*with\b)"),
    ("statement_set", "statement", r"statement(?:(?<=execute statement)|(?<=begin statement))\s+set\b"),
    ("olap", "olap", r"engine\s*=\s*olap\b"),
    ("key_model", "key", r"(?:aggregate|(?<!on )duplicate)\s+key\s*\("),
    ("key_model", "distributed", r"distributed\s+by\s+(?:hash\s*\(|random\b)"),
    ("delete_partition", "delete", r"delete\s+from\s+\S+\s+(?:partition\s+[\w`]|partitions\s*\()"),
    ("join_hint", "[", r"join\s*\[(?:broadcast|shuffle|bucket|colocate)\]\s*[\w`(]"),
    ("catalog_options", "catalog", r"create\s+catalog\s+(?:if\s+not\s+exists\s+)?\S+\s+with\s*\("),
    ("map_reduce", "using", r"\s(?:map|reduce)\s+\w[\w.,\s]{0,500}?\susing\s"),
    ("sel", "sel", r"\nsel\s"),
)
# When two dialects have the same score, the more widely used one comes first.
_ORDER = (
    *("postgres", "tsql", "spark", "snowflake", "mysql", "bigquery", "oracle", "databricks", "duckdb"),
    *("trino", "redshift", "hive", "clickzetta", "clickhouse", "sqlite", "teradata", "starrocks", "doris"),
    "flink",
)
_COMMENT_OR_STRING = re.compile(f"{COMMENT}|{STRING}")
# These markers hold strings, so they are searched for before the strings are removed.
_WITH_STRINGS = {
    "connector": re.compile(r"'connector(?:\.type)?'\s*="),
    "quoted_setting": re.compile(
        r"'(?:execution|table|pipeline|parallelism|sql-client)\.[\w.-]+'\s*=\s*'[^']*'\s*;"
    ),
}
_SIGNS = {sign for _, sign, _ in _PATTERNS if not sign.isalpha()}
# Turns each byte that is no part of a word into a space. Bytes are split several times faster than text.
_WORDS_ONLY = bytes(byte if byte > 127 or re.match(r"[\w@]", chr(byte)) else 32 for byte in range(256))


class _Check(NamedTuple):
    """How to find one marker. The pattern is empty for a marker that is just one word."""

    marker: str
    words: frozenset[bytes]
    pattern: str


def likely_dialects(texts: Sequence[str]) -> list[str]:
    """Returns the dialects that have the most markers in the texts, with the most likely one first."""
    return leading_dialects(dialect_scores(texts))


def dialect_scores(texts: Sequence[str]) -> Counter[str]:
    """Returns, for each dialect, the total weight of its markers that the texts have."""
    code = "".join([f"\n{_COMMENT_OR_STRING.sub(' ', text)}\n" for text in texts]).lower()
    vocabulary, checks = _checks()
    present = vocabulary.intersection(code.encode(errors="replace").translate(_WORDS_ONLY).split())
    found = {f"<{name}>" for name, pattern in _WITH_STRINGS.items() if any(map(pattern.search, texts))}
    keys: list[bytes | str] = [*present, *filter(code.__contains__, _SIGNS)]
    for key in keys:
        for marker, words, pattern in checks.get(key, ()):
            if words <= present and (not pattern or _compiled(pattern).search(code)):
                found.add(marker)
    scores: Counter[str] = Counter()
    for marker in found:
        for dialect, weight in _weights()[marker]:
            scores[dialect] += weight
    return scores


_compiled = cache(re.compile)


@cache
def _checks() -> tuple[frozenset[bytes], dict[bytes | str, list[_Check]]]:
    """Returns all the words that markers need, and each marker's check under one of its words or signs."""
    checks: dict[bytes | str, list[_Check]] = {}
    for name, key, pattern in _PATTERNS:
        check = _Check(f"<{name}>", frozenset(), pattern)
        checks.setdefault(key if key in _SIGNS else key.encode(), []).append(check)
    for marker in _weights():
        if not marker.startswith("<"):
            first, _, second = marker.removesuffix("(").partition("~")
            after = rf"[^\w@]+{second}(?![\w@])" if second else r"\s*\(" if marker.endswith("(") else ""
            words = [word.encode() for word in (first, second) if word]
            check = _Check(marker, frozenset(words), after and rf"{first}(?<![\w@]{first}){after}")
            checks.setdefault(max(words, key=len), []).append(check)
    needed = (word for listed in checks.values() for check in listed for word in check.words)
    return frozenset([*needed, *(key for key in checks if isinstance(key, bytes))]), checks


@cache
def _weights() -> dict[str, list[tuple[str, int]]]:
    weights: dict[str, list[tuple[str, int]]] = {}
    for weight, dialects, markers in _MARKERS:
        for marker in markers.split():
            weights.setdefault(marker, []).extend((dialect, weight) for dialect in dialects.split())
    return weights


def leading_dialects(scores: Counter[str]) -> list[str]:
    """Returns the dialects that have at least half of the best score, with the most likely one first."""
    best = max(scores.values(), default=0)
    candidates = [name for name, score in scores.items() if 2 * score >= best]
    return sorted(candidates, key=lambda name: (-scores[name], _ORDER.index(name)))
