"""Separates a team's name from a person's, which is a user name and needs --with-users."""

import re
from collections import defaultdict
from collections.abc import Iterable

# Stands for each person in a report without --with-users, so that their tables still have an owner.
WITHHELD_OWNER = "(name withheld)"
# Stands for the owner of a table from a built report that knows of no owners.
UNKNOWN_OWNER = "(owner unknown)"

_GROUP_WORDS = re.compile(r"team|squad|group|guild|tribe|pod|crew|department|dept")
_TEAM_WORDS = re.compile(
    r"(?:account|accounting|ad|advertising|ai|analyst|analytic|and|app|audit|backend|bi|billing|business|care"
    r"|central|commerce|commercial|compliance|content|core|crm|customer|data|dba|devop|digital|dwh|ecommerce"
    r"|eng|engineer|engineering|etl|experience|finance|fraud|frontend|governance|growth|hr|infra|ingestion"
    r"|infrastructure|insight|intelligence|inventory|it|learning|legal|logistic|machine|marketing|ml|mobile"
    r"|merchandising|op|operation|partner|payment|payroll|people|platform|pricing|procurement|product|qa"
    r"|quality|reporting|research|retail|retention|revenue|revop|risk|sale|science|search|security|service"
    r"|sre|strategy|success|supply|chain|support|tax|treasury|warehouse|web)s?"
)
_ACCOUNT = re.compile(r"@[^/@]*|[^@].*@.*", re.DOTALL)
_TEAM_HANDLE = re.compile(r"@@\w+|@[\w.-]+(?:/[\w.-]+)+")
# Two words with a space or a dot between them. The lookahead lets pairs overlap.
_WORD_PAIR = re.compile(r"(?<![^\W_])(?=([^\W\d_]+)(?:\.? +|\.)([^\W\d_]+))")


def is_account(name: str) -> bool:
    """Return whether a name is an e-mail address, or a handle such as `@ann`."""
    return name == WITHHELD_OWNER or bool(_ACCOUNT.fullmatch(name))


def reads_as_team(name: str) -> bool:
    """Return whether a name can only be a team's, as `finance`, `apollo-team` and `@org/apollo` can."""
    if is_account(name):
        return False
    words = re.findall(r"[^\W_]+", name.lower())
    if 0 < len(words) <= 3 and any(map(_GROUP_WORDS.fullmatch, (words[0], words[-1]))):
        return not re.search(r"[(),;:<]", name)
    return bool(_TEAM_HANDLE.fullmatch(name)) or all(map(_TEAM_WORDS.fullmatch, words))


def looks_like_person(name: str) -> bool:
    """Return whether a name is written as a person's: an account, `ann.lee`, `Ann Lee` or `Lee, Ann`."""
    if reads_as_team(name):
        return False
    if is_account(name) or re.search(r"[(),;<]|^[^\W\d_]+\.[^\W\d_]+$", name):
        return True
    return any(not any(map(_TEAM_WORDS.fullmatch, pair)) for pair in _WORD_PAIR.findall(name.lower()))


def plain_team_names(names: Iterable[str]) -> dict[str, str]:
    """Map each handle such as `@org/finance` to the team `finance`, unless another handle ends so too."""
    plain: dict[str, str] = {}
    handles: dict[str, list[str]] = defaultdict(list)
    for name in sorted(set(names), reverse=True):
        if _TEAM_HANDLE.fullmatch(name):
            handles[name.lower().rpartition("/")[2]].append(name)
        else:
            plain.setdefault(name.lower(), name)
    return {
        handle: plain[team]
        for team, found in handles.items()
        if team in plain and len({each.lower() for each in found}) == 1
        for handle in found
    }
