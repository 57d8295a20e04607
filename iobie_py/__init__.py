"""iobie."""
