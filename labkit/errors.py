"""The error that labkit raises for anything a user can put right."""


class LabkitError(Exception):
    """A mistake or a refusal, with a message that names the cause."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through labkit's insides.
        return [f"{type(self).__name__}: {self}"]
