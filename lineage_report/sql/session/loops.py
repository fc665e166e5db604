"""Finds the bodies of loops.

A body is analyzed several times, because a value may reach a variable only in a later iteration.
"""

from sqlglot import exp

from lineage_report.sql.steps import Repeat, Sql, Step, tree_of

MAX_ITERATIONS = 8


def fill_loop_bodies(steps: list[Step]) -> None:
    """Set the `body` of each step that ends an outermost loop.

    Inner loops need none, because repeating the outer loop repeats them too.
    """
    at = len(steps) - 1
    while at > 0:
        end, after = steps[at], at
        if isinstance(end, Repeat):
            while at and steps[at - 1].start >= end.start:
                at -= 1
            end.body = _repeatable([step for step in steps[at:after] if not isinstance(step, Repeat)])
        at -= 1


def _repeatable(body: list[Step]) -> list[Step]:
    """Leave out each ALTER, because a table or column cannot be renamed twice.

    The statements that name a renamed table go too, as the name no longer stands for the same table.
    """
    alters = [step.tree for step in body if isinstance(step, Sql) and isinstance(step.tree, exp.Alter)]
    if not alters:
        return body
    renamed = {tree.this.name.lower() for tree in alters if tree.find(exp.AlterRename, exp.SwapTable)}

    def can_repeat(step: Step) -> bool:
        tree = tree_of(step)
        return tree is None or not (
            isinstance(tree, exp.Alter)
            or any(one.name.lower() in renamed for one in tree.find_all(exp.Table))
        )

    return list(filter(can_repeat, body))
