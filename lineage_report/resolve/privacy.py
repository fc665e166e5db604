"""Removes secrets and user names from all the text in the store, before any output is made from it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from lineage_report.options import Options
from lineage_report.pseudonyms import public_text, with_labels
from lineage_report.resolve.owner_names import withhold_people
from lineage_report.scrub import HIDDEN, MAY_BE_PRIVATE, scrub
from lineage_report.sqltext import literal
from lineage_report.store import FACT_TABLES, Store

# Columns of SQL text. They are not scrubbed, as `sql.redact` has already redacted them, and `scrub` would
# mistake `a.token = b.token` for a secret. Only the hashes of users in their paths get labels.
_SQL_COLUMNS = ("text", "expression", "job_text", "content")
# Columns of names and types. Only their paths and URLs are scrubbed: `struct<token:string>` is no secret.
_NAME_COLUMNS = (
    *("table_name", "upstream", "column_name", "upstream_column", "data_type", "display_name"),
    *("system", "upstream_system", "kind", "evidence", "inputs", "outputs", "fingerprint", "key"),
)
# An e-mail address. After `//`, the same form is an Azure container and its account.
_ADDRESS = re.compile(r"(?<![\w.+'-])(?<!//)[\w.+'-]++@(?:[\w-]++\.)+[^\W\d_]{2,}")


def scrub_store(store: Store, options: Options) -> Options:
    """Remove secrets and user names from the facts. Later steps read the result in the `scrubbed` schema.

    Returns the options with their aliases scrubbed too, so that these still match the tables' names.
    """

    def scrubbed(text: str) -> str:
        return public_text(text, keep_users=options.with_users)

    private = _find_private_text(store, FACT_TABLES, scrubbed, with_labels)
    store.names_changed = any("table_name" in columns for columns in private.values())
    if not options.with_users and store.row("select count(user_name) from statements")[0]:
        private.setdefault("statements", set())
    if store.row("select exists (from tags) or exists (from owners)")[0]:
        private.setdefault("tags", set())
        private.setdefault("owners", set())
    for table, columns in private.items():
        hides_users = table == "statements" and not options.with_users
        users = "replace (null::varchar as user_name)" if hides_users else ""
        store.derive(f"scrubbed.{table}", f"select * {users} from main.{table}")
        _replace_private_text(store, f"scrubbed.{table}", columns)
    if "tags" in private:
        _hide_private_tags(store, options.with_users)
        withhold_people(store, options)
    store.sources[:] = [
        replace(source, label=scrubbed(source.label), scope=source.scope and scrubbed(source.scope))
        for source in store.sources
    ]
    store.notes[:] = map(scrubbed, store.notes)
    aliases = tuple((scrubbed(alias), scrubbed(target)) for alias, target in options.naming.aliases)
    return replace(options, naming=replace(options.naming, aliases=aliases))


def public_tag(name: str, value: str | None, keep_users: bool) -> tuple[str, str | None]:
    """Hide the value of a tag whose name says that it is a secret, and each value with an e-mail address."""
    # The value of `api_key` looks harmless alone, so ask whether any value after this name is a secret.
    is_secret = scrub(f"{name}=value").endswith(f"={HIDDEN}")
    if value and (is_secret or (not keep_users and _ADDRESS.search(value))):
        value = HIDDEN
    return name if keep_users else _ADDRESS.sub(HIDDEN, name), value


def _hide_private_tags(store: Store, keep_users: bool) -> None:
    suspects = store.db.execute(f"""
        select distinct name, value from scrubbed.tags
        where regexp_matches(name, {literal(MAY_BE_PRIVATE)}) or contains(concat(name, value), '@')
    """).fetchall()
    columns = ["old_name varchar", "old_value varchar", "new_name varchar", "new_value varchar"]
    store.stage(
        "public_tags",
        columns,
        [(name, value, *public_tag(name, value, keep_users)) for name, value in suspects],
    )
    store.db.execute("""
        update scrubbed.tags set name = new_name, value = new_value
        from public_tags where name = old_name and value is not distinct from old_value
    """)


def scrub_tables(store: Store, tables: Mapping[str, Sequence[str]]) -> None:
    """Scrub these tables in place. Their columns are given as "name type"."""
    for table, columns in _find_private_text(store, tables, scrub).items():
        _replace_private_text(store, table, columns)


def _find_private_text(
    store: Store,
    tables: Mapping[str, Sequence[str]],
    clean: Callable[[str], str],
    clean_sql: Callable[[str], str] = str,
) -> dict[str, set[str]]:
    """Find the text to scrub, and return the columns of each table that hold any.

    The temporary table `replacements` gets each such text with its scrubbed form. Text columns are found by
    their type, so that a new one is scrubbed by default.
    """
    # Planning the query below takes longer than running it on a small input, so leave out the empty tables.
    probes = (f"(select '{table}' from {table} limit 1)" for table in tables)
    filled = {table for (table,) in store.db.execute(" union all ".join(probes)).fetchall()}
    selects = [
        f"select distinct '{table}' as owner, '{column}' as field, {column} as text from {table} "
        f"where {_may_need_cleaning(column)}"
        for table, columns in tables.items()
        for column, kind in map(str.split, columns)
        if kind == "varchar" and table in filled
    ]
    query = f"""
        with texts as materialized ({" union all ".join(selects)})
        from texts where regexp_matches(text, {literal(MAY_BE_PRIVATE)})
    """
    found = store.db.execute(query).fetchall() if selects else []
    scrubbed = {text: clean_sql(text) for _, column, text in found if column in _SQL_COLUMNS}
    scrubbed |= {
        text: clean(text) for text in {text for _, column, text in found if column not in _SQL_COLUMNS}
    }
    private: dict[str, set[str]] = {}
    for table, column, text in found:
        if scrubbed[text] != text:
            private.setdefault(table, set()).add(column)
    rows = [(old, new) for old, new in scrubbed.items() if old != new]
    store.stage("replacements", ["private varchar", "public varchar"], rows)
    return private


def _may_need_cleaning(column: str) -> str:
    """Return a quick test, in SQL, that most values of a column fail."""
    if column in _SQL_COLUMNS:
        return f"contains({column}, '~')"
    return f"contains({column}, '/') or contains({column}, '\\')" if column in _NAME_COLUMNS else "true"


def _replace_private_text(store: Store, table: str, columns: set[str]) -> None:
    for column in columns:
        store.db.execute(f"update {table} set {column} = public from replacements where {column} = private")


def scrub_value(column: str, text: str) -> str:
    """Return one value of a column with its secrets removed, by the same rules as `scrub_tables`."""
    is_plain_name = column in _NAME_COLUMNS and "/" not in text and "\\" not in text
    return text if column in _SQL_COLUMNS or is_plain_name else scrub(text)
