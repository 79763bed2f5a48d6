"""Measures that compare a system's output with references."""
