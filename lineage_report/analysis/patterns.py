"""Finds the tables and columns that the config's patterns match."""

from collections.abc import Sequence

from lineage_report.name_patterns import NamePattern, escaped
from lineage_report.options import Options
from lineage_report.pseudonyms import public_text
from lineage_report.sqltext import literal
from lineage_report.store import Store

# Each query reads all the names once, for this many patterns.
_PATTERNS_AT_ONCE = 100


def match_patterns(
    store: Store, patterns: Sequence[NamePattern], section: str, options: Options, *, columns: bool = False
) -> None:
    """Fill the temporary table `pattern_matches`, and add a note for each pattern that matches nothing.

    Its columns are `pattern` (an index in `patterns`), `label`, `node`, and `column_node`, which is null if
    the table itself matches. With `columns`, which needs `all_columns`, a pattern is also tried on
    `table.column`, for the tables that it does not match themselves.
    """
    column_names = """
        union all
        select node, column_node, lower(table_name) || '.' || lower_name, lower(table_name)
        from all_columns join all_tables using (node) where column_name <> ''
    """
    store.db.execute(f"""
        create or replace temp table pattern_matches
            (pattern integer, label varchar, node integer, column_node integer);
        create or replace temp table pattern_names as
        select node, null::integer as column_node, lower(table_name) as name, null::varchar as its_table
        from all_tables
        union all
        select node, null, lower(model_name), null
        from resolved.objects join all_tables using (table_name) where model_name is not null
        {column_names if columns else ""}
    """)
    store.stage(
        "pattern_labels", ["pattern integer", "label varchar"], [*enumerate(each.label for each in patterns)]
    )
    numbered = list(enumerate(patterns))
    for start in range(0, len(numbered), _PATTERNS_AT_ONCE):
        _add_matches(store, numbered[start : start + _PATTERNS_AT_ONCE])
    matched = {
        index for (index,) in store.db.execute("select distinct pattern from pattern_matches").fetchall()
    }
    for index, pattern in enumerate(patterns):
        if index not in matched and pattern.line is not None:
            # Notes are published, and a mistyped pattern may nearly spell the name of a hidden table.
            quoted = "" if options.select or options.exclude else f" '{public_text(pattern.glob)}'"
            store.note_once(
                f"The pattern{quoted} in [{section}], on line {pattern.line} of the config, "
                f"matches no table{' or column' if columns else ''}."
            )
    store.db.execute("drop table pattern_names")


def _add_matches(store: Store, patterns: Sequence[tuple[int, NamePattern]]) -> None:
    tests = ", ".join(
        f"""case when contains(name, {literal(pattern.longest_text)}) then
                case when regexp_matches(name, {literal(pattern.expression)})
                      and not coalesce(regexp_matches(its_table, {literal(pattern.expression)}), false)
                     then '{index}' end end"""
        for index, pattern in patterns
    )
    # One search for all the patterns' texts rules out most names.
    any_text = "|".join("".join(map(escaped, pattern.longest_text)) for _, pattern in patterns)
    store.db.execute(f"""
        insert into pattern_matches
        select distinct pattern, label, node, column_node from (
            select node, column_node,
                   unnest(split(nullif(concat_ws(',', {tests}), ''), ','))::integer as pattern
            from pattern_names where regexp_matches(name, {literal(any_text)})
        ) join pattern_labels using (pattern)
    """)
