"""Lambda entry points. Each is thin: the library does the work."""
