"""Singlish to Sinhala: `converter` is the way in, and `training` builds its model."""
