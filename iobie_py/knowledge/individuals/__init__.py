"""An ontology's individuals: their names, their facts, and indexes to find them by."""
