"""The demo: a local stack with a Gitea of its own and, unless given a real one, a scripted model."""
