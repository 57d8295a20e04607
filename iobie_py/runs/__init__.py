"""Runs over many documents that can be stopped and taken up again."""
