"""Values that are known only when a template really runs, and the conditions that depend on them."""

import re
from dataclasses import dataclass, field
from typing import ClassVar

# A name that starts like this stands for code that could not be followed. It is a gap, and never a table.
NOT_A_TABLE = "${gap:"


@dataclass(frozen=True, repr=False)
class Unknown:
    """A value that is not known. It prints as `${name}`, which the SQL engine reads as a value."""

    name: str
    # What was done to the value, such as calls and filters. It tells two values of one name apart.
    steps: str = ""
    # True if nothing defines the name. Calling it is then a gap, as it may be a macro that writes SQL.
    is_undefined: bool = False
    # True for the result of such a call.
    is_gap: bool = False
    # For a value that differs from item to item, following both sides of a condition is not enough.
    gap_if_tested: ClassVar[str] = ""

    def __repr__(self) -> str:
        return "${" + (re.sub(r"[^\w.]+", "_", self.name) or "value") + "}"

    def part(self, name: object) -> "Unknown":
        """Return an attribute or an item of the value."""
        suffix = name.name if isinstance(name, Unknown) else name
        return type(self)(f"{self.name}.{suffix}", self.steps, self.is_undefined)

    def after(self, step: str) -> "Unknown":
        return type(self)(self.name, f"{self.steps}|{step}"[-500:], is_gap=self.is_gap)


@dataclass
class Choices:
    """The sides that one rendering takes at unknown conditions. It never contradicts an earlier choice."""

    # The first choices to make. All later ones are True.
    planned: tuple[bool, ...] = ()
    # The identity of each condition's node in the template, and the side taken.
    made: list[tuple[int, bool]] = field(default_factory=list)
    # The reasons of the gaps that the conditions cause.
    gaps: dict[str, None] = field(default_factory=dict)
    _answers: dict[tuple[Unknown, str], bool] = field(default_factory=dict)
    _equals: dict[Unknown, object] = field(default_factory=dict)

    def decide(self, site: int, value: Unknown, question: str = "") -> bool:
        if value.gap_if_tested:
            self.gaps[value.gap_if_tested] = None
        if not question and value in self._equals:
            return bool(self._equals[value])
        if (value, question) not in self._answers:
            answer = self.planned[len(self.made)] if len(self.made) < len(self.planned) else True
            self.made.append((site, answer))
            self._answers[value, question] = answer
        return self._answers[value, question]

    def is_equal(self, site: int, value: Unknown, other: object) -> bool:
        if value in self._equals:
            return self._equals[value] == other
        answer = self.decide(site, value, f"== {other!r}")
        if answer and not isinstance(other, Unknown):
            self._equals[value] = other
        return answer


class PartlyKnown(dict[str, object]):
    """A mapping that may have more keys when the template really runs, as Airflow's `params` may."""

    def __init__(self, name: str, known: dict[str, object]) -> None:
        super().__init__(known)
        self._name = name

    def __missing__(self, key: object) -> Unknown:
        return Unknown(self._name, is_undefined=True).part(key)

    def __bool__(self) -> bool:
        return True

    def get(self, key: str, default: object = None, /, **named: object) -> object:
        default = named.get("default", named.get("default_var", default))
        # An empty default says only that the value is optional, so both sides of a condition on it count.
        return self[key] if key in self or not default else default
