"""A run's record, timeline and waits."""
