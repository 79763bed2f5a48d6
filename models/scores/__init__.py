"""Evaluation metrics, and significance tests for comparing systems."""
