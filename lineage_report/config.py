"""Reads the config file. Options given as flags override it."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from lineage_report.config_patterns import read_patterns
from lineage_report.errors import LineageError, UsageError
from lineage_report.options import (
    FileRule,
    Naming,
    Options,
    Price,
    Rewrite,
    find_zone,
    home_expanded,
    parse_until,
)
from lineage_report.path_patterns import compile_glob
from lineage_report.resources import SAMPLE_CONFIG


class Key(NamedTuple):
    types: tuple[type, ...]
    example: str


# Matches the start of a URL, even a mistyped one such as s3:/bucket or scp's HOST:PATH. It does not match a
# Windows drive such as C:.
NEARLY_URL = re.compile(r"[\w@.+-]{2,}:")

_TEXTS = Key((str,), 'text or a list of texts, such as ["a", "b"]')
_TEXT = Key((str,), "text in quotes")
_SWITCH = Key((bool,), "true or false")
_KEYS = {
    "sources": _TEXTS,
    "sample": _SWITCH,
    "days": Key((int,), "a whole number"),
    "until": Key((str, date), 'a time, such as "2026-12-01 08:00"'),
    "timezone": _TEXT,
    "encoding": _TEXT,
    "select": _TEXTS,
    "exclude": _TEXTS,
    "dialect": _TEXT,
    "keep_literals": _SWITCH,
    "with_users": _SWITCH,
    "database": _TEXT,
    "schema": _TEXT,
    "output": _TEXT,
    "history": _TEXT,
    "price": Key((int, float), "a number"),
    "currency": _TEXT,
    "names": Key((dict,), "a table with drop, rewrite and aliases"),
    "statements": Key((dict,), "a table that names columns"),
    "vars": Key((Mapping,), 'a table of names and values, such as {env = "prod"}'),
    "files": Key((list,), "a list of tables, each under a line [[files]] with two pairs of brackets"),
    "owners": Key((dict,), 'a table of teams and patterns, such as {finance = ["*.fin_*.*"]}'),
    "tags": Key((dict,), 'a table of tags and patterns, such as {pii = ["*.customers.email"]}'),
    "masked": Key((dict,), 'a table of tags and patterns, such as {pii = ["*.email_hash"]}'),
    "publish": Key((dict,), "a table with to, name and keep"),
}
_NAME_KEYS = {
    "drop": _TEXTS,
    "aliases": Key((dict,), 'a table such as {"mysql:shop.orders" = "lake.raw.orders"}'),
    "rewrite": Key((list,), "a list such as [{pattern = '_\\d{8}$', replacement = ''}]"),
}
_STATEMENT_KEYS = dict.fromkeys(("sql", "time", "cost", "database", "schema", "user", "unit"), _TEXT)
_REWRITE_KEYS = {"pattern": _TEXT, "replacement": _TEXT}
_FILE_KEYS = {**dict.fromkeys(("path", "dialect", "database", "schema"), _TEXT), "vars": _KEYS["vars"]}
_PUBLISH_KEYS = {
    **dict.fromkeys(("to", "name", "endpoint", "region", "addressing", "access_key", "secret_key"), _TEXT),
    "keep": Key((int,), "a whole number"),
    "allow_empty": _SWITCH,
}
_TABLES = {"names": _NAME_KEYS, "statements": _STATEMENT_KEYS, "publish": _PUBLISH_KEYS}
# The tables whose entries are lists of name patterns. Each is a field of `Options`.
_PATTERN_TABLES = ("owners", "tags", "masked")
_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}")


def resolve_options(config: Path | None = None, **flags: Any) -> Options:
    """Build the `Options` of a run. A flag overrides the config file, which overrides the default."""
    given = {key: value for key, value in flags.items() if value not in (None, (), [])}
    if given.get("sample") is False:
        # It names no source, so it must not replace the configured ones.
        del given["sample"]
    given = _checked(given, _KEYS, "the options")
    unused = {
        "publish",
        *given.keys() - {"exclude", "vars"},
        *(("sources", "sample") if given.keys() & {"sources", "sample"} else ()),
    }
    if "history" in given:
        # A history file given as a flag is a source, so it replaces a configured sample.
        unused.add("sample")
    configured = _read_config(config, unused, given.get("vars", ()))
    if "exclude" in given:
        # The config's exclusions may keep tables private, so a flag only adds to them.
        given["exclude"] = (*configured.get("exclude", ()), *given["exclude"])
    if "vars" in given:
        given["vars"] = {**configured.get("vars", {}), **given["vars"]}
    values = configured | given
    if values.get("sample"):
        for name, patterns in _patterns(_read_document(SAMPLE_CONFIG), SAMPLE_CONFIG).items():
            values[name] = (*(replace(pattern, line=None) for pattern in patterns), *values.get(name, ()))
    return _to_options(values)


def resolve_publishing(config: Path | None = None, **flags: Any) -> dict[str, Any]:
    """Return the settings under [publish] in the config file, overridden by the flags that are set."""
    given = {key: value for key, value in flags.items() if value is not None and value is not False}
    path = find_config(config)
    if path is None:
        return given
    stored: dict[str, Any] = _expanded(_read_document(path).get("publish", {}), path, given)
    if stored.get("to", "").strip() and not NEARLY_URL.match(stored["to"]):
        stored["to"] = _config_path(path, stored["to"])
    return stored | given


def find_config(path: Path | None) -> Path | None:
    return path or next(filter(Path.is_file, map(Path, ("lineage-report.toml", "pyproject.toml"))), None)


def config_secrets(path: Path | None) -> dict[str, str]:
    """Map each secret in the config (access keys and ${VAR} values) to the text that hides it in logs."""
    document = _read_document(path) if path else {}
    names = [name for _, name in _VARIABLE.findall(str(document))]
    keys = [document.get("publish", {}).get(key, "") for key in ("access_key", "secret_key")]
    written = {key: "***" for key in keys if not _VARIABLE.search(key)}
    return written | {os.environ.get(name, ""): f"${{{name}}}" for name in names}


def _read_document(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise LineageError(f"Cannot read the config file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    if path.name == "pyproject.toml" or "tool" in document:
        for table in ("tool", "lineage-report"):
            document = document.get(table, {})
            if not isinstance(document, dict):
                raise UsageError(f"'{table}' in {path} must be a table, as in [tool.lineage-report].")
    values = _checked(document, _KEYS, str(path))
    if "publish" in values:
        values["publish"] = _checked(values["publish"], _PUBLISH_KEYS, f"[publish] of {path}")
    return values


def _expanded(value: Any, path: Path, unused: Collection[str] = ()) -> Any:
    """Return `value` with each ${VAR} replaced by that environment variable.

    Keys in `unused` are dropped, so their variables need not be set.
    """
    if isinstance(value, dict):
        return {key: _expanded(item, path) for key, item in value.items() if key not in unused}
    if isinstance(value, list | tuple):
        return type(value)(_expanded(item, path) for item in value)
    return _VARIABLE.sub(lambda match: _variable(match, path), value) if isinstance(value, str) else value


def _variable(match: re.Match[str], path: Path) -> str:
    escaped, name = match.groups()
    if escaped:
        return match[0][1:]
    # An empty value counts as not set, because CI systems pass an undefined secret as an empty string.
    if not (value := os.environ.get(name)):
        raise UsageError(f"{path} needs the environment variable {name}, which is not set or empty. Set it.")
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_password = re.search(r"://[^/:]*:$", before) and after.startswith("@")
    return quote(value, safe="") if is_password else value


def _read_config(path: Path | None, unused: Collection[str], unused_vars: Collection[str]) -> dict[str, Any]:
    path = find_config(path)
    if path is None:
        return {}
    document = _read_document(path)
    values: dict[str, Any] = _expanded(document, path, {*unused, "vars"})
    values["vars"] = _expanded(document.get("vars", {}), path, unused_vars)
    values["files"] = tuple(
        _to_file_rule(entry, path, f"[[files]] entry {number} of {path}")
        for number, entry in enumerate(values.get("files", ()), 1)
    )
    if "sources" in values:
        values["sources"] = tuple(_config_path(path, source) for source in values["sources"])
    values |= {key: _config_path(path, values[key]) for key in ("history", "output") if key in values}
    return values | _patterns(values, path) | {"config": path, "teams": tuple(values.get("owners", ()))}


def _patterns(values: Mapping[str, Any], path: Path) -> dict[str, Any]:
    return {name: read_patterns(values.get(name, {}), name, path) for name in _PATTERN_TABLES}


def _config_path(config: Path, path: str) -> str:
    """Resolve a path against the config file's folder, so that the job can run from any directory."""
    return path if "://" in path else str(config.parent / home_expanded(path))


def _checked(values: Mapping[str, Any], keys: Mapping[str, Key], location: str) -> dict[str, Any]:
    checked = {}
    for name, value in values.items():
        name = name.replace("-", "_")
        key = keys.get(name)
        if key is None:
            raise UsageError(f"Unknown key '{name}' in {location}. {_suggestion(name, keys)}")
        items = tuple(value) if key is _TEXTS and isinstance(value, list | tuple) else (value,)
        for item in items:
            if not isinstance(item, key.types) or (isinstance(item, bool) and bool not in key.types):
                raise UsageError(f"'{name}' in {location} must be {key.example}.")
        checked[name] = items if key is _TEXTS else value
    return checked


def _suggestion(name: str, keys: Mapping[str, Key]) -> str:
    if name in _KEYS and keys is not _KEYS:
        return "It belongs at the top, above the first [table]."
    if keys is _KEYS and (table := next((table for table in _TABLES if name in _TABLES[table]), None)):
        return f"It belongs under [{table}]."
    guess = get_close_matches(name, keys, n=1)
    return f"Did you mean '{guess[0]}'?" if guess else f"Known keys: {', '.join(keys)}."


def _to_options(values: dict[str, Any]) -> Options:
    if "dialect" in values:
        from lineage_report.sql.dialects import dialect_name

        values["dialect"] = dialect_name(values["dialect"])
    zone = find_zone(values.get("timezone", "UTC"))
    names = _checked(values.pop("names", {}), _NAME_KEYS, "[names]")
    naming = Naming(
        database=values.pop("database", None),
        schema=values.pop("schema", None),
        drop=names.get("drop", ()),
        rewrite=tuple(map(_to_rewrite, names.get("rewrite", ()))),
        aliases=tuple(names.get("aliases", {}).items()),
    )
    if not all(isinstance(target, str) for _, target in naming.aliases):
        raise UsageError(
            f"'aliases' in [names] must be {_NAME_KEYS['aliases'].example}, with each name in quotes."
        )
    columns = _checked(values.pop("statements", {}), _STATEMENT_KEYS, "[statements]")
    # The file readers turn a header such as "Query Text" into query_text, so do the same to these names.
    values["statement_columns"] = {
        key: name if key == "unit" else re.sub(r"[\s-]+", "_", name.strip().lower())
        for key, name in columns.items()
    }
    until = parse_until(values.pop("until"), zone) if "until" in values else None
    price = _to_price(values.pop("price", None), values.pop("currency", None))
    return Options(**values, until=until, naming=naming, price=price)


def _to_file_rule(entry: object, config: Path, location: str) -> FileRule:
    if not isinstance(entry, dict):
        raise UsageError(f"'files' in {config} must be {_KEYS['files'].example}.")
    fields = _checked(entry, _FILE_KEYS, location)
    if not fields.get("path", "").strip():
        raise UsageError(f'{location} needs a path, such as path = "sql/{{schema}}/{{table}}.sql".')
    # Backslashes are taken for Windows's separators, so that one config works on every system.
    glob = home_expanded(fields["path"].replace("\\", "/"))
    parts = glob.parts[bool(glob.anchor) :]
    ups = list(takewhile("..".__eq__, parts))
    try:
        pattern = compile_glob("/".join(parts[len(ups) :]))
    except ValueError as error:
        raise UsageError(f"The path '{fields['path']}' in {location} is not valid: {error}.") from None
    if "dialect" in fields:
        from lineage_report.sql.dialects import dialect_name

        try:
            fields["dialect"] = dialect_name(fields["dialect"])
        except UsageError as error:
            raise UsageError(f"{location}: {error}") from None
    return FileRule(**fields, folder=config.parent.absolute().joinpath(glob.anchor, *ups), pattern=pattern)


def _to_rewrite(rule: object) -> Rewrite:
    fields = _checked(rule, _REWRITE_KEYS, "a rewrite rule") if isinstance(rule, dict) else {}
    if fields.keys() != _REWRITE_KEYS.keys():
        raise UsageError(f"'rewrite' in [names] must be {_NAME_KEYS['rewrite'].example}.")
    return Rewrite(**fields)


def _to_price(amount: float | None, currency: str | None) -> Price | None:
    if amount is None:
        return None
    if not 0 < amount < float("inf") or not currency:
        raise UsageError(
            'A price must be above 0 and have a currency, such as price = 1.24, currency = "USD".'
        )
    return Price(amount, currency)
