"""Finds the bodies of loops.

A body is analyzed several times, because a value may reach a variable only in a later iteration.
"""

from sqlglot import exp

from lineage_report.sql.steps import Repeat, Sql, Step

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
            body = [step for step in steps[at:after] if not isinstance(step, Repeat)]
            # A loop with an ALTER is not repeated, because a table or column cannot be renamed twice.
            if not any(isinstance(step, Sql) and isinstance(step.tree, exp.Alter) for step in body):
                end.body = body
        at -= 1
