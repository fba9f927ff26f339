"""Workflow definitions, and their compilation to state machines."""
