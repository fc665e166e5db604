"""Reads the same sources twice, for `diff --base`: as they are in a git revision, and in the working tree."""

import glob
import logging
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import chdir, contextmanager, suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from lineage_report.analysis.snapshot import Snapshot
from lineage_report.config import resolve_options
from lineage_report.errors import LineageError, NothingToRead, UsageError
from lineage_report.lineage import Lineage
from lineage_report.options import Options, home_expanded
from lineage_report.path_labels import labelling_copy
from lineage_report.reuse import reusing_results
from lineage_report.revisions.checkout import Checkout
from lineage_report.revisions.git import Repository
from lineage_report.sql.garbage_collection import with_infrequent_gc

log = logging.getLogger(__name__)


@with_infrequent_gc()
def read_both(revision: str, options: Options) -> tuple[Snapshot, Snapshot]:
    """Return the snapshots of `options.sources` at the base and in the working tree, in that order.

    The base is the merge base of `revision` and HEAD. No sources means the current folder. `select` and
    `exclude` are left for the comparison to apply.
    """
    options = options.for_one_side(options.sources or (".",))
    with checked_out(revision, options.sources) as filling, reusing_results():
        # The working tree goes first, so that its dialects are those that `build` detects.
        new, not_in_new = _read(options)
        checkout = filling.result()
        log.info("Reading the base, commit %s", checkout.commit[:10])
        at_base = _options_in(checkout, options)
        with _inside(checkout):
            old, not_in_old = _read(at_base)
    for position in sorted(not_in_new.keys() & not_in_old.keys()):
        raise not_in_new[position]
    if old is None or new is None:
        present = old or new
        assert present
        empty = present.emptied()
        return old or empty, new or empty
    return old, new


@contextmanager
def checked_out(revision: str, sources: Sequence[str]) -> Iterator[Future[Checkout]]:
    """Check out the base in a temporary folder. Git writes the files while the caller does other work."""
    paths = [_fixed_part(source) for source in sources if "://" not in source]
    repository = _repository_of(paths)
    commit = repository.merge_base(revision)
    inside = [path for path in paths if path.is_relative_to(repository.root)]
    ignored = [repository.root / path for path in repository.ignored_paths()]
    if all(any(map(path.is_relative_to, ignored)) for path in inside) and not repository.has(commit, inside):
        raise UsageError(
            "Git ignores these sources, so the base has no version of them. "
            f"Name the code that they are made from, as in `lineage-report diff --base {revision} .`"
        )
    folders = [path.parent if path.is_file() else path for path in inside]
    with TemporaryDirectory(prefix="lineage-report-") as folder, ThreadPoolExecutor(1) as thread:
        checkout = Checkout(Path(folder).resolve(), repository, commit, folders)

        def filled() -> Checkout:
            try:
                checkout.fill()
            except OSError as error:
                raise LineageError(
                    f"Cannot copy the base to a temporary folder ({error.strerror}). Set TMPDIR to another."
                ) from error
            return checkout

        yield thread.submit(filled)


def _fixed_part(source: str) -> Path:
    """Return the real path of a source, or of the part of a glob before its first wildcard."""
    path = home_expanded(source)
    if not path.exists():
        path = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
    return Path(os.path.realpath(path))


def _repository_of(paths: list[Path]) -> Repository:
    folders = dict.fromkeys(next(one for one in (path, *path.parents) if one.is_dir()) for path in paths)
    found = sorted(filter(None, map(Repository.around, folders)), key=lambda one: len(one.root.parts))
    if not found:
        raise LineageError(
            "--base needs a source that is in a git repository. "
            "Run it in a `git clone`, or compare two folders with `lineage-report diff OLD NEW`."
        )
    if not all(one.root.is_relative_to(found[0].root) for one in found):
        raise UsageError("The sources are in several git repositories. Run `diff --base` once for each.")
    return found[0]


def _options_in(checkout: Checkout, options: Options) -> Options:
    """Return the options with their paths leading into the checkout. What is outside the repository stays."""

    def moved(given: str | Path) -> Path:
        path, root = home_expanded(str(given)), checkout.repository.root
        if not path.is_absolute() and Path(os.path.abspath(path)).is_relative_to(root):  # noqa: PTH100
            # It is read from the checkout's counterpart of the working directory.
            return path
        # Links are followed only as far as the repository. Those inside it may differ in the base.
        for above in (*reversed(path.absolute().parents), path.absolute()):
            rest = path.absolute().relative_to(above)
            if (real := Path(os.path.realpath(above))).is_relative_to(root) and ".." not in rest.parts:
                return checkout.path_of(real / rest)
        return path.absolute()

    rules = [replace(rule, folder=moved(rule.folder)) for rule in options.files]
    # A config above the repository has globs that start there.
    rules += [replace(rule, folder=checkout.path_of(rule.folder.resolve())) for rule in options.files]
    if options.config and (config := checkout.path_of(options.config.resolve())).is_file():
        # A change that moves files also moves their [[files]] entries, so the base's own entries come first.
        with suppress(LineageError):
            rules[:0] = resolve_options(config, sources=["."], vars=options.vars).files
    return replace(
        options,
        sources=tuple(source if "://" in source else str(moved(source)) for source in options.sources),
        files=tuple(rules),
        output=options.output and str(moved(options.output)),
    )


@contextmanager
def _inside(checkout: Checkout) -> Iterator[None]:
    """Work in the checkout's counterpart of the working directory, and name files as in the working tree."""
    folder = checkout.path_of(Path.cwd())
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with chdir(folder), labelling_copy(checkout.folder):
            yield
    except LineageError as error:
        message = str(error).replace(str(checkout.folder), "")
        raise LineageError(f"In the base, commit {checkout.commit[:10]}: {message}") from error


def _read(options: Options) -> tuple[Snapshot | None, dict[int, NothingToRead]]:
    """Read the sources that exist on one side. Also return the error of each other one, by its position."""
    absent: dict[int, NothingToRead] = {}
    while present := {at: source for at, source in enumerate(options.sources) if at not in absent}:
        try:
            return Lineage(replace(options, sources=tuple(present.values()))).snapshot(), absent
        except NothingToRead as error:
            absent |= {at: error for at, source in present.items() if error.source in (source, None)}
    return None, absent
