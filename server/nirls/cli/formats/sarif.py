"""SARIF 2.1.0, for code scanning."""

import os
from pathlib import Path
from urllib.parse import quote

from nirls import __version__
from nirls.cli.output import one_line, write_json
from nirls.cli.report import Entry, FileReport, Spot
from nirls.rules import RULES
from nirls_ir.diagnostics import Rule

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note", "hint": "note"}
# In a message, SARIF reads brackets as a link and braces as a placeholder.
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})

_Object = dict[str, object]


def write(reports: list[FileReport]) -> None:
    failures = [
        {"level": "error", "message": _message(report.failure), "locations": [_location(report.path)]}
        for report in reports
        if report.failure
    ]
    driver = {"name": "nirls", "version": __version__, "rules": [_rule(rule) for rule in RULES.values()]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": failures}],
        "results": [_result(report.path, entry) for report in reports for entry in report.entries],
    }
    write_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> _Object:
    return {
        "id": rule.code,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(rule.why),
        "help": _message(rule.fix),
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(path: str, entry: Entry) -> _Object:
    return {
        "ruleId": entry.code,
        "level": _LEVELS[entry.severity],
        "message": _message(entry.message),
        "locations": [_location(path, entry.spot)],
        "relatedLocations": [
            {"id": number, "message": _message(words), **_location(path, spot)}
            for number, (spot, words) in enumerate(entry.related)
        ],
    }


def _message(text: str) -> _Object:
    return {"text": one_line(text).translate(_ESCAPES)}


def _location(path: str, spot: Spot | None = None) -> _Object:
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(Path(path).as_posix()))
    place: _Object = {"artifactLocation": {"uri": uri}}
    if spot:
        place["region"] = {"startLine": spot.line, "startColumn": spot.column, "endColumn": spot.end_column}
    return {"physicalLocation": place}
