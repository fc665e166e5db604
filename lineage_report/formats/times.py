"""Builds SQL that parses dates and times as people write them, such as `31/01/2026 2:05 pm`."""

from collections.abc import Callable

from lineage_report.formats.numbers import half_width, let

# In 01/02/2026, the day or the month may come first.
AMBIGUOUS = r"^\s*(0?[1-9]|1[0-2])[-/.](0?[1-9]|1[0-2])[-/.]\d{4}"
_DAY_FIRST, _MONTH_FIRST = "%d %m %Y", "%m %d %Y"
# For each order of day and month, a pattern for dates that can only be read that way, such as 13/02/2026.
DATE_ORDERS = {
    _DAY_FIRST: r"^\s*(1[3-9]|2\d|3[01])[-/.]\d\d?[-/.]\d{4}",
    _MONTH_FIRST: r"^\s*\d\d?[-/.](1[3-9]|2\d|3[01])[-/.]\d\d",
}
_CLEAR_DATES = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d"]
# Each zone's offset from UTC in hours. CST, IST and BST are left out, as each names several zones.
ZONE_HOURS = {
    "Z": 0,
    "UTC": 0,
    "GMT": 0,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "HKT": 8,
    "SGT": 8,
    "JST": 9,
    "KST": 9,
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_ISO = r"[12]\d{3}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?"
_PARTS = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(.+?)"
    r"(?:(?:[ T,日]|at )+(上午|下午)? ?(\d\d?)[:时点](\d\d)分?(?::?(\d\d(?:[.,]\d+)?)秒?)? ?(am|pm)?"
    r" ?(?:(?:utc|gmt)?([-+])(\d\d?):?([0-5]\d)?(?: ?\[.+\]| [a-z]+)?|([a-z][\w/+-]*))?)?$"
)
_PART_NAMES = ["date", "chinese_am_pm", "h", "m", "s", "am_pm", "sign", "zone_h", "zone_m", "zone"]


def parse(text: str, order: str | None, to_utc: Callable[[str], str]) -> str:
    """SQL for the time in `text`, in UTC, or NULL if there is none. The common and cheap forms come first.

    `order` is the column's key in DATE_ORDERS, if known. `to_utc` converts a time that has no zone.
    """
    year_last = ""
    if order:
        formats = [f"{order.replace(' ', '/')} {clock}" for clock in ("%H:%M:%S", "%H:%M", "%I:%M:%S %p")]
        slashed = f"replace(replace({text}, '.', '/'), '-', '/')"
        pattern = r"\d\d?[-/.]\d\d?[-/.][12]\d{3} (\d\d?:\d\d(:\d\d)?|(0?[1-9]|1[0-2]):\d\d:\d\d [AP]M)"
        parsed = to_utc(f"try_strptime({slashed}, {formats})")
        year_last = f"WHEN regexp_full_match({text}, '{pattern}') THEN {parsed}"
    return rf"""CASE
        WHEN {text} LIKE '2___-__-_____:__:__'
            OR regexp_full_match({text}, '[12]\d{{3}}(-\d\d?-|/\d\d?/)\d\d?[ T]{_CLOCK}')
            THEN {to_utc(f"try_cast({text} AS TIMESTAMP)")}
        {year_last}
        WHEN regexp_full_match({text}, '{_ISO}(Z| UTC)') THEN try_cast({text} AS TIMESTAMP)
        WHEN regexp_full_match({text}, '{_ISO} ?[-+][01]\d(:?[0-5]\d)?')
            THEN {in_utc(f"try_cast(replace(replace({text}, ' -', '-'), ' +', '+') AS TIMESTAMPTZ)")}
        WHEN regexp_full_match({text}, ' *\d+(\.\d+)? *') THEN {_from_number(text, to_utc)}
        ELSE {_from_parts(text, order, to_utc)} END"""


def in_utc(zoned: str) -> str:
    """Return SQL that turns a TIMESTAMPTZ into a TIMESTAMP in UTC, much faster than AT TIME ZONE does."""
    return f"make_timestamp(epoch_us({zoned}))"


def _from_number(text: str, to_utc: Callable[[str], str]) -> str:
    """Return SQL that reads a time written as a number, and gives it in UTC.

    The number may be Excel's count of days, digits like 202601311430, or Unix time. Its size tells whether
    Unix time is in seconds, milliseconds, microseconds or nanoseconds.
    """
    number = f"try_cast({text} AS DOUBLE)"
    excel = f"(TIMESTAMP '1899-12-30' + to_seconds(round({number} * 86400)))"
    digits = f"rpad(split_part(trim({text}), '.', 1), 17, '0')"
    fraction = f"to_microseconds((('0.' || split_part(trim({text}), '.', 2))::DOUBLE * 1e6)::BIGINT)"
    compact = to_utc(f"(try_strptime({digits}, '%Y%m%d%H%M%S%g') + {fraction})")
    unix = " ".join(
        f"WHEN {number} BETWEEN 1e{8 + zeros} AND 41e{8 + zeros}"
        f" THEN make_timestamp(({number} * 1e{6 - zeros})::BIGINT)"
        for zeros in (0, 3, 6, 9)
    )
    # A number like 2026013114 could be Unix time too. If that time is in the future, read a date and hour.
    return rf"""CASE
        WHEN {number} BETWEEN 26665 AND 73051 THEN {to_utc(excel)}
        WHEN {number} BETWEEN greatest(2e9, epoch(now())) AND 21e8
            OR regexp_full_match({text}, ' *(19|20)(\d{{6}}(\d{{4}}|\d{{9}})?(\.0+)?|\d{{12}}(\.\d+)?) *')
            THEN {compact}
        {unix} END"""


def _from_parts(text: str, order: str | None, to_utc: Callable[[str], str]) -> str:
    """Return SQL that reads a time in a less common form, such as `Sat, 31 Jan 2026 2:05 pm PST`.

    The text is split into a date, a time of day and a zone. The result is in UTC.
    """
    words = "trim(regexp_replace(p.date, '[-/., 年月日]+', ' ', 'g'))"
    if order == _MONTH_FIRST:
        # Accept a two-digit year only if the month comes first. 24/11/26 could have the day or year first.
        words = rf"regexp_replace({words}, '^(\d\d? \d\d?) (\d\d)$', '\1 20\2')"
    if order:
        date = f"try_strptime(w, {[*_CLEAR_DATES, order]})"
    else:
        day_first, month_first = (f"try_strptime(w, '{each}')" for each in DATE_ORDERS)
        date = f"""coalesce(try_strptime(w, {_CLEAR_DATES}),
            CASE WHEN {day_first} <> {month_first} THEN NULL ELSE coalesce({day_first}, {month_first}) END)"""
    date = let("w", words, rf"CASE WHEN regexp_matches(w, '\b[12]\d{{3}}\b') THEN {date} END")

    h, m, zone_h, zone_m = (f"('0' || p.{name})::INT" for name in ("h", "m", "zone_h", "zone_m"))
    s = "('0' || replace(p.s, ',', '.'))::DOUBLE"
    hour = f"""CASE
        WHEN lower(p.am_pm) = 'pm' OR p.chinese_am_pm = '下午' THEN {h} % 12 + 12
        WHEN p.am_pm = '' AND p.chinese_am_pm = '' THEN {h}
        WHEN {h} <= 12 THEN {h} % 12 END"""
    seconds = f"CASE WHEN {h} < 24 AND {m} < 60 AND {s} < 60 THEN ({hour}) * 3600 + {m} * 60 + {s} END"
    utc = f"""CASE
        WHEN p.sign <> '' THEN CASE WHEN {zone_h} <= 14
            THEN t - to_minutes((p.sign || '1')::INT * ({zone_h} * 60 + {zone_m})) END
        WHEN p.zone = '' THEN {to_utc("t")}
        WHEN contains(p.zone, '/') THEN {in_utc("try_cast(t || ' ' || p.zone AS TIMESTAMPTZ)")}
        ELSE t - to_hours({list(ZONE_HOURS.values())}[list_position({list(ZONE_HOURS)}, upper(p.zone))])
        END"""
    local = f"{date} + to_microseconds((({seconds}) * 1e6)::BIGINT)"
    return let("p", f"regexp_extract({half_width(text)}, '{_PARTS}', {_PART_NAMES})", let("t", local, utc))
