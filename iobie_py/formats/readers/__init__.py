"""One module for each readable format, and the helpers that some share."""
