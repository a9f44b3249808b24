"""Workflow commands, which GitHub Actions turns into annotations."""

from nirls.cli.output import inert
from nirls.cli.report import FileReport

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def write(reports: list[FileReport]) -> None:
    for report in reports:
        if report.failure:
            _annotate("error", report.failure, title="nirls", file=report.path)
        for entry in report.entries:
            related = (f"line {spot.line}: {words}" for spot, words in entry.related)
            _annotate(
                _COMMANDS[entry.severity],
                "\n".join([entry.message, *related]),
                title=f"nirls ({entry.code})",
                file=report.path,
                line=entry.spot.line,
                endLine=entry.spot.line,
                col=entry.spot.column,
                endColumn=entry.spot.end_column,
            )


def _annotate(command: str, message: str, **properties: str | int) -> None:
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    print(f"::{command} {inert(listed)}::{inert(message.translate(_IN_MESSAGE))}")
