"""The `forgehand` command, the local stack and the demo."""
