"""The shipped workflows, their prompts and their compiled state machines."""
