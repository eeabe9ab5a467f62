"""What a run tells its user while it works."""


class Progress:
    """Tells nothing. The command line's subclasses draw bars or write log lines."""

    def begin(self, title: str, total: int, unit: str) -> None:
        """A step begins, and ends the one before."""

    def update(self, done: int, detail: str = "") -> None:
        """`done` of the step's total is finished."""

    def note(self, message: str) -> None:
        """Something that should stay on the screen."""
