"""From a hint to the runs that it starts, steers or cancels."""
