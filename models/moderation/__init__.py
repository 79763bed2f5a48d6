"""The classifier behind the abuse and spam scores: one small network for all three scripts."""
