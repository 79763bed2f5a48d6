"""Text models that know nothing of messages: a folder each, inference beside training."""

import os

# onnxruntime reports its use to Microsoft, unless it finds this when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
