"""Asks git about a repository, without changing it and without running anything that it configures."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lineage_report.errors import LineageError, UsageError

LINK, SUBMODULE = "120000", "160000"
# Git sets these for a hook. They would send our commands to another repository or index.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_READ_ONLY = {
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone would otherwise download what it lacks. Older versions know only the second setting.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}
_NO_CONFIG = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_COUNT": "0"}


class TreeEntry(NamedTuple):
    mode: str
    object_id: str
    # None for a submodule, and for a file whose content a partial clone lacks.
    size: int | None
    # From the root of the repository.
    path: str


class GitFailure(LineageError):
    """A git command failed."""


def _git(folder: Path, *arguments: str, stdin: str = "", variables: Mapping[str, str] | None = None) -> str:
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
    try:
        done = subprocess.run(
            [
                "git",
                "-C",
                str(folder),
                "-c",
                "core.fsmonitor=",
                "-c",
                f"core.hooksPath={os.devnull}",
                *arguments,
            ],
            input=os.fsencode(stdin),
            capture_output=True,
            env={**inherited, **_READ_ONLY, **(variables or {})},
            check=False,
        )
    except (FileNotFoundError, NotADirectoryError):
        raise LineageError(
            "--base needs git, which is not on PATH. Install it, as with `apt-get install git`."
        ) from None
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise GitFailure(f"git cannot read the repository: {said}")
    return os.fsdecode(done.stdout)


def _records(output: str) -> list[str]:
    return output.split("\0")[:-1]


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        try:
            return cls(Path(_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n")).resolve())
        except GitFailure as failure:
            if "not a git repository" in str(failure):
                return None
            raise

    def _answer(self, *arguments: str) -> str | None:
        try:
            return _git(self.root, *arguments).removesuffix("\n")
        except GitFailure:
            return None

    def commit(self, revision: str) -> str | None:
        """Return the id of the commit that a revision names, or None if there is no such commit."""
        # Two steps, because a suffix would become part of the text in a revision such as `:/fix typo`.
        found = self._answer("rev-parse", "--verify", "--quiet", "--end-of-options", revision) or ""
        return (
            self._answer("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")
            if found.isalnum()
            else None
        )

    def merge_base(self, revision: str) -> str:
        """Return the last commit that the revision and the working tree have in common."""
        if not revision or revision.startswith("-") or not revision.isprintable() or ".." in revision:
            raise UsageError(
                f"--base takes one branch, tag or commit, not {revision!r}. Try `--base origin/main`."
            )
        is_shallow = self._answer("rev-parse", "--is-shallow-repository") == "true"
        if not (commit := self.commit(revision)):
            raise LineageError(self._unknown_revision(revision, is_shallow))
        if not (head := self.commit("HEAD")):
            raise LineageError("The current branch has no commit yet. Make one with `git commit`.")
        # During a merge, the working tree already has the other branch's changes.
        heads = filter(None, (head, self.commit("MERGE_HEAD")))
        if base := self._answer("merge-base", commit, *heads):
            return base
        if is_shallow:
            raise LineageError(
                f"This clone is shallow, and lacks the commit where HEAD left {revision}. "
                f"Run `{self._fetch_command(revision, is_shallow)}`."
            )
        raise LineageError(
            f"HEAD and {revision} have no commit in common. Choose a base from `git branch --all`."
        )

    def _remotes(self) -> list[str]:
        """Return the names of the remotes, with origin first."""
        return sorted((self._answer("remote") or "").split(), key=lambda name: name != "origin")

    def _unknown_revision(self, revision: str, is_shallow: bool) -> str:
        cause = f"This {'shallow clone' if is_shallow else 'repository'} has no revision {revision}."
        remotes = self._remotes()
        for remote in remotes:
            if self.commit(f"{remote}/{revision}"):
                return f"{cause} Use `--base {shlex.quote(f'{remote}/{revision}')}`."
        if command := self._fetch_command(revision, is_shallow):
            return f"{cause} Check the name, or run `{command}`."
        return f"{cause} Choose one from `git branch --all` or `git log --oneline`."

    def _fetch_command(self, revision: str, is_shallow: bool) -> str | None:
        remotes, name = self._remotes(), re.split(r"[~^]|@\{", revision)[0]
        fetch = ["git", "fetch", *["--unshallow"] * is_shallow]
        remote, _, branch = name.removeprefix("refs/remotes/").partition("/")
        if remote in remotes and branch:
            # A clone of one branch makes no origin/main unless the command names it.
            return shlex.join([*fetch, remote, f"+{branch}:refs/remotes/{remote}/{branch}"])
        if self.commit(name):
            return shlex.join(fetch) if is_shallow else None
        if not remotes:
            return None
        is_commit_id = re.fullmatch("[0-9a-f]{7,64}", name)
        wanted = f"+refs/heads/*:refs/remotes/{remotes[0]}/*" if is_commit_id else f"{name}:{name}"
        return shlex.join([*fetch, remotes[0], wanted])

    def has(self, commit: str, paths: Iterable[Path]) -> bool:
        """Return whether any of these files or folders is in the commit."""
        names = (path.relative_to(self.root).as_posix() for path in paths)
        return bool(self._answer("--literal-pathspecs", "ls-tree", commit, "--", *names))

    def ignored_paths(self, *, by_gitignore_only: bool = False) -> list[str]:
        """Return the untracked files and folders that git ignores. A folder stands for all that is in it."""
        rules = "--exclude-per-directory=.gitignore" if by_gitignore_only else "--exclude-standard"
        return _records(_git(self.root, "ls-files", "-z", "--others", "--ignored", "--directory", rules))

    def paths_not_checked_out(self) -> set[str]:
        """Return the files that a sparse checkout leaves out of the working tree."""
        listed = _records(_git(self.root, "ls-files", "-z", "-t"))
        return {one[2:] for one in listed if one[0] == "S" and not os.path.lexists(self.root / one[2:])}


class Objects:
    """Reads a repository's objects from a temporary repository, which has no config and an index of its own.

    So no filter is defined, and git's own checkout can write the files. Unlike `git archive`, it drops none.
    """

    def __init__(self, repository: Repository) -> None:
        self._folder = TemporaryDirectory(prefix="lineage-report-")
        self._path = Path(self._folder.name)
        objects = _git(repository.root, "rev-parse", "--git-path", "objects").removesuffix("\n")
        self.hash_name = _git(repository.root, "rev-parse", "--show-object-format").strip()
        init = ("init", "--quiet", "--template=", f"--object-format={self.hash_name}")
        _git(self._path, *init, variables=_NO_CONFIG)
        self._variables = _NO_CONFIG | {"GIT_OBJECT_DIRECTORY": str(repository.root / objects)}

    def close(self) -> None:
        self._folder.cleanup()

    def _run(self, *arguments: str, stdin: str = "") -> str:
        return _git(self._path, *arguments, stdin=stdin, variables=self._variables)

    def tree(self, commit: str) -> list[TreeEntry]:
        entries = []
        for record in _records(self._run("ls-tree", "-r", "-l", "-z", commit)):
            about, _, path = record.partition("\t")
            mode, _, object_id, size = about.split()
            # Git refuses to check out such paths too.
            if {"..", ".git", ""}.isdisjoint(path.lower().split("/")):
                entries.append(TreeEntry(mode, object_id, int(size) if size.isdigit() else None, path))
        return entries

    def link_target(self, entry: TreeEntry) -> str:
        return self._run("cat-file", "blob", entry.object_id)

    def write(self, entries: Iterable[TreeEntry], folder: Path) -> None:
        listed = "".join(f"{entry.mode} {entry.object_id}\t{entry.path}\0" for entry in entries)
        self._run("update-index", "-z", "--index-info", stdin=listed)
        self._run("checkout-index", "--all", f"--prefix={folder.as_posix()}/")
