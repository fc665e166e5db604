"""Restores a query's SQL. Redshift stores it in pieces, pads them with blanks and escapes line ends."""

from lineage_report.formats import Table
from lineage_report.store import Store

WHOLE_TEXTS = "redshift_texts"
# The columns are CHARACTER(4000), which Redshift measures in bytes.
_PIECE_BYTES = 4000
# A text that was cut inside its indentation is this much shorter, at most, once the padding is gone.
_INDENTATION = 100


def has_pieces(table: Table) -> bool:
    return {"sequence", "text"} <= set(table.columns)


def query_id(table: Table) -> str:
    return table.identifier("query_id", f"trim({table.text('query_id')})")


def trimmed(text: str) -> str:
    # rtrim walks the whole text, so only a padded cell gets it.
    return f"nullif(if(ends_with({text}, ' '), rtrim({text}, ' '), {text}), '')"


def may_be_cut(text: str) -> str:
    """Return SQL for whether a trimmed `query_text` may be only the start of its query.

    A text that is longer than the column was already put together by the query that exported it.
    """
    return f"""(
        length({text}) <= {_PIECE_BYTES} and strlen({text}) >= {_PIECE_BYTES - _INDENTATION}
        and (strlen({text}) >= {_PIECE_BYTES} or not ends_with({text}, ';'))
    )"""


def unescaped(text: str) -> str:
    """Return SQL that restores line ends, tabs and backslashes, unless the text has real line ends."""
    restored = r"replace(replace(replace(part, '\n', chr(10)), '\r', chr(13)), '\t', chr(9))"
    parts = rf"list_transform(split({text}, '\\'), lambda part: {restored})"
    is_escaped = rf"contains({text}, '\') and not contains({text}, chr(10))"
    return rf"if({is_escaped}, array_to_string({parts}, '\'), {text})"


def stage_whole_texts(store: Store, tables: list[Table]) -> None:
    """Fill the table WHOLE_TEXTS with each query's `id`, `whole_text` and `lacks_pieces`.

    If a piece is missing, the text ends before it.
    """
    selects = [
        f"""select {query_id(table)} as id, {table.whole_number("sequence")} as position,
                   coalesce({trimmed(table.text("text"))}, '') as piece
            from {table.relation}"""
        for table in tables
    ] or ["select null::varchar as id, 0 as position, '' as piece where false"]
    # Every piece but the last was full, so the blanks that it lacks are part of the SQL. The exception is a
    # piece that ends early because the next character has too many bytes to fit.
    room = f"({_PIECE_BYTES} - strlen(piece))"
    blanks = f"if(following is null or {room} < strlen(left(following, 1)), 0, greatest({room}, 0))"
    store.db.execute(f"""
        create or replace temp table {WHOLE_TEXTS} as
        with pieces as (
            select distinct * from ({" union all ".join(selects)}) where position is not null
        ), ordered as (
            select *, lead(piece) over in_order as following,
                   position = row_number() over in_order - 1 as is_in_place,
                   count(*) over (partition by id, position) > 1 as is_disputed
            from pieces window in_order as (partition by id order by position)
        )
        select id,
               string_agg(piece || repeat(' ', {blanks}), '' order by position)
                   filter (is_in_place) as whole_text,
               -- If the last piece is full, the export may have stopped before the query's end.
               bool_or(not is_in_place or (following is null and {room} <= 0 and not ends_with(piece, ';')))
                   as lacks_pieces
        from ordered group by id having not bool_or(is_disputed)
    """)
