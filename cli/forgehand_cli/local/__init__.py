"""The same stack on a laptop: the emulator, a front for it, and workers as processes."""
