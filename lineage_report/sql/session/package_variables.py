"""Reports the statements that read a package's variable which another routine fills from a table.

Which value such a statement sees depends on the order in which a client calls the routines.
"""

from lineage_report.sql.result import Gap, Statement


class PackageVariables:
    def __init__(self) -> None:
        # For each variable: the routines that fill it from a table, and the statements that read it.
        self.writers: dict[str, set[str | None]] = {}
        self.readers: dict[str, dict[tuple[int, str], Statement]] = {}

    def add_writer(self, name: str, routine: str | None) -> None:
        self.writers.setdefault(name, set()).add(routine)

    def add_reader(self, name: str, statement: Statement) -> None:
        # A statement in a loop is analyzed several times. Only its first `Statement` is in the results.
        self.readers.setdefault(name, {}).setdefault((statement.line, statement.text), statement)

    def add_gaps(self, source: str, statements: list[Statement]) -> None:
        """Add the gaps, and add to `statements` each one that has a gap and is not there yet."""
        listed = set(map(id, statements))
        for name, readers in self.readers.items():
            for reader in readers.values():
                if self.writers.get(name, set()) - {reader.routine}:
                    reason = f"The package variable {name} gets its value in another routine"
                    reader.gaps.append(Gap(source, reader.line, reason, reader.text))
                    if id(reader) not in listed:
                        listed.add(id(reader))
                        statements.append(reader)
