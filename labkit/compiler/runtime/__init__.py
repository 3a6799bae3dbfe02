"""Chip functions that the checker calls in place of an operator, a built-in or an f-string."""
