"""The feature sets that ship with iobie, as package data."""
