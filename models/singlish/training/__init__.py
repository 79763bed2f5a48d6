"""Builds a Singlish model from text and pairs, or adapts one. Serving never imports this."""
