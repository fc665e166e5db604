"""The names that an expression can see."""


class Scope:
    pass
