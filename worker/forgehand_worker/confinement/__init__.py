"""Keeps the agent away from the supervisor and from the machine that it runs on."""
