"""Fine-tuning an encoder. Importing any module here but `examples` takes the `encoder` extra."""
