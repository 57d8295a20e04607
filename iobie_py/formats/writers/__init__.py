"""Documents to annotation formats. Each writer counts what its format cannot hold."""
