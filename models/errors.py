"""The one error that users are meant to read."""


class NivaradiError(Exception):
    """A fault that the user can mend. Its message names the cause, and needs no traceback."""
