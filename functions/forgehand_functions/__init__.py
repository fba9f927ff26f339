"""Lambda entry points. Each is thin: the library does the work."""

import gc

# A cold start makes a great many objects and next to no garbage.
gc.set_threshold(100_000)
