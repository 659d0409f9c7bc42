"""What is wrong with an input, and where."""


class InputError(ValueError):
    """The input cannot be taken as a claim. `offset` counts characters from the start of the text that was read."""

    def __init__(self, cause: str, offset: int | None = None) -> None:
        super().__init__(cause, offset)
        self.cause = cause
        self.offset = offset

    def __str__(self) -> str:
        return self.cause if self.offset is None else f"column {self.offset + 1}: {self.cause}"


class ShapeError(InputError):
    """An operator met an argument of the wrong sort or size."""


class LimitError(InputError):
    """The input is over one of the sizes in `limits`."""
