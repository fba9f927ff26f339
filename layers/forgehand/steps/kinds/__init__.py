"""A module for each kind of step, with one function: `advance(visit)`."""
