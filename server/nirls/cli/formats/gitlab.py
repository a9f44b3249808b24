"""GitLab's Code Quality report."""

import os
import re
from collections import Counter
from hashlib import sha256

from nirls.cli.output import one_line, write_json
from nirls.cli.report import Entry, FileReport

_SEVERITIES = {"error": "major", "warning": "minor", "info": "info"}
_VALUE_NUMBER = re.compile(r"(?:(?<=%)|(?<=ssa_))\d+")


def write(reports: list[FileReport]) -> None:
    occurrences: Counter[str] = Counter()

    def issue(path: str, line: int, code: str, severity: str, message: str, gist: str) -> dict[str, object]:
        path = _in_repository(path)
        # GitLab merges equal fingerprints, so diagnostics that are alike are told apart by their order.
        key = ascii((path, code, gist))
        occurrences[key] += 1
        return {
            "description": one_line(message),
            "check_name": code,
            "fingerprint": sha256(f"{key} {occurrences[key]}".encode()).hexdigest(),
            "severity": severity,
            "location": {"path": one_line(path), "lines": {"begin": line}},
        }

    issues = []
    for report in reports:
        if report.failure:
            issues.append(issue(report.path, 1, "not-checked", "blocker", report.failure, ""))
        issues += [
            issue(
                report.path, each.spot.line, each.code, _SEVERITIES[each.severity], each.message, _gist(each)
            )
            for each in report.entries
        ]
    write_json(issues)


def _in_repository(path: str) -> str:
    """GitLab links only a plain relative path: no `./`, and not the runner's own folder."""
    relative = os.path.relpath(path) if path else path
    return (path if os.path.isabs(path) and relative.startswith(os.pardir) else relative).replace(os.sep, "/")


def _gist(entry: Entry) -> str:
    """What stays the same when lines move, values are renumbered or a log's timestamps change."""
    return " ".join(_VALUE_NUMBER.sub("", entry.spot.marked + entry.spot.after).split())
