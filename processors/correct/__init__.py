"""Corrects English: spelling first, then a few passes of the tagger."""
