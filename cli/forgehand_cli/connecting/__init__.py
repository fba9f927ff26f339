"""Connects repositories to an instance: their webhook, their labels and the actors' access."""
