"""The adapter for Forgejo: what differs from Gitea."""
