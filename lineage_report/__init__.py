"""Table lineage and cost from a warehouse's job history."""

__version__ = "0.1.0"
