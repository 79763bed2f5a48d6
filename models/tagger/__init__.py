"""English grammar as tagging: each word is kept, dropped, replaced or inflected."""
