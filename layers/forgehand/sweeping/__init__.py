"""Repairs for whatever events missed."""

SWEEP = "sweep"
"""The event on the bus that asks for one."""
