"""What the actors write on the forge."""
