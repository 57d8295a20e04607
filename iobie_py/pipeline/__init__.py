"""Extraction, from a batch of documents through the rounds to annotated documents."""
