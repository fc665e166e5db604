"""Puts reports on a static site, with an index of jobs and their runs."""
