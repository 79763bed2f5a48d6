"""English spelling correction in context, with a noisy-channel model."""
