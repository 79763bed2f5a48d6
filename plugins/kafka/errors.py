"""The errors that pause the stream, and those that fail one record."""

from aiokafka.errors import KafkaError


class UnavailableError(Exception):
    """An error that may pass, in words for the user."""


TRANSIENT_ERRORS = (UnavailableError, KafkaError, OSError)
"""Errors after which the connector reconnects. None of them loses a record."""


class DeserializationError(Exception):
    """Sends one record to the failed topic. Its message never quotes the record."""

    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause
