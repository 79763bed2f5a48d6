"""Grammatical error correction as sequence tagging, after GECToR (Omelianchuk et al. 2020)."""
