"""Each module here has a `router`, which the API includes. Only operators get past a method other than GET."""
