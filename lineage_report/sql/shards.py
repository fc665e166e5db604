"""BigQuery's date shards, which count as one table together with the wildcards that read them."""

import re

# The date of a shard, or the start of a date before a wildcard. It is never a table's whole name.
_SHARD_DATE = re.compile(r"(?<=[^\d.])(?:(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])|[12]\d{0,7}\*)$")
# A partition by hour, day, month, year or integer range, or one of the two special partitions.
_PARTITION_DECORATOR = re.compile(r"(?<=[^.])\$(?:-?\d+|__NULL__|__UNPARTITIONED__)$", re.IGNORECASE)


def shard_family(name: str) -> str:
    """Return the name under which a BigQuery table is reported. The name may be qualified.

    `events_20260101`, `events_2026*` and `events_*` all give `events_*`. The partition `t$20260101` gives
    `t`. Any other name is unchanged.
    """
    return _SHARD_DATE.sub("*", _PARTITION_DECORATOR.sub("", name))
