"""Lets a long set of keywords be written as one string."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
