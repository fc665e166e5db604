"""A row type for each fact table. schema.sql says what the columns mean."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple


class EdgeRow(NamedTuple):
    source: int
    table_name: str
    upstream: str | None = None
    evidence: str | None = None
    system: str | None = None
    upstream_system: str | None = None


class CostRow(NamedTuple):
    source: int
    table_name: str | None = None
    job_day: date | None = None
    dml_cost: float | None = None
    dml_job_cnt: float | None = None
    query_cost: float | None = None
    query_job_cnt: float | None = None
    dml_share: float | None = None
    query_share: float | None = None
    write_cnt: float | None = None
    read_cnt: float | None = None
    failed_cnt: float | None = None
    last_write: datetime | None = None
    last_read: datetime | None = None
    dml_unpriced_cnt: float | None = None
    query_unpriced_cnt: float | None = None
    period: datetime | None = None
    week_before: float | None = None
    system: str | None = None


class ObjectRow(NamedTuple):
    source: int
    table_name: str
    kind: str | None = None
    description: str | None = None
    link: str | None = None
    system: str | None = None
    model_name: str | None = None
    folder: str | None = None
    settings: str | None = None


class ColumnRow(NamedTuple):
    source: int
    table_name: str
    column_name: str
    ordinal: int | None = None
    data_type: str | None = None
    description: str | None = None
    kind: str | None = None
    system: str | None = None


class DeclarationRow(NamedTuple):
    source: int
    table_name: str
    column_name: str
    display_name: str | None = None
    data_type: str | None = None
    description: str | None = None
    system: str | None = None


class MentionedColumnRow(NamedTuple):
    source: int
    table_name: str
    column_name: str
    ordinal: int
    inferred: bool
    data_type: str | None = None
    description: str | None = None
    system: str | None = None


class TagRow(NamedTuple):
    source: int
    table_name: str
    column_name: str | None
    name: str
    value: str | None = None
    system: str | None = None
    kind: str | None = None
    upstream: str | None = None
    upstream_column: str | None = None
    upstream_system: str | None = None


class OwnerRow(NamedTuple):
    source: int
    table_name: str
    owner: str
    origin: str
    is_person: bool | None = None
    system: str | None = None


class HealthRow(NamedTuple):
    source: int
    table_name: str
    status: str | None = None
    evidence: str | None = None
    since: datetime | None = None
    last_write: datetime | None = None
    judged_at: datetime | None = None
    is_scheduled: bool | None = None
    upstream: str | None = None
    is_root: bool | None = None
    holds_up: int | None = None
    system: str | None = None
    upstream_system: str | None = None


class HealthEdgeRow(NamedTuple):
    source: int
    table_name: str
    upstream: str
    system: str | None = None
    upstream_system: str | None = None


class StatementRow(NamedTuple):
    statement: int
    source: int
    location: str | None = None
    line: int | None = None
    routine: str | None = None
    text: str | None = None
    cost: float | None = None
    link: str | None = None
    user_name: str | None = None
    why_no_text: str | None = None


class StatementTableRow(NamedTuple):
    statement: int
    table_name: str
    written: bool
    system: str | None = None


class StatementEdgeRow(NamedTuple):
    statement: int
    table_name: str
    upstream: str
    system: str | None = None
    upstream_system: str | None = None


class ColumnEdgeRow(NamedTuple):
    statement: int
    table_name: str
    column_name: str
    upstream: str
    upstream_column: str
    kind: str
    expression: str | None = None
    inferred: bool | None = None
    system: str | None = None
    upstream_system: str | None = None
    transform: str | None = None
    step: int | None = None
    line: int | None = None
    last_line: int | None = None
    text_line: int | None = None
    last_text_line: int | None = None


class ColumnStepRow(NamedTuple):
    statement: int
    step: int
    kind: str
    name: str = ""
    column_name: str = ""
    expression: str | None = None
    transform: str | None = None
    earlier_statement: int | None = None
    line: int | None = None
    last_line: int | None = None
    text_line: int | None = None
    last_text_line: int | None = None
    literals: str | None = None


class StepInputRow(NamedTuple):
    statement: int
    step: int
    input_step: int | None = None
    table_name: str | None = None
    column_name: str | None = None
    system: str | None = None


class EarlierStatementRow(NamedTuple):
    statement: int
    earlier_statement: int
    location: str | None = None
    line: int | None = None
    routine: str | None = None
    text: str | None = None
    why_no_text: str | None = None


class ColumnDigestRow(NamedTuple):
    statement: int
    table_name: str
    column_name: str
    digest: str | None = None
    checksum: str | None = None
    expression: str | None = None
    line: int | None = None
    system: str | None = None
    literals: str | None = None


class GapRow(NamedTuple):
    statement: int
    line: int | None = None
    reason: str | None = None


class UseRow(NamedTuple):
    statement: int
    table_name: str | None = None
    column_name: str | None = None
    kind: str | None = None
    reason: str | None = None
    system: str | None = None


class GapNameRow(NamedTuple):
    statement: int
    name: str


class GapChecksumRow(NamedTuple):
    statement: int
    digest: str | None = None
    checksum: str | None = None


@dataclass
class Facts:
    """A batch of rows for `Store.add_facts`. Its statements are numbered from 0."""

    edges: list[EdgeRow] = field(default_factory=list)
    costs: list[CostRow] = field(default_factory=list)
    objects: list[ObjectRow] = field(default_factory=list)
    table_columns: list[ColumnRow] = field(default_factory=list)
    declarations: list[DeclarationRow] = field(default_factory=list)
    mentioned_columns: list[MentionedColumnRow] = field(default_factory=list)
    tags: list[TagRow] = field(default_factory=list)
    owners: list[OwnerRow] = field(default_factory=list)
    table_health: list[HealthRow] = field(default_factory=list)
    health_edges: list[HealthEdgeRow] = field(default_factory=list)
    statements: list[StatementRow] = field(default_factory=list)
    statement_tables: list[StatementTableRow] = field(default_factory=list)
    statement_edges: list[StatementEdgeRow] = field(default_factory=list)
    column_edges: list[ColumnEdgeRow] = field(default_factory=list)
    column_steps: list[ColumnStepRow] = field(default_factory=list)
    step_inputs: list[StepInputRow] = field(default_factory=list)
    earlier_statements: list[EarlierStatementRow] = field(default_factory=list)
    column_digests: list[ColumnDigestRow] = field(default_factory=list)
    gaps: list[GapRow] = field(default_factory=list)
    uses: list[UseRow] = field(default_factory=list)
    gap_names: list[GapNameRow] = field(default_factory=list)
    gap_checksums: list[GapChecksumRow] = field(default_factory=list)
