"""One object for each diagnostic, hints included."""

from nirls.cli.output import write_json
from nirls.cli.report import FileReport


def write(reports: list[FileReport]) -> None:
    write_json(
        [
            {
                "path": report.path,
                "line": entry.spot.line,
                "column": entry.spot.column,
                "end_line": entry.spot.line,
                "end_column": entry.spot.end_column,
                "code": entry.code,
                "severity": entry.severity,
                "message": entry.message,
            }
            for report in reports
            for entry in report.entries
        ]
    )
