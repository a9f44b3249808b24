"""The forms of `nirls prove`'s report."""

from collections import Counter
from textwrap import shorten

from nirls.cli.output import inert, one_line, write_json
from nirls.proving import Proof
from nirls_ir.diagnostics import Rule, counted

_LONGEST_RULE = 300
_LABELS = ("proved", "tested", "wrong", "wrong (XFAIL)", "unknown")

_WRONG = Rule(
    "wrong-rule",
    "An algebraic rule changes a result.",
    "For the counterexample, the replacement gives another value than the search expression.",
    example="",
    fix="Add the size, condition or float freedom that the rule needs, or mark it TestStatus.XFAIL.",
)
_UNKNOWN = Rule(
    "unjudged-rule",
    "An algebraic rule was neither proved nor tested.",
    "The message says why.",
    example="",
    fix="Check the rule by other means.",
    severity="warning",
)


def write(proofs: list[Proof], format_name: str, lists_all: bool) -> None:
    if format_name == "text":
        _write_text(proofs, lists_all)
    else:
        {"json": _write_json, "junit": _write_junit, "sarif": _write_sarif}[format_name](proofs)


def _name(proof: Proof) -> str:
    index = "" if proof.listed.index is None else f"[{proof.listed.index}]"
    return f"{proof.listed.pass_name}{index}" if proof.listed.pass_name else ""


def _rule_text(proof: Proof) -> str:
    is_readable = proof.listed.text and not proof.verdict.is_malformed
    return shorten(
        str(proof.listed.rule) if is_readable else proof.listed.text, _LONGEST_RULE, placeholder=" ..."
    )


def _write_text(proofs: list[Proof], lists_all: bool) -> None:
    for proof in proofs:
        verdict, listed = proof.verdict, proof.listed
        has_stale_mark = verdict.is_expected_to_fail and verdict.outcome != "wrong"
        if lists_all or proof.is_failure or verdict.outcome == "unknown" or has_stale_mark:
            place = f"{listed.path}:{listed.line}" if listed.path else ""
            heading = ": ".join(filter(None, (place, proof.label, _name(proof), _rule_text(proof))))
            print(inert("\n    ".join(map(one_line, (heading, verdict.summary, *proof.notes)))))
    if len(proofs) > 1 or not lists_all:
        counts = Counter(proof.label if proof.label in _LABELS else proof.verdict.outcome for proof in proofs)
        tally = ", ".join(f"{counts[label]} {label}" for label in _LABELS if counts[label])
        print(f"{counted(len(proofs), 'rule')}: {tally}")


def _write_json(proofs: list[Proof]) -> None:
    write_json(
        [
            {
                "pass": listed.pass_name,
                "index": listed.index,
                "path": listed.path,
                "line": listed.line,
                "verdict": verdict.outcome,
                "reason": verdict.reason,
                "counterexample": verdict.counterexample,
                "shielded_by": shield and {"index": shield.index, "line": shield.line},
                "xfail": verdict.is_expected_to_fail,
                "notes": verdict.notes,
            }
            for listed, verdict, shield in proofs
        ]
    )


def _write_junit(proofs: list[Proof]) -> None:
    """A test case for each rule. One that is unknown, or wrong and marked so, is skipped."""
    from xml.etree.ElementTree import Element, SubElement

    from nirls.cli.formats.junit import write_cases

    cases = []
    for number, proof in enumerate(proofs):
        listed, message = proof.listed, inert(one_line(proof.message))
        what = _rule_text(proof) or f"the rule at line {listed.line}"
        name = f"{number if listed.index is None else listed.index}: {what}"
        attributes = {
            "classname": listed.pass_name or "rules",
            "name": name,
            "file": listed.path,
            "line": listed.line,
        }
        case = Element(
            "testcase", {key: inert(one_line(str(value))) for key, value in attributes.items() if value}
        )
        if proof.verdict.outcome in ("wrong", "unknown"):
            SubElement(case, "failure" if proof.is_failure else "skipped", message=message).text = message
        else:
            SubElement(case, "system-out").text = message
        cases.append(case)
    write_cases(cases)


def _write_sarif(proofs: list[Proof]) -> None:
    from nirls.cli.formats import sarif
    from nirls.cli.report import Entry, FileReport, Spot

    reports = []
    for proof in proofs:
        if rule := {"wrong": _WRONG, "unknown": _UNKNOWN}.get(proof.verdict.outcome):
            spot = Spot(proof.listed.line or 1, 1, 1, "", "", "")
            severity = "info" if proof.verdict.is_expected_to_fail else rule.severity
            entry = Entry(spot, rule.code, severity, f"{_rule_text(proof)} is {proof.message}", (), False)
            reports.append(FileReport(proof.listed.path or "-", [entry]))
    sarif.write(reports, (_WRONG, _UNKNOWN))
