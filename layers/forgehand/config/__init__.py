"""The files that people write, and what they mean."""
