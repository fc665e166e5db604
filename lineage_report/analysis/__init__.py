"""Turns the store's facts into one graph with its figures."""
