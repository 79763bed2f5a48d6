"""The abuse and spam classifier: a small CNN for Sinhala, romanized Sinhala and English."""
