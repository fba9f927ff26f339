"""The server's side of the workers: their places, their jobs and the broker that they call."""
