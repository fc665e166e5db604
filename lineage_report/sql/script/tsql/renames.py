"""Works out whether a call of sp_rename renames a table, a column or another object.

The call does not always say: its kind OBJECT covers constraints and routines as well as tables.
"""

from functools import lru_cache
from typing import Literal

from lineage_report.sql.dialects import get_dialect
from lineage_report.sql.script.targets import read_table
from lineage_report.sql.script.tokens import STRINGS, tokenize_in_parts, word

_BEFORE_TABLE = frozenset({"TABLE", "VIEW", "FROM", "JOIN", "INTO"})
_BEFORE_OTHER_OBJECT = frozenset(
    {"CONSTRAINT", "PROC", "PROCEDURE", "FUNCTION", "TRIGGER", "SEQUENCE", "INDEX", "EXEC", "EXECUTE"}
)
# The usual prefixes of constraint and index names, from SQL Server, Management Studio and migration tools.
_CONSTRAINT_PREFIXES = ("pk_", "fk_", "df_", "uq_", "ck_", "ak_", "ix_")


def renamed_kind(path: list[str], new: str, script: str) -> Literal["table", "column", "other"]:
    """Returns what sp_rename renames when the call gives the kind OBJECT, or no kind.

    `path` is the parts of the old name. The answer comes from how the rest of the script uses the old and new
    names.
    """
    tables, others = _named_objects(script)
    *owners, old = (part.lower() for part in path)
    names = (old, new.lower())
    if tables.isdisjoint(names) and any(n in others or n.startswith(_CONSTRAINT_PREFIXES) for n in names):
        return "other"
    is_in_table = owners and (owners[-1] in tables or owners[:-1] == ["dbo"]) and owners[-1] != "dbo"
    return "column" if is_in_table and old not in tables else "table"


@lru_cache(maxsize=1)
def _named_objects(script: str) -> tuple[set[str], set[str]]:
    """Returns the names that a script uses for tables, and those for other objects, without schemas."""
    tables: set[str] = set()
    others: set[str] = set()
    texts = [script]
    for tokens in (part for text in texts for part in tokenize_in_parts(text, get_dialect("tsql"))):
        for at, token in enumerate(tokens[:-1]):
            # One token may hold two words, such as `CLUSTERED INDEX`.
            keyword = word(token).rpartition(" ")[2]
            if keyword in _BEFORE_TABLE or keyword in _BEFORE_OTHER_OBJECT:
                name, _ = read_table(tokens, at + (3 if word(tokens[at + 1]) == "IF" else 1))
                (tables if keyword in _BEFORE_TABLE else others).update([name.name.lower()] if name else [])
        # A string may be dynamic SQL.
        texts += [token.text for token in tokens if token.token_type in STRINGS and " " in token.text]
    return tables, others
