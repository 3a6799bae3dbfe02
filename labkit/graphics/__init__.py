"""The algorithms, as chip functions."""
