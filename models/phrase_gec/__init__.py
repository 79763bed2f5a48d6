"""Unsupervised phrase-based correction of English (Katsumata and Komachi, 2019)."""
