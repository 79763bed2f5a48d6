"""Detectors only report. `policy` decides, `screening` acts, and `reports` shows what was done."""
