"""SARIF 2.1.0, for code scanning."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from nirls import __version__
from nirls.cli.output import one_line, remark, write_json
from nirls.cli.report import Entry, FileReport, Spot
from nirls.rules import RULES
from nirls_ir.diagnostics import Rule

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note", "hint": "note"}
_MAX_RESULTS = 25_000  # GitHub rejects a run that has more
# In a message, SARIF reads brackets as a link and braces as a placeholder.
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})

_Object = dict[str, object]


def write(reports: list[FileReport], rules: Iterable[Rule] = RULES.values()) -> None:
    failures = [
        {"level": "error", "message": _message(report.failure), "locations": [_location(report.path)]}
        for report in reports
        if report.failure
    ]
    results = [(report.path, entry) for report in reports for entry in report.entries]
    notices: list[_Object] = []
    if len(results) > _MAX_RESULTS:
        words = f"SARIF is limited to {_MAX_RESULTS:,} results, so these are the gravest of {len(results):,}"
        notices.append({"level": "warning", "message": _message(words)})
        remark(words)
        results = sorted(results, key=lambda result: list(_LEVELS).index(result[1].severity))[:_MAX_RESULTS]
    driver = {"name": "nirls", "version": __version__, "rules": [_rule(rule) for rule in rules]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {"executionSuccessful": not failures, "toolExecutionNotifications": [*failures, *notices]}
        ],
        "results": [_result(path, entry) for path, entry in results],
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
