"""English spelling in context."""
