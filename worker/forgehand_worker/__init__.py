"""The container: a supervisor that takes jobs from the broker and runs the agent as another user."""

import gc

# Importing the harness makes a great many objects and next to no garbage.
gc.set_threshold(100_000)
