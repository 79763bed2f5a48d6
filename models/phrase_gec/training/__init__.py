"""Learns a corrector from comparable corpora: faulty text and clean text that are not parallel."""
