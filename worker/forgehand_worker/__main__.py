"""The container's entry point."""

import gc

# Importing the harness makes a great many objects and next to no garbage.
gc.disable()

from forgehand_worker.starting import start  # noqa: E402

gc.freeze()
gc.enable()
start()
