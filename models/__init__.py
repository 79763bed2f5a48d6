"""The NLP models, each with its training and inference code. None depends on the bot."""

import os

# onnxruntime reports its use to Microsoft, unless it finds this when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
