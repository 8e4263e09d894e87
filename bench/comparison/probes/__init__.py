"""Ways to take one measurement from a loaded server."""
