"""Typed access to the table, the bucket and the secrets."""
