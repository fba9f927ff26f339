"""A module for each group of commands, with `register(app)`. They import what they need only when run."""
