"""Running a fine-tuned encoder, which takes ONNX Runtime and a tokenizer but never PyTorch."""
