"""Text models that know nothing of messages: a folder each, inference beside training."""
