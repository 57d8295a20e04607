"""The rules that an ontology states, and where each fires in a text."""
