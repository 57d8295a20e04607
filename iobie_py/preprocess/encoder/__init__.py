"""Running a fine-tuned encoder, which takes ONNX Runtime and a tokenizer but never PyTorch."""

import os

# ONNX Runtime's official builds report to Microsoft unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
