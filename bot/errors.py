"""The errors that the host and its plugins raise for users to read."""

from nivaradi.models.errors import NivaradiError

__all__ = ["ConnectorError", "NivaradiError"]


class ConnectorError(NivaradiError):
    """A connector's fault that a restart cannot mend, such as a rejected token."""
