"""Fills a temporary folder with a commit's files, as if they were checked out over the working tree."""

import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from lineage_report.errors import LineageError
from lineage_report.revisions.git import LINK, SUBMODULE, GitFailure, Objects, Repository, TreeEntry
from lineage_report.sources.folders import is_installed
from lineage_report.sources.kinds import FILE_KINDS, has_suffix, is_data

# Any smaller file is written, since a template or a script may include it whatever its name.
LARGE_FILE_BYTES = 1_000_000
_CODE_SUFFIXES = tuple(suffix for kind in FILE_KINDS for suffix in kind.suffixes)
_LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"
_LFS_POINTER_SIZES = range(len(_LFS_POINTER.format("0" * 64, 1)), len(_LFS_POINTER.format("0" * 64, 10**15)))


@dataclass(frozen=True)
class Checkout:
    """`folder` stands for the root of the file system, so relative paths work as in the working tree."""

    folder: Path
    repository: Repository
    commit: str
    # The real paths of the folders that hold the sources.
    source_folders: Sequence[Path]

    def path_of(self, path: Path) -> Path:
        """Return where an absolute path of the working tree is in the checkout."""
        return self.folder / path.relative_to(path.anchor)

    def fill(self) -> None:
        links = self._add_commit(self.repository, self.commit)
        # Links come last, so that nothing is written through one.
        top = self.path_of(self.repository.root)
        made = {}
        for path, target in links.items():
            link = self.path_of(path)
            if link.parent.resolve() == link.parent and not os.path.lexists(link):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(self.path_of(Path(target)) if Path(target).is_absolute() else target)
                made[path] = target
        leading_out = [path for path in made if not _real(self.path_of(path)).is_relative_to(top)]
        for path in leading_out:
            self.path_of(path).unlink()
            # What the working tree reads through the same link must not look new.
            if path.is_symlink() and path.readlink() == Path(made[path]):
                self.path_of(path).symlink_to(_real(path))

    def _add_commit(self, repository: Repository, commit: str) -> dict[Path, str]:
        """Write the files of a repository and its submodules. Return each link to make, and its target."""
        root, top = repository.root, self.path_of(repository.root)
        # The readers look for this to find the root of the repository.
        (top / ".git").mkdir(parents=True)
        left_out = repository.paths_not_checked_out()
        with closing(Objects(repository)) as objects:
            try:
                entries = [entry for entry in objects.tree(commit) if entry.path not in left_out]
            except GitFailure:
                raise _lacking_files(repository, commit) from None
            if any(entry.size is None and entry.mode != SUBMODULE for entry in entries):
                raise _lacking_files(repository, commit)
            files, unchanged = list[TreeEntry](), list[TreeEntry]()
            for entry in entries:
                if entry.mode in (LINK, SUBMODULE):
                    continue
                is_large = (entry.size or 0) > LARGE_FILE_BYTES
                if is_large and not _may_be_source(Path(entry.path)):
                    continue
                may_link = (is_large and is_data(Path(entry.path))) or entry.size in _LFS_POINTER_SIZES
                is_same = may_link and _is_unchanged(root / entry.path, entry, objects.hash_name)
                (unchanged if is_same else files).append(entry)
            objects.write(files, top)
            links = {root / one.path: objects.link_target(one) for one in entries if one.mode == LINK}
        for entry in unchanged:
            self._take_working_file(root / entry.path)
        for entry in entries:
            if entry.mode == SUBMODULE and (root / entry.path / ".git").exists():
                links |= self._add_submodule(Repository(root / entry.path), entry.object_id)
        return self._add_ignored(repository, entries) | links

    def _add_submodule(self, submodule: Repository, commit: str) -> dict[Path, str]:
        if not submodule.commit(commit):
            command = shlex.join(["git", "-C", os.path.relpath(submodule.root), "fetch", "origin", commit])
            raise LineageError(f"A submodule lacks the commit that the base uses. Run `{command}`.")
        return self._add_commit(submodule, commit)

    def _add_ignored(self, repository: Repository, entries: list[TreeEntry]) -> dict[Path, str]:
        """Add what git ignores, such as dbt_packages/. It would still be there after a real checkout."""
        root, links = repository.root, dict[Path, str]()
        pending = [root / path for path in repository.ignored_paths()]
        added = []
        while pending:
            path = pending.pop()
            copy = self.path_of(path)
            # What cannot be read here is not read in the working tree either.
            with suppress(PermissionError, FileNotFoundError, FileExistsError, NotADirectoryError):
                if is_installed(path):
                    continue
                if not os.path.lexists(copy):
                    added.append(path)
                if path.is_symlink():
                    links[path] = str(path.readlink())
                elif path.is_dir():
                    if any(
                        path.is_relative_to(one) or one.is_relative_to(path) for one in self.source_folders
                    ):
                        pending += path.iterdir()
                        copy.mkdir(parents=True, exist_ok=True)
                elif path.is_file() and not copy.exists():
                    self._take_working_file(path)
        rule_files = [root / entry.path for entry in entries if entry.path.endswith(".gitignore")]
        if added:
            self._keep_ignored(repository, added, rule_files)
        return links

    def _keep_ignored(self, repository: Repository, added: list[Path], rule_files: list[Path]) -> None:
        """Keep the added paths ignored, though the commit's .gitignore files may be older than the rules."""
        root, new = repository.root, set(added)
        ignored = {root / path for path in repository.ignored_paths(by_gitignore_only=True)}
        same_rules = {path for path in rule_files if _text(path) == _text(self.path_of(path))}
        lines = []
        for path in added:
            if path.parent in new or ignored.isdisjoint((path, *path.parents)):
                continue
            above = (folder / ".gitignore" for folder in path.parents if folder.is_relative_to(root))
            if any(file not in same_rules and file.exists() for file in above):
                lines.append("\n/" + re.sub(r"([][*?\\ ])", r"\\\1", path.relative_to(root).as_posix()))
        with self.path_of(root / ".gitignore").open("ab") as file:
            file.write(os.fsencode("".join(lines)))

    def _take_working_file(self, path: Path) -> None:
        copy = self.path_of(path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        # The readers follow links to see where code and dbt's artifacts really are, so those are copied.
        is_artifact = path.suffix == ".json" and path.with_name("manifest.json").exists()
        is_code = _may_be_source(path) and not is_data(path)
        if is_code or is_artifact or path.stat().st_size <= LARGE_FILE_BYTES:
            shutil.copyfile(path, copy)
        else:
            copy.symlink_to(path)


def _may_be_source(path: Path) -> bool:
    return is_data(path) or has_suffix(path, _CODE_SUFFIXES)


def _real(path: Path) -> Path:
    # Path.resolve raises for a link that loops.
    return Path(os.path.realpath(path))


def _text(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _is_unchanged(path: Path, entry: TreeEntry, hash_name: str) -> bool:
    """Return whether a working file has the entry's content, or the content that it points to in Git LFS."""
    if path.is_symlink() or not path.is_file():
        return False
    size, digest = path.stat().st_size, hashlib.new(hash_name, f"blob {entry.size}\0".encode())
    with path.open("rb") as file:
        if size == entry.size:
            hashlib.file_digest(file, lambda: digest)
        elif entry.size in _LFS_POINTER_SIZES:
            digest.update(_LFS_POINTER.format(hashlib.file_digest(file, "sha256").hexdigest(), size).encode())
    return digest.hexdigest() == entry.object_id


def _lacking_files(repository: Repository, commit: str) -> LineageError:
    command = shlex.join(["git", "-C", os.path.relpath(repository.root), "diff", "--shortstat", commit])
    return LineageError(f"This partial clone lacks some files of the base. Run `{command}` to download them.")
