from pathlib import Path


def claims(path: Path) -> bool:
    return False
