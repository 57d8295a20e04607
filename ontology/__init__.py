"""The ontologies that ship with iobie, as package data."""
