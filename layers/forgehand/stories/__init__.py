"""A feature that spans repositories: its split into parts, and what becomes of them."""
