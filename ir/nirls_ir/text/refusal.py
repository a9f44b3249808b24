"""How a pass or an edit says no."""


class Refusal(Exception):
    """The result would be invalid, compute something else or damage other text, so nothing changes."""

    def __init__(self, reason: str, row: int) -> None:
        super().__init__(reason, row)
        self.reason = reason
        self.row = row  # from the start of the dump, as it was before any pass

    def __str__(self) -> str:
        return self.reason
