"""Columns count characters inside nirls, and code units of the agreed encoding on the wire."""

from bisect import bisect_right
from enum import Enum


class Encoding(Enum):
    UTF8 = "utf-8"
    UTF16 = "utf-16"
    UTF32 = "utf-32"

    def units(self, row: str, column: int) -> int:
        if row.isascii() or self is Encoding.UTF32:
            return column
        if self is Encoding.UTF8:
            return len(row[:column].encode("utf-8", "surrogatepass"))
        return len(row[:column].encode("utf-16-le", "surrogatepass")) // 2

    def column(self, row: str, units: int) -> int:
        """A place inside a character counts as its start."""
        if row.isascii():
            return units
        return bisect_right(range(1, len(row) + 1), units, key=lambda column: self.units(row, column))
