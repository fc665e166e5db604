"""How a dialect spells and matches names."""

from sqlglot import Dialect, ErrorLevel, exp
from sqlglot.dialects.dialect import NormalizationStrategy

# sqlglot may rewrite a tree as it prints it, and trees are used again. These nodes print safely uncopied.
_PLAIN = frozenset(
    {exp.Column, exp.Identifier, exp.Literal, exp.Null, exp.Star, exp.Paren, exp.Case, exp.If, exp.Coalesce}
    | {exp.Add, exp.Sub, exp.Mul, exp.Div, exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.And, exp.Or}
    | {exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Count}
)


class Names:
    """Gives each name one spelling, so that names match when their spellings are equal.

    That spelling is lower case, except where quotes make a name differ from the same name without them.
    """

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._families = frozenset(kind.__name__.lower() for kind in type(dialect).__mro__)
        strategy = dialect.normalization_strategy
        self._folds_up = strategy is NormalizationStrategy.UPPERCASE
        self._quotes_matter = self._folds_up or strategy is NormalizationStrategy.LOWERCASE

    def is_like(self, *dialects: str) -> bool:
        """Whether the dialect is one of these, or derives from one."""
        return not self._families.isdisjoint(dialects)

    def spell(self, text: str, quoted: bool = False) -> str:
        if quoted and self._quotes_matter and not (self._folds_up and text == text.upper()):
            return text
        return text.lower()

    def of(self, node: exp.Expr) -> str:
        """The name of an identifier, column or column definition. Variables keep `@`, and `#t` its `#`."""
        if type(node) is exp.Identifier:
            args = node.args
            name: str = args["this"].lower()
            if args.get("quoted"):
                name = self.spell(args["this"], True)
            if len(args) > 2 and not name.startswith("#"):
                return ("##" if args.get("global_") else "#" if args.get("temporary") else "") + name
            return name
        inner = node.args.get("this")
        if isinstance(inner, exp.Expr):
            return ("@" if type(node) is exp.Parameter else "") + self.of(inner)
        return node.name.lower()

    def path(self, node: exp.Expr) -> list[str]:
        """The parts of a table's, column's or other dotted name. The schema that `db..t` omits is empty."""
        if type(node) is exp.Identifier:
            return [self.of(node)]
        if type(node) is exp.Dot:
            return self.path(node.this) + self.path(node.expression)
        if not isinstance(node, (exp.Table, exp.Column)):
            return [self.of(node)]
        parts: list[str] = []
        for key in ("catalog", "db", "table", "this"):
            part = node.args.get(key)
            if part is None:
                continue
            if type(part) is exp.Identifier:
                parts.append(self.of(part))
            elif isinstance(part, exp.Expr):
                parts += self.path(part)
            elif parts:
                parts.append(self.spell(part))
        return parts

    def text(self, node: exp.Expr | None) -> str:
        """An expression as SQL. Empty for None, which stands for a plain copy."""
        if node is None:
            return ""
        is_plain = all(type(each) in _PLAIN for each in node.dfs())
        return self.dialect.generate(
            node, copy=not is_plain, comments=False, unsupported_level=ErrorLevel.IGNORE
        )
