"""The container: a supervisor that takes jobs from the broker and runs the agent as another user."""
