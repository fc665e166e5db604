"""The sources and options that every command takes, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from lineage_report.config import resolve_options
from lineage_report.duckdb_file import is_duckdb_file
from lineage_report.errors import UsageError

Command = Callable[..., None]

ENCODING = typer.Option(
    metavar="NAME", help="Encoding of files that are not UTF-8 or UTF-16, such as windows-1252."
)
_SHARED: dict[str, tuple[Any, Any]] = {
    "sources": (
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="Files, globs, folders or URLs, as `build --help` lists them. "
            "Default: the configured ones, else ClickZetta.",
        ),
    ),
    "days": (int | None, typer.Option(metavar="N", help="How many days of jobs to read. Default: 1.")),
    "until": (
        str | None,
        typer.Option(metavar="TIME", help="When those days end. Default: now, or a file's newest job."),
    ),
    "timezone": (
        str | None,
        typer.Option(metavar="ZONE", help="Time zone for times that do not state one. Default: UTC."),
    ),
    "encoding": (str | None, ENCODING),
    "select": (
        list[str] | None,
        typer.Option(
            metavar="GLOB", help="Keep only these tables. +NAME adds upstream, NAME+ downstream. Repeatable."
        ),
    ),
    "exclude": (
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave these tables out, as well as the config's. Repeatable."),
    ),
    "dialect": (
        str | None,
        typer.Option(metavar="NAME", help="The SQL's dialect. Default: detected for each file."),
    ),
    "vars": (
        list[str] | None,
        typer.Option("--var", metavar="NAME=VALUE", help="Value of a variable in templates. Repeatable."),
    ),
    "keep_literals": (
        bool | None,
        typer.Option("--keep-literals", help="Keep literals and comments in SQL."),
    ),
    "with_users": (bool | None, typer.Option("--with-users", help="Say who ran each statement.")),
    "database": (str | None, typer.Option(metavar="NAME", help="Database for table names that omit it.")),
    "schema": (str | None, typer.Option(metavar="NAME", help="Schema for table names that omit it.")),
    "sample": (bool | None, typer.Option("--sample", help="Read the built-in sample warehouse.")),
    "history": (
        str | None,
        typer.Option(metavar="FILE", help="Keep each complete day in this file, and fetch only new days."),
    ),
    "config": (
        Path | None,
        typer.Option(metavar="FILE", help="Config file. Default: lineage-report.toml, or pyproject.toml."),
    ),
}


def refuse_to_overwrite_history(output: Path | None) -> None:
    """Raise `UsageError` if `output` is a DuckDB file. It may be a history file, which cannot be rebuilt.

    The check reads the file's content, since this run may have no --history option to compare paths with.
    """
    if output and is_duckdb_file(output):
        raise UsageError(f"{output} is a history file or a database. Choose another place for the output.")


def _name_and_value(assignment: str) -> tuple[str, str]:
    name, equals, value = assignment.partition("=")
    if not equals or len(name.split()) != 1:
        # The message does not repeat the argument, which may be a secret.
        raise UsageError("--var needs a name, an equals sign and a value, as in --var env=prod.")
    return name.strip(), value


def takes_options(*names: str) -> Callable[[Command], Command]:
    """Return a decorator that adds the named shared options to a command, or all of them if none is named.

    The command receives their values as an `Options` in its first parameter.
    """
    names = names or tuple(_SHARED)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**values: Any) -> None:
            flags = {name: values.pop(name) for name in names}
            if values.get("tag") is not None and values.get("table") is not None:
                # `impact --tag` names no table, so its first argument is a source too.
                flags["sources"] = [values.pop("table"), *(flags["sources"] or ())]
            if flags.get("vars"):
                flags["vars"] = dict(map(_name_and_value, flags["vars"]))
            options = resolve_options(**flags)
            if (output := values.get("output") or options.output) and options.is_history(output):
                raise UsageError(f"{output} is the history file. Choose another place for the output.")
            command(options, **values)

        keyword = inspect.Parameter.KEYWORD_ONLY
        own = [
            each.replace(kind=keyword) for each in list(inspect.signature(command).parameters.values())[1:]
        ]
        shared = [
            inspect.Parameter(name, keyword, default=None, annotation=Annotated[_SHARED[name]])
            for name in names
        ]
        # Typer reads both the signature and the annotations.
        run.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in own + shared}
        return run

    return decorate
