"""Runs a script's steps in order, following values through temporary tables, variables and calls."""
