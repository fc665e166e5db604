"""The outputs: the page, its data, and the exported files."""
