"""The adapter for Gitea."""
