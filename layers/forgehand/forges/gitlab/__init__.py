"""The adapter for GitLab."""
