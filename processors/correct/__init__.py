"""English grammatical error correction: a tagger, a speller and rules, under one calibration."""
