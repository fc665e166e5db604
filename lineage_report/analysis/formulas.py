"""How one side of a comparison computes each column: the digests to compare, and the expressions to show."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from lineage_report.analysis.definitions import ColumnKey, is_code_file, name_key
from lineage_report.page_format import BuiltReport
from lineage_report.store import Store


class Digest(NamedTuple):
    # A report has only the short `checksum`.
    digest: str | None
    checksum: str | None
    # Only for a table's rows and for a column without edges.
    expression: str | None
    source: str | None
    line: int | None
    # SQL from files is hashed with its literals and SQL from jobs without, so the two cannot be compared.
    from_file: bool
    # See `column_digests` in schema.sql. A report does not have it.
    literals: str | None = None


class Expression(NamedTuple):
    """A step on the way to a column, or the column's last expression."""

    text: str | None
    # The name of its CTE, subquery, temporary table or variable.
    name: str | None
    source: str | None
    line: int | None
    # Keys of `Formulas.steps`.
    inputs: list[Hashable]
    # A hash of its literals, if that is known.
    literals: str | None = None


@dataclass
class Formulas:
    digests: dict[ColumnKey, list[Digest]] = field(default_factory=dict)
    last: dict[ColumnKey, list[Expression]] = field(default_factory=dict)
    steps: dict[Hashable, Expression] = field(default_factory=dict)

    def expressions(self, key: ColumnKey) -> list[Expression]:
        """Return all the expressions behind a column, from the last one back."""
        found = list(self.last.get(key, ()))
        seen = set()
        for each in found:
            for step in each.inputs:
                if step not in seen and step in self.steps:
                    seen.add(step)
                    found.append(self.steps[step])
        own = [each for each in self.digests.get(key, ()) if each.expression is not None]
        return [
            *found,
            *(Expression(each.expression, None, each.source, each.line, [], each.literals) for each in own),
        ]


def formulas_in_store(store: Store) -> Formulas:
    formulas = Formulas()
    for table, column, *digest, location, literals in store.db.execute("""
        select table_name, lower(column_name), digest, checksum, if(withheld, null, expression),
               shown.location, coalesce(digests.line, shown.line), statements.location, literals
        from resolved.column_digests as digests
        join output_statements as shown using (statement) join resolved.statements using (statement)
        order by statement
    """).fetchall():
        formulas.digests.setdefault((name_key(table), column), []).append(
            Digest._make((*digest, is_code_file(location), literals))
        )
    for table, column, text, source, line, statement, step, literals in store.db.execute("""
        select distinct table_name, lower(column_name),
               case when not withheld then
                   if(expression = '', upstream || '.' || upstream_column, expression)
               end,
               location, coalesce(edges.line, shown.line), statement, if(withheld, null, step),
               case when expression = '' then '' when step is null then final.literals else steps.literals end
        from resolved.column_edges as edges join output_statements as shown using (statement)
        left join (select statement, step, literals from resolved.column_steps) as steps
            using (statement, step)
        left join (select statement, table_name, column_name, literals from resolved.column_digests) as final
            using (statement, table_name, column_name)
        where column_name <> '' order by statement, 5, 3, 7
    """).fetchall():
        last = Expression(text, None, source, line, [] if step is None else [(statement, step)], literals)
        formulas.last.setdefault((name_key(table), column), []).append(last)
    for statement, step, text, name, source, line, inputs, literals in store.db.execute("""
        select statement, step, expression, nullif(name, ''), location, steps.line, coalesce(inputs, []),
               literals
        from resolved.column_steps as steps join output_statements using (statement)
        left join (
            select statement, step, list(input_step order by input_step) as inputs from resolved.step_inputs
            where input_step is not null group by all
        ) using (statement, step)
        where not withheld
    """).fetchall():
        formulas.steps[statement, step] = Expression(
            text, name, source, line, [(statement, n) for n in inputs], literals
        )
    return formulas


def formulas_in_report(report: BuiltReport) -> Formulas:
    formulas = Formulas()
    digests, part = report.digests(), report.part("steps")
    if not digests:
        return formulas
    files = dict(enumerate(report.part("sql").get("sources", ())))
    for table, column, checksum, text, file, line in digests:
        digest = Digest(None, checksum, text, file, line, is_code_file(file))
        formulas.digests.setdefault((name_key(table), column.lower()), []).append(digest)
    if not part:
        return formulas
    texts = [*report.part("columns")["expressions"], *part["expressions"]]
    columns = report.columns()

    def rows(group: str, *keys: str) -> list[tuple[Any, ...]]:
        arrays = part.get(group) or {}
        unknown = [None] * len(arrays.get("expression_ids") or ())
        return list(zip(*(arrays.get(key) or unknown for key in ("expression_ids", *keys)), strict=True))

    hops = iter(rows("hops", "statements", "lines", "steps"))
    for (upstream, fed, _), hop_count in zip(report.column_edges(), part["hop_counts"], strict=True):
        table, column = columns[fed]
        for text_id, statement, line, step in islice(hops, hop_count):
            if column:
                text = ".".join(columns[upstream]) if texts[text_id] == "" else texts[text_id]
                last = Expression(text, None, files.get(statement), line, [] if step is None else [step])
                formulas.last.setdefault((name_key(table), column.lower()), []).append(last)
    steps = rows("steps", "names", "statements", "lines", "inputs")
    for step, (text_id, name, statement, line, inputs) in enumerate(steps):
        formulas.steps[step] = Expression(
            texts[text_id], name or None, files.get(statement), line, inputs or []
        )
    return formulas
