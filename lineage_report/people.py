"""Tells a team's name from a person's, which is a user name and needs --with-users."""

import re
from collections.abc import Container

# Stands for each person in a report without --with-users, so that their tables still have an owner.
WITHHELD_OWNER = "(name withheld)"

_GROUP_WORDS = re.compile(r"team|squad|group|guild|tribe|pod|crew|department|dept")
_TEAM_WORDS = re.compile(
    r"(?:account|accounting|ad|advertising|ai|analyst|analytic|and|app|audit|backend|bi|billing|business|care"
    r"|central|commerce|commercial|compliance|content|core|crm|customer|data|dba|devop|digital|dwh|ecommerce"
    r"|eng|engineer|engineering|etl|experience|finance|fraud|frontend|governance|growth|hr|infra|ingestion"
    r"|infrastructure|insight|intelligence|inventory|it|learning|legal|logistic|machine|marketing|ml|mobile"
    r"|merchandising|op|operation|partner|payment|payroll|people|platform|pricing|procurement|product|qa"
    r"|quality|reporting|research|retail|revenue|revop|risk|sale|science|search|security|service|sre|strategy"
    r"|success|supply|chain|support|tax|treasury|warehouse|web)s?"
)
_ACCOUNT = re.compile(r"@[^/@]*|[^@].*@.*", re.DOTALL)


def is_person(name: str, *, given_as_team: bool, teams: Container[str] = ()) -> bool:
    """Return whether an owner's name must be treated as a person's. `teams` has known teams, in lower case.

    `ann` and `apollo` look alike, so a name that nothing shows to be a team's counts as a person's. One that
    is given as a team is a person's only if it is an account or address, or is written as Ann Lee or ann.lee.
    """
    if name == WITHHELD_OWNER or _ACCOUNT.fullmatch(name):
        return True
    if name.lower() in teams or re.fullmatch(r"@@\w+|@[\w.-]+(?:/[\w.-]+)+", name):
        return False
    words = re.findall(r"[^\W_]+", name.lower())
    if 0 < len(words) <= 3 and any(map(_GROUP_WORDS.fullmatch, (words[0], words[-1]))):
        return bool(re.search(r"[(),;:<]", name))
    known = [bool(_TEAM_WORDS.fullmatch(word)) for word in words]
    if given_as_team:
        is_full_name = " " in name and name.istitle()
        return not any(known) and (is_full_name or bool(re.fullmatch(r"[^\W\d_]+(?:\.[^\W\d_]+)+", name)))
    return not all(known)
