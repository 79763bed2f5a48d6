"""Gives shorthand, stretched letters and common misspellings their usual form, a word at a time."""

from nivaradi.models.normalization.normalizer import Normalizer, Rewrite

__all__ = ["Normalizer", "Rewrite"]
