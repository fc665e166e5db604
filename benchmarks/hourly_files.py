"""Split a generated job history into hourly CSV files: `python -m benchmarks.hourly_files CSV DIR`."""

import sys
from itertools import groupby
from pathlib import Path

_TIME_COLUMN = 4


def split_by_hour(history: Path, folder: Path) -> None:
    folder.mkdir()
    with history.open(encoding="utf-8") as lines:
        header = next(lines)
        for hour, rows in groupby(lines, key=lambda line: line.split(",")[_TIME_COLUMN][:13]):
            (folder / f"jobs {hour}.csv").write_text(header + "".join(rows), encoding="utf-8")


if __name__ == "__main__":
    split_by_hour(*map(Path, sys.argv[1:]))
