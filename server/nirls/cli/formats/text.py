"""For people: each diagnostic above its line, with the span underlined."""

import sys

from nirls.cli.output import inert, one_line, wants_colour
from nirls.cli.report import Entry, FileReport, Spot

_COLOURS = {"error": "1;31", "warning": "1;33", "info": "1;36"}
_BOLD, _BLUE = "1", "34"


def write(reports: list[FileReport]) -> None:
    coloured = wants_colour(sys.stdout)
    for report in reports:
        for entry in report.entries:
            print(describe(report.path, entry, coloured), end="\n\n")


def describe(path: str, entry: Entry, coloured: bool = False) -> str:
    def paint(text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if coloured else text

    gutter = len(str(max([entry.spot.line, *(spot.line for spot, _ in entry.related)]))) + 1

    def quote(spot: Spot, mark: str, words: str, colour: str) -> list[str]:
        before, marked, after = (
            one_line(part).replace("\t", "    ") for part in (spot.before, spot.marked, spot.after)
        )
        underline = inert(one_line(f"{mark * max(1, _width(marked))} {words}")).rstrip()
        return [
            paint(f"{spot.line:>{gutter}} |", _BLUE) + inert(f" {before}{marked}{after}").rstrip(),
            paint(f"{'':>{gutter}} |", _BLUE) + " " * (_width(before) + 1) + paint(underline, colour),
        ]

    colour = _COLOURS[entry.severity]
    place = inert(one_line(f"{path}:{entry.spot.line}:{entry.spot.column}:"))
    kind = f"{entry.severity}[{entry.code}]:"
    lines = [f"{paint(place, _BOLD)} {paint(kind, colour)} {inert(one_line(entry.message))}"]
    lines += quote(entry.spot, "^", "", colour)
    for spot, words in entry.related:
        lines += quote(spot, "-", words, _BLUE)
    return "\n".join(lines)


def _width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(2 if east_asian_width(each) in "WF" else 1 for each in text if not combining(each))
