"""The extraction tasks, each written once for training and extraction alike."""
