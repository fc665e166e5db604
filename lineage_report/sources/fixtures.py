"""Finds a repository's test and sample files, whose tables and figures are not those of the warehouse."""

from pathlib import Path

from lineage_report.sources.kinds import has_suffix, is_data

TEST_FOLDERS = frozenset(
    {"test", "tests", "__tests__", "fixtures", "__fixtures__", "testdata", "test_data", "test-data"}
    | {"mocks", "__mocks__"}
)
# The tables and logs in these are not real either, but their SQL is: it may load a seed, for example.
_DATA_FOLDERS = TEST_FOLDERS | {"seeds", "samples", "sample_data", "sample-data"}
# The Python reader has its own rules for tests, and Dataform builds every file of a project.
_LEFT_TO_THEIR_READERS = (".py", ".ipynb", ".sqlx")


def fixtures_among(files: list[Path], top: Path) -> set[Path]:
    """Return the test and sample files among those below `top`. There are none if it has no other code."""
    depth = len(top.parts)

    def is_in(path: Path, folders: frozenset[str]) -> bool:
        return not folders.isdisjoint(map(str.lower, path.parts[depth:-1]))

    code = {path for path in files if not is_data(path)}
    if not code:
        return set()
    data = {path for path in files if path not in code and is_in(path, _DATA_FOLDERS)}
    tests = {path for path in code if is_in(path, TEST_FOLDERS)}
    if tests == code:
        return data
    return data | {path for path in tests if not has_suffix(path, _LEFT_TO_THEIR_READERS)}
