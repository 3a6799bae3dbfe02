"""The board's back end: C that a student can read, and that means the same for any size of `int`."""
