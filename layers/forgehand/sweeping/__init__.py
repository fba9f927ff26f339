"""Repairs for whatever events missed."""
