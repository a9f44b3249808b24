"""JUnit XML: a test case for each file, which fails if the file has an error."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nirls.cli.formats.text import describe
from nirls.cli.output import inert, one_line
from nirls.cli.report import FileReport
from nirls_ir.diagnostics import counted


def write(reports: list[FileReport]) -> None:
    write_cases([_case(report) for report in reports])


def write_cases(cases: list[Element]) -> None:
    totals = {
        "name": "nirls",
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": str(sum(case.find("error") is not None for case in cases)),
    }
    suites = Element("testsuites", totals)
    SubElement(suites, "testsuite", totals).extend(cases)
    indent(suites)
    print('<?xml version="1.0" encoding="UTF-8"?>')
    print(tostring(suites, "us-ascii").decode())


def _case(report: FileReport) -> Element:
    path = inert(one_line(report.path))
    case = Element("testcase", classname="nirls", name=path, file=path)
    errors = [entry for entry in report.entries if entry.severity == "error"]
    others = [entry for entry in report.entries if entry.severity != "error"]
    if report.failure:
        SubElement(case, "error", message=inert(one_line(report.failure)))
    if errors:
        message = inert(one_line(f"{counted(len(errors), 'error')}; the first: {errors[0].message}"))
        failure = SubElement(case, "failure", message=message, type=errors[0].code)
        failure.text = "\n\n".join(describe(report.path, entry) for entry in errors)
    if others:
        SubElement(case, "system-out").text = "\n\n".join(describe(report.path, entry) for entry in others)
    return case
