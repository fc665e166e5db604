"""Benchmarks, and the synthetic job histories that they run on."""
