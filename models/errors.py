"""The errors that users are meant to read."""


class NivaradiError(Exception):
    """A fault that the user can mend. Its message names the cause, and needs no traceback."""


class ModelError(NivaradiError):
    """A model that cannot be opened. No message is to blame, so it stops the program."""
