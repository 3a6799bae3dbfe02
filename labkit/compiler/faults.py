"""What a chip function can raise while it runs in the notebook."""

from labkit.errors import LabkitError


class BadIndex(LabkitError, IndexError):
    """An index outside its array."""


class Untrue(LabkitError, AssertionError):
    """An `assert` that failed."""


class EndlessLoop(LabkitError, RuntimeError):
    """A loop that ran far longer than any frame could."""


class Overflow(LabkitError, OverflowError):
    """A result that did not fit its type."""
