"""How a pass says no."""


class Refusal(Exception):
    """A pass cannot give a valid shader that computes the same, so it changes nothing."""

    def __init__(self, reason: str, row: int) -> None:
        super().__init__(reason, row)
        self.reason = reason
        self.row = row  # from the start of the dump, as it was before any pass

    def __str__(self) -> str:
        return self.reason
