"""SQL that keeps text from running as a formula in a spreadsheet, and that takes the guard off again."""

# Text that already looks guarded is guarded too, so that the two functions are exact inverses.
_FORMULA = r"''*[=+\-@\t\r]"


def guarded(text: str) -> str:
    return f"if(regexp_matches({text}, '^{_FORMULA}'), '''' || {text}, {text})"


def unguarded(text: str) -> str:
    return f"if(regexp_matches({text}, '^''{_FORMULA}'), substring({text}, 2), {text})"
