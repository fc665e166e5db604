"""The options that the commands and `load` share, and their validation."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lineage_report.errors import UsageError
from lineage_report.name_patterns import NamePattern
from lineage_report.window import DAY, Span

MAX_DAYS = 36_500
# Prefixes of Kafka topics and of volumes. The capitals set them apart from a database called kafka or volume.
STORAGE_PREFIXES = ("KAFKA.", "VOLUME.")


@dataclass(frozen=True)
class Rewrite:
    """Renames the tables that match a regular expression. `\\1` in the replacement is its first group."""

    pattern: str
    replacement: str


@cache
def _check_rule(rule: Rewrite) -> None:
    """Raise `UsageError` if the rule is not valid in RE2, the regex engine of DuckDB and ClickZetta."""
    import duckdb

    try:
        with duckdb.connect() as db:
            db.execute("select regexp_replace('', ?, ?)", [rule.pattern, rule.replacement])
    except duckdb.Error as error:
        raise UsageError(
            f"The name rule '{rule.pattern}' is not valid. {str(error).splitlines()[0]}. "
            "Rules are regular expressions with no lookaround: .* is any text, and \\1 the first group."
        ) from None


@dataclass(frozen=True)
class Naming:
    """The user's rules for completing, dropping and renaming table names."""

    database: str | None = None
    schema: str | None = None
    drop: tuple[str, ...] = ()
    rewrite: tuple[Rewrite, ...] = ()
    # Pairs such as ("mysql:shop.orders", "lake.raw.orders"): another name, and the table that it means.
    aliases: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        for rule in (*(Rewrite(pattern, "") for pattern in self.drop), *self.rewrite):
            _check_rule(rule)


@dataclass(frozen=True)
class Price:
    """The price in money of one unit of cost, such as 1.24 USD for one CRU."""

    amount: float
    currency: str


@dataclass(frozen=True)
class FileRule:
    """One `[[files]]` entry of the config: settings for the files that match a glob."""

    # The glob as the user wrote it.
    path: str
    # The folder that the glob starts from, and the expression for the paths below that folder.
    folder: Path
    pattern: re.Pattern[str]
    dialect: str | None = None
    database: str | None = None
    schema: str | None = None
    vars: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Options:
    sources: tuple[str, ...] = ()
    sample: bool = False
    days: int | None = None
    until: datetime | None = None
    timezone: str = "UTC"
    # Set by the `health` command, for which a live warehouse is also asked for months of earlier jobs.
    asks_for_health: bool = False
    encoding: str | None = None
    select: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    dialect: str | None = None
    keep_literals: bool = False
    with_users: bool = False
    naming: Naming = Naming()
    # Set by `diff`: check a dbt catalog against each model's SQL, which costs a second analysis of it.
    checks_dbt_catalog: bool = False
    # The config's [statements] table. It says which column of a file of statements holds each field, as in
    # {"sql": "query_text"}. The key "unit" gives the unit of cost, not a column.
    statement_columns: Mapping[str, str] = field(default_factory=dict)
    # The values of template variables. They are literals, so they must not reach the report.
    vars: Mapping[str, object] = field(default_factory=dict)
    files: tuple[FileRule, ...] = ()
    owners: tuple[NamePattern, ...] = ()
    tags: tuple[NamePattern, ...] = ()
    # The columns at which a tag stops.
    masked: tuple[NamePattern, ...] = ()
    # Every key of the config's [owners], even one with no pattern.
    teams: tuple[str, ...] = ()
    price: Price | None = None
    output: str | None = None
    history: str | None = None
    config: Path | None = None

    def __post_init__(self) -> None:
        if not all(source.strip() for source in self.sources):
            raise UsageError("A source is empty. Give a file, a folder, a glob or a URL.")
        if self.history is not None and (not self.history.strip() or "://" in self.history):
            raise UsageError("--history needs the path of a local file, such as history.duckdb.")
        if self.days is not None and not 1 <= self.days <= MAX_DAYS:
            raise UsageError(f"--days must be from 1 to {MAX_DAYS:,}, not {self.days}.")
        check_encoding(self.encoding)

    def is_history(self, path: str | Path) -> bool:
        return bool(self.history and home_expanded(self.history).resolve() == Path(path).resolve())

    def for_one_side(self, sources: Sequence[str]) -> "Options":
        """Return the options for reading one side of `diff`, which selects tables only when it compares."""
        # A configured history file would add the same days to both sides.
        return replace(self, sources=tuple(sources), sample=False, history=None, select=(), exclude=())

    def span_ending(self, end: datetime) -> Span:
        return Span(end - DAY * (self.days or 1), end)


def home_expanded(path: str) -> Path:
    # Path.expanduser raises for an unknown `~user`. os.path.expanduser leaves such a path unchanged.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_encoding(name: str | None) -> None:
    try:
        "".encode("utf-8" if name is None else name)
    except (LookupError, ValueError):
        raise UsageError(f"Unknown encoding '{name}'. Use a name such as windows-1252 or gbk.") from None


def find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"Unknown time zone '{name}'. Use a name such as UTC or Asia/Shanghai.") from None


def parse_until(value: str | date, zone: ZoneInfo) -> datetime:
    """Convert a value of --until to a time in UTC. A date with no time means 00:00 on that date."""
    try:
        moment = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
    except ValueError:
        moment = date.min
    if not 1970 <= moment.year < 3000:
        raise UsageError(
            f"Cannot read --until '{value}'. Write it as 2026-12-01, '2026-12-01 08:00' "
            "or 2026-12-01T08:00+08:00."
        )
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time.min)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)
