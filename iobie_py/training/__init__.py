"""From a corpus to a model: gold labels for each task, cross-fitting, thresholds, calibration."""
