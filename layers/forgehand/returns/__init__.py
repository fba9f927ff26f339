"""What agent steps return. Every module here is loaded, and registers its own."""
