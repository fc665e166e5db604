"""The catalogs agree with each other and with the code."""

import re
from collections import Counter

import pytest

from tests.viewer.catalogs import LANGUAGES, catalog, code, entries, placeholders

ENGLISH = catalog("en")
KEYS = {key for _, key in ENGLISH}
TRANSLATED = [language for language in LANGUAGES if language != "en"]


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_language_has_the_same_keys(language):
    assert set(catalog(language)) ^ set(ENGLISH) == set()


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_key_is_defined_twice(language):
    counts = Counter(key for _, key, _ in entries(language))
    assert [key for key, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_translation_has_the_same_placeholders(language):
    differing = [
        key
        for key, texts in catalog(language).items()
        if key in ENGLISH and placeholders(texts) != placeholders(ENGLISH[key])
    ]
    assert differing == []


def test_every_key_that_is_used_is_defined():
    source = code()
    called = set(re.findall(r'\bt(?:Parts)?\(\s*"([^"]+)"', source))
    # A key may also reach `t` through a variable, so any string that looks like a key counts.
    prefixes = "|".join({key.split(".")[0] for key in KEYS})
    named = set(re.findall(rf'"((?:{prefixes})\.(?!(?:csv|svg|png|js)")[\w.]+)"', source))
    assert called
    assert (called | named) - KEYS == set()


def test_every_key_that_is_defined_is_used():
    source = code()
    families = tuple(re.findall(r"\bt(?:Parts)?\(\s*`(\w+\.[\w.]*)\$\{", source))
    assert {key for key in KEYS if f'"{key}"' not in source and not key.startswith(families)} == set()
