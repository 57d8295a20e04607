"""Rounds of the tasks, and the cross-fitting that trains them."""
