"""`nivaradi train singlish`."""


def train_singlish() -> None:
    """Adapt the shipped Singlish model."""
