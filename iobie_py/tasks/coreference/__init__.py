"""Coreference: scored pairs of mentions, clustered into entities."""
