"""Tells English, Singlish and other languages apart, from the likely origin of each word."""

from nivaradi.models.routing.origins import FORMAT_VERSION, KIND, WordOrigins
from nivaradi.models.routing.router import Router

__all__ = ["FORMAT_VERSION", "KIND", "Router", "WordOrigins"]
