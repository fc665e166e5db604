"""Separates tags that classify data, such as `pii`, from those that organize tables, such as `nightly`."""

import re

_WORDS = {
    *("pii", "phi", "pci", "spi", "gdpr", "hipaa", "ccpa", "personal", "private", "privacy", "sensitive"),
    *("sensitivity", "confidential", "confidentiality", "restricted", "secret", "classification"),
}
_NEGATIONS = frozenset(("no", "non", "not"))


def is_sensitive(tag: str) -> bool:
    """True for a tag such as `contains_pii`, `hasPII` or `tier=confidential`, but not for `non_pii`."""
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", tag).lower()))
    return bool(words & _WORDS) and not words & _NEGATIONS
