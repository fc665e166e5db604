"""Finds the SQL that a Python or JavaScript program builds, from its syntax tree. Nothing is ever run."""
