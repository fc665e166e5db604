"""Fills in the variables of Hive and of schedulers: `${env}`, `${hivevar:db}` and `$[yyyyMMdd-1]`.

A variable that is not set stays as `${name}`, which the SQL engine reads as a value or as part of a name.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from lineage_report.sql.quote_patterns import COMMENT, TEMPLATE_VARIABLE, quoted
from lineage_report.templating.limits import MAX_SIZE
from lineage_report.templating.result import Output, Rendered, TemplateFailure

STRING = quoted("'", backslash=True)
_REFERENCE = re.compile(
    r"(?<!\$)\$\{([^{}\n'\"$]{1,200})\}|\$\[([^\[\]\n$]{0,40}(?i:yy|mm|dd|hh)[^\[\]\n$]{0,60})\]"
)
_SETTING = r"(?i:SET\s+(?:(?P<space>hivevar|hiveconf|var):)?(?P<name>[\w.]+)\s*=(?P<value>[^;]*))"
_PIECE = re.compile(
    rf"(?P<gap>(?:\A|;)(?:\s|{COMMENT})*+){_SETTING}|(?P<string>{STRING})|{COMMENT}"
    rf"|(?P<quoted>\"[^\"\n]*\")|\$\w*\$(?=\{{)|(?P<variable>{_REFERENCE.pattern})",
    re.DOTALL,
)
_NAMESPACE = re.compile(r"^(hivevar|hiveconf|var):")
_AFTER_COMPARISON = re.compile(r"(?i)(?:[=<>]|\b(?:like|between)\s|\bin\s*\()\s*\"?$")
# After these words, a string holds a name, a path or SQL, rather than a value.
_BEFORE_NAMING_STRING = re.compile(
    r"(?i)(?:\b(?:location|inpath|directory|from|into|to|immediate|execute|exec|identifier|table|read_\w+)"
    r"|'(?:topic|path|[\w.-]*(?:table|database)[\w.-]*)'\s*=)[\s(]*$"
)
_STARTS_STATEMENT = r"(?:INSERT|CREATE|SELECT|WITH|MERGE|UPDATE|DELETE|DROP|ALTER|TRUNCATE)\b"
_WHOLE_CLAUSE = re.compile(
    rf"{STRING}|{COMMENT}|(?:\A|;)(?:\s|{COMMENT})*+(?P<statement>{TEMPLATE_VARIABLE})(?=\s+{_STARTS_STATEMENT})"
    rf"|\b(?:WHERE|HAVING|ON)\s+(?P<condition>{TEMPLATE_VARIABLE})(?=\s*(?:[;)]|\Z|(?:GROUP|ORDER|LIMIT|UNION|WHERE)\b))"
    rf"|\bSELECT\s+(?P<columns>{TEMPLATE_VARIABLE})(?=\s+FROM\b)",
    re.IGNORECASE | re.DOTALL,
)


def is_literal(value: str, before: str) -> bool:
    """Whether a variable's value, printed after the text `before`, is a literal that may be private.

    Lineage does not depend on such a value, so it is never filled in.
    """
    if before.endswith("'"):
        return not _BEFORE_NAMING_STRING.search(before[:-1])
    if re.fullmatch(STRING, value):
        return not _BEFORE_NAMING_STRING.search(before)
    return bool(_AFTER_COMPARISON.search(before)) and not re.search(r"[\s(]", value)


class _Variables:
    def __init__(self, given: Mapping[str, object]) -> None:
        self._given = given
        self._set: dict[tuple[bool, str], str] = {}
        self._size = 0

    def set(self, namespace: str | None, name: str, value: str) -> None:
        is_configuration = (namespace or "hiveconf").lower() == "hiveconf"
        self._set[is_configuration, name] = self.filled(value.strip())

    def value(self, reference: str) -> str | None:
        name, is_configuration = _NAMESPACE.sub("", reference), reference.startswith("hiveconf:")
        for key in ((is_configuration, name), (not is_configuration, name)):
            if key in self._set:
                return self._set[key]
        value = self._given.get(reference, self._given.get(name))
        return None if value is None else str(value)

    def filled(self, text: str, before: str | None = None) -> str:
        """Fill in each variable. Given the text `before`, leave out values that are literals."""

        def one(found: re.Match[str]) -> str:
            reference = (found[1] or found[2]).strip()
            value = self.value(reference) if found[1] else None
            if value is None or (before is not None and is_literal(value, before + text[: found.start()])):
                return "${" + re.sub(r"[^\w:.-]+", "_", reference.replace("+", "_plus_")).strip("_") + "}"
            self._size += len(value)
            if self._size > MAX_SIZE:
                raise OverflowError
            return value

        return _REFERENCE.sub(one, text)


def fill_variables(source: Rendered, given: Mapping[str, object]) -> Rendered:
    """Fill in what `given` or an earlier SET gives, and note each variable that stands for a clause."""
    text = source.text
    if "${" not in text and "$[" not in text:
        return source
    variables, out, at, line = _Variables(given), Output(), 0, 1
    for found in _PIECE.finditer(text):
        start, old = found.start(), found[0]
        before = text[max(0, start - 80) : start]
        try:
            if found["name"]:
                variables.set(found["space"], found["name"], found["value"])
                continue
            is_part_of_name = found["variable"] and text.startswith(".", found.end())
            if is_part_of_name or (found["string"] and _BEFORE_NAMING_STRING.search(before) and "${" in old):
                new = variables.filled(old)
            elif found["variable"] or (found["quoted"] and "${" in old):
                new = variables.filled(old, before)
            else:
                continue
        except OverflowError:
            reason = "Its variables build a text that is too large"
            raise TemplateFailure(source.file_line(text.count("\n", 0, start) + 1), reason) from None
        out.add(text[at:start], line, is_verbatim=True)
        line += text.count("\n", at, start)
        out.add(new, line, is_verbatim=bool(found["string"]))
        line += old.count("\n")
        at = found.end()
    out.add(text[at:], line, is_verbatim=True)
    return with_clause_gaps(out.rendered().through(source))


def with_clause_gaps(source: Rendered) -> Rendered:
    """Add the gaps that the SQL engine would miss, as it can read these variables as values."""
    gaps, at, line = list(source.gaps), 0, 1

    def note(found: re.Match[str]) -> str:
        nonlocal at, line
        if not (kind := found.lastgroup):
            return found[0]
        line += source.text.count("\n", at, found.start(kind))
        at = found.start(kind)
        part = "list of columns" if kind == "columns" else kind
        gaps.append((source.file_line(line), f"{found[kind]} stands for a whole {part}, and is not set"))
        # Without the variable, the statement after it can still be read.
        return found[0].removesuffix(found[kind]) if kind == "statement" else found[0]

    return replace(source, text=_WHOLE_CLAUSE.sub(note, source.text), gaps=tuple(gaps))
